// Tells which files have changed between two moments of a goal.
import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Git } from "tau/kit/host";
import * as z from "zod/mini";

/** A goal stores two snapshots, and a stored value has a limit. */
const MAX_LISTED_CHARACTERS = 300_000;
const UNLISTED = new Set([".git", "node_modules", ".venv", "__pycache__"]);

const folderSnapshot = z.union([
  z.object({ root: z.string(), tree: z.string() }),
  /** Outside Git: each file's size and time, by its path. */
  z.object({ root: z.string(), files: z.record(z.string(), z.string()) }),
]);
type FolderSnapshot = z.infer<typeof folderSnapshot>;

/** One for each of the thread's folders. It is `null` if the folder could not be read, or has too many files. */
export const snapshot = z.array(z.nullable(folderSnapshot));
export type Snapshot = z.infer<typeof snapshot>;

export interface Change {
  /** The checkout or folder, and the path below it. */
  readonly root: string;
  readonly path: string;
  readonly isNew: boolean;
}

async function listFiles(root: string, budget: number): Promise<FolderSnapshot | null> {
  const files: [string, string][] = [];
  const folders = [""];
  for (const folder of folders) {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      const path = folder + entry.name;
      if ((budget -= path.length + 32) < 0) return null;
      if (UNLISTED.has(entry.name)) continue;
      if (entry.isDirectory()) folders.push(`${path}/`);
      else files.push([path, await lstat(join(root, path)).then(({ size, mtimeMs }) => `${size} ${mtimeMs}`)]);
    }
  }
  return { root, files: Object.fromEntries(files) };
}

export class Snapshots {
  readonly #git: Git;
  readonly #failed: (error: unknown) => undefined;

  constructor(git: Git, failed: (error: unknown) => undefined) {
    this.#git = git;
    this.#failed = failed;
  }

  take(folders: readonly string[]): Promise<Snapshot> {
    const takeOne = async (folder: string): Promise<FolderSnapshot | null> => {
      try {
        const root = await this.#git.rootOf(folder);
        return { root, tree: await this.#git.at(root).withSnapshot((tree) => tree) };
      } catch {
        // The folder is in no repository, or Git cannot read that.
        return (await listFiles(folder, MAX_LISTED_CHARACTERS / folders.length).catch(this.#failed)) ?? null;
      }
    };
    return Promise.all(folders.map(takeOne));
  }

  /** Returns `undefined` if that cannot be told. */
  async changes(before: Snapshot, after: Snapshot): Promise<Change[] | undefined> {
    const lists = await Promise.all(after.map((now, at) => this.#changesIn(before[at], now).catch(this.#failed)));
    return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
  }

  async #changesIn(was: FolderSnapshot | null | undefined, now: FolderSnapshot | null): Promise<Change[] | undefined> {
    if (!was || !now) return undefined;
    const { root } = now;
    if ("tree" in was && "tree" in now) {
      const changes = await this.#git.at(root).diffTrees(was.tree, now.tree);
      return changes.map(({ path, before }) => ({ root, path, isNew: !before }));
    }
    if ("tree" in was || "tree" in now) return undefined;
    const paths = Object.keys({ ...was.files, ...now.files }).filter((path) => was.files[path] !== now.files[path]);
    return paths.map((path) => ({ root, path, isNew: !Object.hasOwn(was.files, path) }));
  }
}
