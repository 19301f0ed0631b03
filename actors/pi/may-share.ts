// Decides whether work for Pi may run in a process with other threads. The host never imports Pi, so it cannot ask what Pi
// would load. It errs towards a separate process instead.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { KitAdditions } from "../../machines/protocol/tools.ts";
import { readSmallFile } from "../system/small-file.ts";

/** Opening a longer session would hold up the other threads. */
const MAX_SHARED_SESSION_BYTES = 16 * 1024 ** 2;

export interface PiWork extends Partial<Pick<KitAdditions, "piParts" | "variables">> {
  readonly cwd?: string;
  readonly journal?: string;
}

const exists = (path: string): boolean => statSync(path, { throwIfNoEntry: false }) !== undefined;
const textOf = (path: string): string => new TextDecoder().decode(readSmallFile(path));

/** Pi runs a value that starts with `!` as a command. It blocks the process meanwhile, and remembers the result. */
const runsCommands = (path: string): boolean => /"(!|\\u0021)/.test(textOf(path));

function loadsExtensions(folder: string): boolean {
  const extensions = join(folder, "extensions");
  if (exists(extensions) && readdirSync(extensions).length > 0) return true;
  const settings = JSON.parse(textOf(join(folder, "settings.json")) || "{}") as Record<string, unknown[] | undefined>;
  return ["extensions", "packages"].some((key) => (settings[key] ?? []).length !== 0);
}

function isPlain(agentDir: string, { cwd, journal, piParts = [], variables = {} }: PiWork): boolean {
  const project = cwd && join(cwd, ".pi");
  const files = ["auth.json", "models.json", "mcp.json"].map((name) => join(agentDir, name));
  return (
    !loadsExtensions(agentDir) &&
    // A project's settings also hold HTTP options, which apply to the whole process.
    !(project && (loadsExtensions(project) || exists(join(project, "settings.json")))) &&
    ![...files, ...(project ? [join(project, "mcp.json")] : [])].some(runsCommands) &&
    piParts.every(({ script }) => script === undefined) &&
    // A provider's library may keep what it has read from a folder's variables, such as credentials.
    Object.keys(variables).every((name) => name.startsWith("TAU_")) &&
    (journal === undefined || statSync(journal).size <= MAX_SHARED_SESSION_BYTES)
  );
}

export function mayShare(agentDir: string, work: PiWork = {}): boolean {
  // Only Linux shows the tag of every process, by which Tau tells one thread's commands from another's.
  if (process.platform !== "linux") return false;
  try {
    return isPlain(agentDir, work);
  } catch {
    // Pi reports the file that cannot be read.
    return false;
  }
}
