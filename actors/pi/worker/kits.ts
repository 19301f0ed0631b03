import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, InlineExtension } from "@earendil-works/pi-coding-agent";
import * as kitApi from "../../../machines/kit/api.ts";
import type { Peer } from "../../../machines/protocol/actor.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import { type SessionTarget, workerOwner } from "../../../machines/protocol/runtime.ts";
import type { KitAdditions, ToolOffer } from "../../../machines/protocol/tools.ts";
import { loadBuilt } from "../../kit/built-module.ts";
import type { PiPart } from "../../kit/pi-api.ts";
import { actionOf } from "../journal/actions.ts";
import { offerModelChange } from "./model-changes.ts";
import type { Modes } from "./modes.ts";
import type { Reporter } from "./reporter.ts";
import { pi } from "./sdk.ts";

const LOAD_DEADLINE_MS = 10_000;

export interface KitBridge {
  readonly host: Peer;
  readonly reporter: Reporter;
  readonly loadBundled: (id: string) => Promise<unknown>;
}

/** The host also ends its side when the user stops the turn. This is for a stop that an extension makes. */
function unlessAborted<Reply>(asked: Promise<Reply>, signal: AbortSignal | undefined): Promise<Reply> {
  const { promise, resolve, reject } = Promise.withResolvers<Reply>();
  const abort = (): void => reject(new Error("The turn was stopped."));
  signal?.addEventListener("abort", abort);
  void asked.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  return promise;
}

export function piParts(
  { host, loadBundled }: KitBridge,
  parts: KitAdditions["piParts"],
  thread?: Parameters<PiPart>[1]["thread"],
): InlineExtension[] {
  const shared = { "tau/kit": kitApi, "@earendil-works/pi-coding-agent": pi };
  return parts.map(({ id, script, stamp }) => ({
    name: id,
    async factory(api) {
      const load = async (): Promise<void> =>
        ((await (script ? loadBuilt(script, shared) : loadBundled(id))) as PiPart)(api, {
          thread,
          stamp,
          peer: host,
          changeModels: (change) => offerModelChange(api, id, change),
        });
      const late = async (): Promise<never> => {
        await sleep(LOAD_DEADLINE_MS, undefined, { ref: false });
        throw new Error("It took over 10 seconds.");
      };
      try {
        await (script ? Promise.race([load(), late()]) : load());
      } catch (error) {
        await host.ask(workerOwner, "part-broke", {
          id,
          script,
          reason: `Its Pi part did not load: ${messageOf(error)}`,
        });
        throw error;
      }
    },
  }));
}

function offerTools(
  api: ExtensionAPI,
  { host, reporter }: KitBridge,
  offers: readonly ToolOffer[],
  modes: Modes,
): void {
  for (const { name, description, parameters } of offers) {
    api.registerTool({
      name,
      label: name,
      description,
      parameters: JSON.parse(parameters) as Parameters<ExtensionAPI["registerTool"]>[0]["parameters"],
      async execute(_, input, signal) {
        reporter.flush();
        const request = { name, action: "other" as const, input: JSON.stringify(input), mode: modes.current };
        const { text, images = [], isError } = await unlessAborted(host.ask(workerOwner, "call-tool", request), signal);
        if (isError) throw new Error(text);
        const pictures = images.map(({ mime, data }) => ({ type: "image" as const, mimeType: mime, data }));
        return { content: [{ type: "text", text }, ...pictures], details: undefined };
      },
    });
  }
  const byMode = offers.filter(({ mode }) => mode !== undefined);
  if (byMode.length === 0) return;
  api.events.on("tau:mode", (now) => {
    const others = api.getActiveTools().filter((name) => byMode.every((offer) => offer.name !== name));
    api.setActiveTools([...others, ...byMode.filter(({ mode }) => mode === now).map(({ name }) => name)]);
  });
}

/** The gate is the last extension, so it sees a call's input after all others have changed it. Safe mode has it too. */
export function kitExtensions(
  bridge: KitBridge,
  { thread, kitAdditions, mcp, sandbox }: SessionTarget,
  modes: Modes,
): InlineExtension[] {
  const gate = (api: ExtensionAPI): void => {
    offerTools(api, bridge, kitAdditions.tools, modes);
    api.on("tool_call", async ({ toolName: name, input }, { signal }) => {
      const mode = modes.current;
      if (!modes.isOffered(mode))
        return {
          block: true,
          reason: `The extension that provides ${mode} mode is turned off. No tools can run until you choose another mode.`,
        };
      // An extension's tool runs outside the sandbox, even if it has taken the name of one of Pi's.
      const isOwn = !sandbox || api.getAllTools().find((tool) => tool.name === name)?.sourceInfo.source === "builtin";
      const action = isOwn ? actionOf(name) : "other";
      // The call's row comes before any question about it.
      bridge.reporter.flush();
      const reason = await unlessAborted(
        bridge.host.ask(workerOwner, "gate", { name, mode, action, input: JSON.stringify(input) }),
        signal,
      );
      return reason === undefined ? undefined : { block: true, reason };
    });
  };
  return [
    ...piParts(bridge, kitAdditions.piParts, { id: thread, policy: kitAdditions.policy, mcp }),
    { name: "tau", factory: gate },
  ];
}
