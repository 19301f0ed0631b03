// Makes Gemini CLI ask before each change, with an admin policy that overrides every mode and the user's rules.
import { hash } from "node:crypto";
import { existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { readGeminiFile } from "./gemini-file.ts";
import type { AgentHost } from "./host-api.ts";

/**
 * Tau checks its own tools as they are called, and lets reading through unless it reaches a secret. A search of ignored
 * files is denied, because Gemini's request would not show that it is one.
 */
const ASKS = `[[rule]]
# Gemini runs the commands that it thinks safe, such as cat, unasked, unless the rule has a pattern.
toolName = "run_shell_command"
argsPattern = "command"
decision = "ask_user"
priority = 905

[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "web_fetch", "activate_skill", "discovered_tool_*"]
decision = "ask_user"
priority = 900

[[rule]]
toolName = ["read_file", "read_many_files", "grep_search", "search_file_content"]
decision = "ask_user"
priority = 900

[[rule]]
toolName = ["grep_search", "search_file_content"]
argsPattern = '"no_ignore":true'
decision = "deny"
priority = 920

[[rule]]
toolName = "*"
mcpName = "*"
decision = "ask_user"
priority = 900

[[rule]]
toolName = "*"
mcpName = "tau"
decision = "allow"
priority = 910
`;
const SYSTEM_POLICIES = ["/etc/gemini-cli/policies", "/Library/Application Support/GeminiCli/policies"];

const policiesIn = (folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".toml"))
    .map((name) => join(folder, name));

/** Gemini ignores an admin policy from its command line if the system has one. */
export const hasSystemPolicy = (): boolean => SYSTEM_POLICIES.flatMap(policiesIn).length > 0;

/** A policy's rules that deny, ranked above Tau's. */
export function denialsIn(policy: string): string {
  return policy
    .replace(/^\uFEFF/, "")
    .split(/^(?=[ \t]*\[\[[\w. ]+\]\])/m)
    .filter((table) => /^\s*\[\[ *rule *\]\]/.test(table) && /^[ \t]*decision *= *["']deny["']/m.test(table))
    .map((rule) => `${rule.replace(/^[ \t]*priority *=.*$/m, "priority = 990")}\n`)
    .join("");
}

/** The user's denials go in separate files, so that one which Gemini cannot read does not disable Tau's rules. */
export function askingArguments({ folder, env }: AgentHost["launch"]): string[] {
  const own = policiesIn(join(env.GEMINI_CLI_HOME || homedir(), ".gemini/policies"));
  return [ASKS, ...own.map((path) => denialsIn(readGeminiFile(path)))].filter(Boolean).flatMap((policy) => {
    const path = join(folder, `policy-${hash("sha256", policy).slice(0, 16)}.toml`);
    // Another thread's program may be reading it.
    writeFileSync(`${path}.${process.pid}`, policy);
    renameSync(`${path}.${process.pid}`, path);
    return ["--admin-policy", path];
  });
}
