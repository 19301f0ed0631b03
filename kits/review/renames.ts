// Git finds a rename only within one diff, so a move that is not staged needs an index that has the untracked files.
import { accessSync, constants, lstatSync } from "node:fs";
import { copyFile, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import type { Repository } from "tau/kit/git";

export const MAX_UNTRACKED = 5000;
/** Git reads every untracked file to find a rename, and a count is asked for after each tool call. */
const MAX_COUNTED_MB = 50;

export async function intendToAdd(
  repository: Repository,
  paths: readonly string[],
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const add = ["add", "--intent-to-add", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"];
  // This command reads no file, so no filter inherits the flag.
  const options = ["--literal-pathspecs", "-c", "core.splitIndex=false"];
  await repository.runWithoutHooks([...options, ...add], { env, input: paths.join("\0") });
}

/** Gives `work` the environment for a copy of the user's index, to which the untracked files have been added. */
export function withUntracked<Result>(
  repository: Repository,
  untracked: readonly string[],
  work: (env: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  return repository.withScratchIndex(async ({ env }) => {
    const index = join((await repository.run(["rev-parse", "--absolute-git-dir"])).line, "index");
    // Git reads again any file that is as new as the index, so the copy must be no newer.
    const { mtime } = await stat(index);
    await copyFile(index, env.GIT_INDEX_FILE);
    await utimes(env.GIT_INDEX_FILE, mtime, mtime);
    await intendToAdd(repository, untracked, env);
    return work(env);
  });
}

/** A file and a folder of one name cannot both be in an index, so where they have traded places no rename is sought. */
export function mayHoldRenames(deleted: readonly string[], untracked: readonly string[]): boolean {
  if (deleted.length === 0 || untracked.length === 0) return false;
  const all = new Set([...deleted, ...untracked]);
  return !all.values().some((path) => path.matchAll(/\//g).some(({ index }) => all.has(path.slice(0, index))));
}

/** A name that is not UTF-8 has come here as one that no file has. */
export function canRead(path: string): boolean {
  try {
    if (!lstatSync(path).isSymbolicLink()) accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** How many of the deleted files Review shows as renamed to one of the untracked ones. */
export async function countUnstagedRenames(
  repository: Repository,
  deleted: readonly string[],
  untracked: readonly string[],
): Promise<number> {
  if (deleted.length === 0 || untracked.length > MAX_UNTRACKED) return 0;
  const { root } = repository;
  const files = untracked.filter((path) => !path.endsWith("/") && canRead(join(root, path)));
  const size = files.reduce(
    (sum, path) => sum + (lstatSync(join(root, path), { throwIfNoEntry: false })?.size ?? 0),
    0,
  );
  if (size > MAX_COUNTED_MB * 1024 ** 2 || !mayHoldRenames(deleted, files)) return 0;
  const list = ["diff-files", "--find-renames", "--diff-filter=R", "--name-only", "-z"];
  const flags = ["--ita-invisible-in-index", "--ignore-submodules=dirty"];
  try {
    return await withUntracked(
      repository,
      files,
      async (env) => (await repository.runWithoutHooks([...list, ...flags], { env })).entries.length,
    );
  } catch (error) {
    // An agent at work can remove a file between the listing and this.
    if (files.every((path) => canRead(join(root, path)))) throw error;
    return 0;
  }
}
