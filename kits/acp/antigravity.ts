import { homedir } from "node:os";
import { join } from "node:path";
import type { AgentHost } from "tau/kit/agent";
import { linkSkills, temporaryFolderIn } from "./gemini-home.ts";
import { mcpServersIn } from "./gemini-mcp.ts";
import type { Extras } from "./presets.ts";

/** Google's server runs on a Gemini home inside the instance's folder, and is lent the user's skills and MCP servers. */
export function antigravityExtras({ executable, args, env, folder, thread }: AgentHost["launch"]): Extras {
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
    // A question about its models is no reason to start them.
    mcpServers: thread ? mcpServersIn(usersHome, env) : [],
    signInLink: /^Open the following link to authenticate the ACP server: (https:\S+)/m,
  };
}
