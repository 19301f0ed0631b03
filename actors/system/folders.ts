import { readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { isWithinOnWindows } from "../../machines/system/windows.ts";

const MAX_COMPLETIONS = 50;

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}

/** `undefined` if the file or process that is read does not exist. */
export function unlessGone<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Returns a link's target, even if nothing is there. Any other path is returned as it is. */
export function resolveLink(path: string): string {
  try {
    return resolve(realpathSync.native(dirname(path)), readlinkSync(path));
  } catch {
    return path;
  }
}

/** The real path of a folder, so that one project has one name. */
export function resolveFolder(given: string): string {
  const path = expandHome(given);
  if (!isAbsolute(path)) throw new Refusal("invalid", `${given} is not a full path.`);
  if (!isFolder(path)) throw new Refusal("not-found", `There is no folder ${given}.`);
  // Only the system's own function corrects the letter case, which macOS and Windows ignore.
  return realpathSync.native(path);
}

/** The folders that a typed path could go on to. Hidden ones show once their dot is typed. */
export function completeFolder(prefix: string): string[] {
  const path = expandHome(prefix).replaceAll("/", sep);
  const parent = path.slice(0, path.lastIndexOf(sep) + 1);
  const start = path.slice(parent.length).toLowerCase();
  if (!isAbsolute(parent) || !isFolder(parent)) return [];
  return readdirSync(parent)
    .filter((name) => name.toLowerCase().startsWith(start) && (start !== "" || !name.startsWith(".")))
    .toSorted()
    .values()
    .map((name) => join(parent, name))
    .filter(isFolder)
    .take(MAX_COMPLETIONS)
    .toArray();
}

/** Returns whether a path is that folder or lies inside it. */
export const isWithin = (path: string, folder: string): boolean =>
  sep === "\\" ? isWithinOnWindows(path, folder) : path === folder || path.startsWith(folder + sep);
