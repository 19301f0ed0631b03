// The folders that a thread works in besides its own.
import { addedFolders, type OwnFolder } from "../../machines/protocol/folder-maker.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { projectOf } from "../system/worktree-folders.ts";
import { makeAddedFolder } from "./own-folders.ts";
import type { ThreadRecord } from "./store/thread-table.ts";
import type { HostDependencies } from "./thread/dependencies.ts";

type Place = Pick<ThreadRecord, "id" | "cwd" | "addedFolders" | "title">;

/**
 * Returns the thread's added folders with those real paths among them. With `ownFolder`, that kit first makes the
 * thread a folder of its own for each. A folder that the thread has already, or has a worktree of, is not added again.
 */
export async function withFolders(
  world: HostDependencies,
  { id, cwd, addedFolders: present, title }: Place,
  paths: readonly string[],
  ownFolder: OwnFolder | undefined,
): Promise<string[]> {
  const folders = [cwd, ...present];
  const isNew = (path: string): boolean =>
    folders.every((folder) => folder !== path && !(ownFolder && projectOf(folder) === path));
  Refusal.unlessValid(addedFolders, [...present, ...paths.filter(isNew)], "list of folders");
  for (const path of paths) {
    if (!isNew(path)) continue;
    const request = { thread: id, cwd: path, text: title, beside: [...folders] };
    folders.push(ownFolder ? await makeAddedFolder(world, ownFolder, request) : path);
  }
  return [...new Set(folders)].slice(1);
}

/** `path` is the added folder, or the one that it is a worktree of. It may be gone. */
export function withoutFolder({ addedFolders: present }: Place, path: string): string[] {
  const found = present.includes(path) ? path : present.find((folder) => projectOf(folder) === path);
  if (found === undefined) throw new Refusal("not-found", `${path} is not one of the thread's added folders.`);
  return present.filter((folder) => folder !== found);
}
