import { readFileSync, statSync } from "node:fs";
import { isAbsolute, join, matchesGlob, resolve } from "node:path";
import type { AgentInstance } from "../../../machines/kit/agent-program.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { ProgramNeeds } from "../../../machines/protocol/sandbox.ts";
import { expandHome } from "../../system/folders.ts";
import { homeOf } from "./locate.ts";

const XDG_FOLDERS = {
  "~/.config/": "XDG_CONFIG_HOME",
  "~/.local/share/": "XDG_DATA_HOME",
  "~/.local/state/": "XDG_STATE_HOME",
};
const ADDRESS = /\bhttps?:\/\/[\w.-]+(?::\d+)?/g;

/** What an instance's program needs in a sandbox, with absolute paths. Nothing if its driver confines its tools. */
export function sandboxNeedsOf(
  { id, label, program, sandbox, env: own }: AgentInstance,
  env: NodeJS.ProcessEnv,
): (ProgramNeeds & { addresses: string[] }) | undefined {
  if (sandbox === "driver") return undefined;
  if (!sandbox)
    throw new Refusal(
      "invalid",
      `Tau does not know what ${label} needs in order to run in the sandbox. Choose another access level, or list its hosts and folders in the setting runtimes.${id}.sandbox.`,
    );
  const home = program.home?.path === "~" ? homeOf(program, env) : expandHome("~");
  const locate = (path: string): string => {
    const [prefix, variable] = Object.entries(XDG_FOLDERS).find(([start]) => path.startsWith(start)) ?? [];
    const moved = variable && env[variable];
    if (prefix && moved && isAbsolute(moved)) return join(moved, path.slice(prefix.length));
    return resolve(home, path.replace(/^~\//, ""));
  };
  const variables = [...(sandbox.variables ?? []), ...Object.keys(own)];
  // A custom provider or an MCP server is named in the user's own settings. A project's are not read.
  const settings = [
    ...Object.entries(env).flatMap(([name, value = ""]) =>
      variables.some((glob) => matchesGlob(name, glob)) ? value : [],
    ),
    ...(program.home?.files ?? [])
      .map((name) => locate(`~/${name}`))
      .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
      .map((path) => readFileSync(path, "utf8")),
  ];
  return {
    hosts: sandbox.hosts,
    writes: sandbox.writes?.map(locate),
    scratch: sandbox.scratch?.map((path) => (path.startsWith("~/") ? locate(path) : path)),
    reads: sandbox.reads?.map(locate),
    variables,
    addresses: [...new Set(settings.flatMap((text) => text.match(ADDRESS) ?? []))],
  };
}
