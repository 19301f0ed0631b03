// What a preset needs beyond its command.
import type { McpServer } from "@agentclientprotocol/sdk";
import type { AgentHost } from "tau/kit/agent";
import { antigravityExtras } from "./antigravity.ts";
import { askingArguments, hasSystemPolicy } from "./gemini-policy.ts";

export interface Extras {
  readonly args: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  /** For each session, beside Tau's own. */
  readonly mcpServers?: readonly McpServer[];
  /** Finds the page of a sign-in, where the agent prints that among its messages. */
  readonly signInLink?: RegExp;
}

/** ACP has no sandbox, so a restricted thread needs a way to make the agent ask before each change. */
function askingAlways(launch: AgentHost["launch"]): string[] {
  const { kind, label, thread } = launch;
  const cannot = (why: string): Error =>
    new Error(`The thread's access is "${thread?.access}", and ${why}. Choose the runtime's default or full access.`);
  if (kind !== "gemini") throw cannot(`Tau cannot make ${label} ask before each change`);
  if (hasSystemPolicy()) throw cannot(`this machine's own policy for ${label} shuts Tau's out`);
  return askingArguments(launch);
}

export function extrasFor(launch: AgentHost["launch"]): Extras {
  const { access, policy } = launch.thread ?? {};
  if (policy && policy.network !== "any" && access !== "read-only")
    throw new Error(`Tau cannot keep ${launch.label}'s commands off the network. ${policy.reason ?? ""}`.trim());
  if (access === "ask" || access === "read-only") return { args: askingAlways(launch) };
  return launch.kind === "antigravity" ? antigravityExtras(launch) : { args: [] };
}
