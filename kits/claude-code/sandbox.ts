// Claude Code's own process stays outside the sandbox, with its sign-in. What it starts goes inside.
import type { Options } from "@anthropic-ai/claude-agent-sdk";
import type { AgentHost } from "../acp/host-api.ts";

/** With a prefix, Claude Code starts its commands, hooks and local MCP servers through that program. */
export function sandboxVariables({ thread }: AgentHost["launch"]): NodeJS.ProcessEnv {
  const { sandbox } = thread ?? {};
  // It learns a command's last folder from a file in its temporary folder.
  return sandbox ? { CLAUDE_CODE_SHELL_PREFIX: sandbox.script, CLAUDE_CODE_TMPDIR: sandbox.temporary } : {};
}

export function sandboxOptions(launch: AgentHost["launch"]): Options {
  if (!launch.thread?.sandbox) return {};
  return {
    // These would read whole folders or run programs outside. Without them it searches with commands.
    disallowedTools: ["Grep", "Glob", "PowerShell", "LSP", "EnterWorktree"],
    // The user's settings could replace the variables, and its own sandbox cannot start inside Tau's.
    settings: {
      env: sandboxVariables(launch) as Record<string, string>,
      sandbox: { enabled: false },
      disableSkillShellExecution: true,
    },
  };
}
