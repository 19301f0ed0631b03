import { type GitContext, isSameFile } from "tau/kit/git";
import type { CopyRow, RestorableFile } from "./protocol.ts";

type Copies = GitContext["copies"];
export type SavedCopy = Awaited<ReturnType<Copies["require"]>>;

const PATHS_SHOWN = 3;

/** It names only files that have `search` in their path. */
export function rowOf(copies: Copies, copy: SavedCopy, search = ""): CopyRow {
  const { id, at, title, root, files, worktree } = copy;
  const matching = files.values().filter(({ path }) => path.toLowerCase().includes(search.toLowerCase()));
  const firstPaths = matching
    .take(PATHS_SHOWN)
    .map(({ path }) => path)
    .toArray();
  const expiresAt = copies.expiryOf(copy);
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
export async function previewOf(copies: Copies, copy: SavedCopy, to?: string): Promise<RestorableFile[]> {
  const files = copy.files.filter(({ before }) => before ?? to === undefined);
  if (copy.worktree && to === undefined)
    return files.map(({ path, before }) => ({ path, effect: before ? "restore" : "remove", editedSince: false }));
  return (await copies.compare(copy.id, files, to ?? copy.root)).map(({ path, before, after, now, isSaved }) => {
    if (isSaved) return { path, effect: "none", editedSince: false };
    const editedSince = now !== undefined && (to !== undefined || !isSameFile(now, after));
    return { path, effect: before ? (now ? "replace" : "restore") : "remove", editedSince };
  });
}
