import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Folder } from "tau/kit/host";

export interface Found {
  /** The folder to run the tool in. */
  readonly cwd: string;
  /** The files that apply there, nearest first. */
  readonly files: readonly string[];
}

function foldersAround(cwd: string): string[] {
  return dirname(cwd) === cwd ? [cwd] : [cwd, ...foldersAround(dirname(cwd))];
}

/** The top of the checkout that a folder is in, or else the folder itself. */
export function checkoutAround(cwd: string): string {
  return foldersAround(cwd).find((folder) => existsSync(join(folder, ".git"))) ?? cwd;
}

const isInWorktree = (path: string): boolean => Folder.projectOf(path) !== path;

/** Looks for files with those names in a folder and above it. A worktree that has none gets those above its project. */
export function findFiles(cwd: string, names: readonly string[]): Found | undefined {
  const folders = foldersAround(cwd);
  const filesIn = (some: readonly string[]): string[] =>
    some.flatMap((folder) => names.map((name) => join(folder, name))).filter((file) => existsSync(file));
  const worktree = folders.filter(isInWorktree);
  const root = worktree.at(-1);
  if (root !== undefined && filesIn(worktree).length === 0) return findFiles(dirname(Folder.projectOf(root)), names);
  const files = filesIn(root === undefined ? folders : worktree);
  return files.length > 0 ? { cwd, files } : undefined;
}

/** For a file in a worktree: the project's own, provided that it has the same contents. What was allowed there applies here. */
export function identicalInProject(file: string): string | undefined {
  const original = Folder.projectOf(file);
  if (original === file || !existsSync(original)) return undefined;
  return readFileSync(original).equals(readFileSync(file)) ? original : undefined;
}
