import { join } from "node:path";
import { COPIES_KEPT_MS, type GitContext, isSameFile, mapFiles, type SavedCopy, versionIn } from "tau/kit/git";
import type { CopyRow, RestorableFile } from "./protocol.ts";

const PATHS_SHOWN = 3;

/** It names only files that have `search` in their path. */
export function rowOf({ id, at, title, root, files, worktree }: SavedCopy, search = ""): CopyRow {
  const matching = files.values().filter(({ path }) => path.toLowerCase().includes(search.toLowerCase()));
  const firstPaths = matching
    .take(PATHS_SHOWN)
    .map(({ path }) => path)
    .toArray();
  const expiresAt = at + COPIES_KEPT_MS;
  return {
    id,
    at,
    expiresAt,
    title,
    folder: root,
    files: files.length,
    firstPaths,
    wasWorktree: worktree !== undefined,
  };
}

/** What restoring would do to each file. Into another folder, only the saved files go, and nothing is deleted. */
export async function previewOf(copies: GitContext["copies"], copy: SavedCopy, to?: string): Promise<RestorableFile[]> {
  const files = copy.files.filter(({ before }) => before ?? to === undefined);
  if (copy.worktree && to === undefined)
    return files.map(({ path, before }) => ({ path, effect: before ? "restore" : "remove", editedSince: false }));
  const saved = join(await copies.folderOf(copy.id), "before");
  return mapFiles(files, async ({ path, before, after }): Promise<RestorableFile> => {
    const now = await versionIn(to ?? copy.root, path);
    if (isSameFile(now, now && before ? await versionIn(saved, path) : before))
      return { path, effect: "none", editedSince: false };
    const editedSince = now !== undefined && (to !== undefined || !isSameFile(now, after));
    return { path, effect: before ? (now ? "replace" : "restore") : "remove", editedSince };
  });
}
