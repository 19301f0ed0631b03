// How an agent learns of a thread's added folders, where it does not take the protocol's `additionalDirectories`.
import type { AgentHost } from "./host-api.ts";

interface Startup {
  readonly args: string[];
  readonly env?: NodeJS.ProcessEnv;
  /** The program names the folders to its model by itself. */
  readonly tellsModel: boolean;
}

export function startupFor({ kind, label, env, thread }: AgentHost["launch"]): Startup {
  const folders = thread?.addedFolders ?? [];
  if (kind === "gemini") {
    const unfit = folders.find((folder) => folder.includes(","));
    if (unfit) throw new Error(`${label} cannot take a folder whose path has a comma: ${unfit}`);
    return { args: folders.flatMap((folder) => ["--include-directories", folder]), tellsModel: true };
  }
  // At any other level Tau sets OpenCode's permissions so that the gate sees each call, and those must stay.
  const decidesItself = thread?.access === "default" || thread?.access === "full";
  if (kind !== "opencode" || folders.length === 0 || !decidesItself) return { args: [], tellsModel: false };
  // The wildcard makes this a rule of its own, which leaves the user's rule for all other folders as it is.
  const rule = { "external_directory*": Object.fromEntries(folders.map((folder) => [`${folder}/*`, "allow"])) };
  const own = JSON.parse(env.OPENCODE_PERMISSION || "{}") as object;
  return { args: [], env: { OPENCODE_PERMISSION: JSON.stringify({ ...own, ...rule }) }, tellsModel: false };
}
