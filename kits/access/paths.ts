import { readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, matchesGlob, resolve, sep } from "node:path";

const MAX_LINKS = 40;

/** Follows every symbolic link in a path, also one that leads to a file that does not exist yet. */
export function realPathOf(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
  }
  const inRealFolder = join(realPathOf(dirname(path), links), basename(path));
  try {
    if (links >= MAX_LINKS) return inRealFolder;
    return realPathOf(from(dirname(inRealFolder), readlinkSync(inRealFolder)), links + 1);
  } catch {
    return inRealFolder;
  }
}

/** Unlike `resolve`, this keeps `..`, which the system follows only after the links before it. */
const from = (folder: string, path: string): string => (isAbsolute(path) ? path : folder + sep + path);

/** The real files that a path may mean. A shell follows links before `..`, and an agent's file tools after it. */
export function filesMeantBy(given: string, cwd: string): string[] {
  const path = given.replace(/^~(?=$|[/\\])/, () => homedir());
  return [...new Set([realPathOf(resolve(cwd, path)), realPathOf(from(cwd, path))])];
}

/** Node's wildcards skip names that start with a dot, and take a backslash for a slash, so both get stand-ins. */
const comparable = (text: string): string =>
  text.toLowerCase().replaceAll(sep, "/").replaceAll(".", "\u2024").replaceAll("\\", "\u2216");

/** Wildcards match hidden files too, and case does not count, since it does not on every file system. */
export const fitsGlob = (path: string, glob: string): boolean =>
  // Braces would be expanded even between brackets.
  matchesGlob(comparable(path), comparable(glob).replaceAll(/\[[{}]\]/g, "?"));
