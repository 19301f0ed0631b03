// The extension that a child Pi gets. It asks the host directly, because the parent may be blocked until the child ends.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { resolve } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { ChildVerdict, ToolRequest } from "../../../machines/protocol/tools.ts";
import type { ChildSetup } from "../child/spawning.ts";
import { actionOf } from "../journal/actions.ts";

async function ask(gate: ChildSetup["gate"], call: ToolRequest, signal?: AbortSignal): Promise<ChildVerdict> {
  if (!gate) throw new Error("It belongs to no thread.");
  // `fetch` would use Pi's proxy, and give up while a card is open.
  const { request, Agent } = process.getBuiltinModule("node:http");
  const headers = { Authorization: `Bearer ${gate.token}` };
  const sent = request(gate.url, { method: "POST", headers, signal, agent: new Agent() }).end(JSON.stringify(call));
  const [response] = (await once(sent, "response")) as [IncomingMessage];
  const body = await process.getBuiltinModule("node:stream/consumers").text(response);
  if (response.statusCode !== 200) throw new Error(body.trim());
  return JSON.parse(body) as ChildVerdict;
}

function freeze(value: unknown): void {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(freeze);
}

/** The gates read an input from the thread's folder, so a call in another folder must say where it acts. */
function asSeenFromThread(name: string, input: object, cwd: string): object {
  if (/^(run|other)$/.test(actionOf(name))) return { ...input, cwd };
  const { path = "." } = input as { path?: string };
  const bare = path.replace(/^@/, "");
  return /^(~($|[/\\])|file:\/\/)/.test(bare) ? input : { ...input, path: resolve(cwd, bare) };
}

export function askGate(api: ExtensionAPI, gate: ChildSetup["gate"]): void {
  api.on("tool_call", async ({ toolName: name, input }, { signal, cwd }) => {
    try {
      const shown = cwd === gate?.cwd ? input : asSeenFromThread(name, input, cwd);
      const call = { name, action: actionOf(name), input: JSON.stringify(shown) };
      const { refusal, isRestricted } = await ask(gate, call, signal);
      // The child's other extensions come after this one, and must not change what was approved.
      if (isRestricted) freeze(input);
      return refusal === undefined ? undefined : { block: true, reason: refusal };
    } catch (error) {
      const why = error instanceof Error ? error.message : String(error);
      return { block: true, reason: `This Pi could not ask Tau for permission, so ${name} was not run. ${why}` };
    }
  });
}
