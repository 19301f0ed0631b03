// What a preset needs beyond its command.
import { homedir } from "node:os";
import { join } from "node:path";
import type { McpServer } from "@agentclientprotocol/sdk";
import { linkSkills, temporaryFolderIn } from "./gemini-home.ts";
import { mcpServersIn } from "./gemini-mcp.ts";
import { askingArguments, hasSystemPolicy } from "./gemini-policy.ts";
import type { AgentHost } from "./host-api.ts";
import { askingAboutFiles } from "./opencode-sandbox.ts";

/** Google's server runs with a Gemini home in the instance's folder, plus the user's skills and MCP servers. */
function antigravityExtras({ executable, args, env, folder, thread }: AgentHost["launch"]): Extras {
  const [usersHome, ownHome] = [join(env.HOME ?? homedir(), ".gemini"), join(folder, "gemini-home")];
  linkSkills(usersHome, ownHome);
  // The ACP registry starts it with this argument. The user's own wrapper is not given it, since it may not know it.
  const needsUid =
    process.platform === "linux" && executable.endsWith(".par") && !args.some((arg) => arg.startsWith("--uid"));
  return {
    args: needsUid ? ["--uid="] : [],
    env: {
      GEMINI_HOME: ownHome,
      // The system's keychain would give every instance the same sign-in.
      AGY_ACP_FORCE_FILE_STORAGE: "1",
      // Otherwise the sign-in link would stay in Python's output buffer.
      PYTHONUNBUFFERED: "1",
      TMPDIR: temporaryFolderIn(join(folder, "tmp")),
    },
    // Listing the models does not need the MCP servers.
    mcpServers: thread ? mcpServersIn(usersHome, env) : [],
    signInLink: /^Open the following link to authenticate the ACP server: (https:\S+)/m,
  };
}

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
    new Error(`The thread's access is "${thread?.access}", and ${why}. Choose another access level.`);
  if (kind !== "gemini") throw cannot(`Tau cannot make ${label} ask before each change`);
  if (hasSystemPolicy()) throw cannot(`this machine's own policy for ${label} overrides Tau's`);
  return askingArguments(launch);
}

export function extrasFor(launch: AgentHost["launch"]): Extras {
  const { access, policy } = launch.thread ?? {};
  if (access === "sandbox")
    return { args: [], env: launch.kind === "opencode" ? askingAboutFiles(launch.env) : undefined };
  if (policy && policy.network !== "any" && access !== "read-only")
    throw new Error(
      `Only the sandbox can keep ${launch.label}'s commands off the network. Choose the access level Sandbox. ${policy.reason ?? ""}`.trim(),
    );
  if (access === "ask" || access === "edits" || access === "read-only") return { args: askingAlways(launch) };
  return launch.kind === "antigravity" ? antigravityExtras(launch) : { args: [] };
}
