import { AsyncLocalStorage } from "node:async_hooks";
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { AgentSession } from "@earendil-works/pi-coding-agent";
import type { SessionTarget } from "../../../machines/protocol/runtime.ts";
import { GATE_SUFFIX } from "../../../machines/protocol/tools.ts";
import { gateChildren } from "../child/spawning.ts";
import { actionOf } from "../journal/actions.ts";

const inCommand = new AsyncLocalStorage<true>();

/** Lets extensions start Pi again, and sends that Pi's calls through the gate of `thread`. */
export function letExtensionsStartPi(thread: () => SessionTarget | undefined): void {
  const folder = join(dirname(realpathSync(process.argv[1] ?? "")), "child-pi");
  const cli = fileURLToPath(new URL("bundle/cli.js", import.meta.resolve("@earendil-works/pi-coding-agent")));
  process.argv[1] = cli;
  gateChildren(() => {
    if (inCommand.getStore()) return undefined;
    const { mcp, cwd = "" } = thread() ?? {};
    return { folder, cli, gate: mcp && { url: mcp.url + GATE_SUFFIX, token: mcp.token, cwd } };
  });
}

/**
 * A shell command of the model's has passed the gate as a whole, and the user's `!` needs none. So their programs get the
 * user's own environment. Call it after any other change to the tools, and again after a reload.
 */
export function leaveCommandsAlone(session: AgentSession): void {
  const executeBash = session.executeBash.bind(session);
  session.executeBash = (...args) => inCommand.run(true, executeBash, ...args);
  for (const { name, sourceInfo } of session.getAllTools()) {
    const definition = sourceInfo.source === "builtin" && actionOf(name) === "run" && session.getToolDefinition(name);
    if (!definition) continue;
    const execute = definition.execute.bind(definition);
    definition.execute = (...args) => inCommand.run(true, execute, ...args);
  }
}
