// Creates, renames and deletes what the tree lists. Whatever is deleted or overwritten is kept as a saved copy.
import { lstatSync, mkdirSync, readdirSync, renameSync, rmdirSync, type Stats, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { Refusal } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { Folder, services } from "tau/kit/host";
import * as z from "zod/mini";
import type { JobKind } from "../common/host-api.ts";
import { locate } from "./locate.ts";

const MAX_FILES = 20_000;
const MAX_DELETED_GB = 2;

const statsOf = (root: string, path: string): Stats | undefined =>
  lstatSync(join(root, path), { throwIfNoEntry: false });

/** The entry's path from `root`. Links to its folder are followed, but an entry that is a link stands for itself. */
export async function entryAt(root: string, given: string): Promise<string> {
  const name = basename(given);
  if (/^\.{0,2}$/.test(name) || /\p{Cc}/u.test(name))
    throw new Refusal("invalid", `“${given}” is not a valid file name.`);
  const steps = relative(root, join(await locate(root, dirname(given)), name)).split(sep);
  if (steps.some((step) => step.toLowerCase() === ".git"))
    throw new Refusal("forbidden", "Files in the .git folder cannot be changed here.");
  return steps.join("/");
}

function existing(root: string, path: string): Stats {
  const stats = statsOf(root, path);
  if (!stats) throw new Refusal("not-found", `${path} no longer exists.`);
  return stats;
}

/** Its files and empty folders, which end in `/`. It stops at one more than `MAX_FILES`. */
async function contentsOf(root: string, path: string): Promise<string[]> {
  const found: string[] = [];
  for await (const entry of Folder.filesAt(root, [existing(root, path).isDirectory() ? `${path}/` : path]))
    if (found.push(entry) > MAX_FILES) break;
  return found;
}

/** In a project that is a folder of a repository, other jobs lock the whole checkout. */
async function lockOf({ git }: GitContext, root: string): Promise<string> {
  return (await git.runWithoutHooks(root, ["rev-parse", "--show-toplevel"], { also: [128] })).line || root;
}

export async function create({ peer }: GitContext, root: string, path: string, isFolder: boolean): Promise<void> {
  if (statsOf(root, path)) throw new Refusal("invalid", `${path} already exists.`);
  const full = join(root, path);
  mkdirSync(isFolder ? full : dirname(full), { recursive: true });
  if (isFolder) return;
  writeFileSync(full, "", { flag: "wx" });
  await peer.ask(services, "files-written", { paths: [full] });
}

/** Saves both files first, so that restoring the copy takes the whole rename back. */
async function renameOver({ files, copies }: GitContext, root: string, from: string, to: string): Promise<void> {
  const stamp = (): string => [from, to].map((path) => existing(root, path).ctimeMs).join();
  const planned = stamp();
  const { copy } = await files.plan({
    root,
    title: `Renamed ${from} over ${to}`,
    paths: [from, to],
    async write(folder) {
      mkdirSync(dirname(join(folder, to)), { recursive: true });
      await cp(join(root, from), join(folder, to), { verbatimSymlinks: true });
    },
  });
  if (copy) await copies.publish(copy);
  try {
    if (stamp() !== planned) throw new Refusal("busy", `${from} or ${to} has just changed, so nothing was renamed.`);
    renameSync(join(root, from), join(root, to));
  } catch (error) {
    if (copy) await copies.remove(copy);
    throw error;
  }
}

/** One step of the file system, so a crash cannot leave it half done. `false` means that a file is in the way. */
export async function rename(
  context: GitContext,
  root: string,
  { from, to, overwrite }: { from: string; to: string; overwrite?: boolean },
): Promise<boolean> {
  return context.jobs.withLock(await lockOf(context, root), async () => {
    const source = existing(root, from);
    if (from === to) return true;
    if (
      source.isDirectory() &&
      Folder.isWithin(join(root, to), join(root, from)) &&
      from.toLowerCase() !== to.toLowerCase()
    )
      throw new Refusal("invalid", `${from} cannot be moved into itself.`);
    const found = statsOf(root, to);
    // On a disk that ignores case, a change of case finds the file itself.
    const target = found?.ino === source.ino && from.toLowerCase() === to.toLowerCase() ? undefined : found;
    // The system would leave both names of a hard-linked file in place.
    if (target && (target.isDirectory() || source.isDirectory() || target.ino === source.ino))
      throw new Refusal("invalid", `${to} already exists.`);
    if (target && !overwrite) return false;
    const moved = await contentsOf(root, from);
    if (target) await renameOver(context, root, from, to);
    else {
      mkdirSync(dirname(join(root, to)), { recursive: true });
      renameSync(join(root, from), join(root, to));
    }
    const paths = moved.flatMap((path) => [path, to + path.slice(from.length)]).map((path) => join(root, path));
    await context.peer.ask(services, "files-written", { paths });
    return true;
  });
}

/** `folders` are full paths, each before the folder that it is in. */
const deletion = z.object({ copy: z.optional(z.string()), folders: z.array(z.string()) });

export function deleteJob({ files }: GitContext): JobKind<z.infer<typeof deletion>> {
  return {
    name: "delete",
    plan: deletion,
    steps: [
      files.step,
      {
        // This fails for a folder that has got a new file, so it cannot lose one.
        run({ folders }) {
          for (const folder of folders) {
            if (!lstatSync(folder, { throwIfNoEntry: false })) continue;
            const [left] = readdirSync(folder);
            if (left !== undefined)
              throw new Refusal(
                "invalid",
                `${join(folder, left)} is new, or is a socket or a pipe. Tau cannot keep a copy of it, so nothing was deleted.`,
              );
            rmdirSync(folder);
          }
        },
        undo({ folders }) {
          for (const folder of folders) mkdirSync(folder, { recursive: true });
        },
      },
    ],
  };
}

/** Answers with the saved copy's id, unless there was no file to save. Like a save, it works during a turn. */
export async function remove(context: GitContext, root: string, path: string, id: string): Promise<string | undefined> {
  const lock = await lockOf(context, root);
  return context.jobs.run(deleteJob(context), { id, doing: `deleting ${path}`, lock, reportIn: root }, async () => {
    const stats = existing(root, path);
    if (!stats.isDirectory() && !stats.isFile() && !stats.isSymbolicLink())
      throw new Refusal("invalid", `${path} is not a regular file, so Tau cannot keep a copy of it.`);
    const contents = await contentsOf(root, path);
    const paths = contents.filter((entry) => !entry.endsWith("/"));
    const size = paths.reduce((sum, file) => sum + (statsOf(root, file)?.size ?? 0), 0);
    if (contents.length > MAX_FILES || size > MAX_DELETED_GB * 1024 ** 3)
      throw new Refusal(
        "invalid",
        `${path} contains more than 20,000 files or ${MAX_DELETED_GB} GB, which is too much to back up. Delete it in a terminal.`,
      );
    const { copy } = await context.files.plan({
      root,
      title: `Deleted ${path}`,
      paths,
      emptyFolders: contents.filter((entry) => entry.endsWith("/")),
      keepsFoldersBefore: Date.now(),
      allowsInnerRepository: true,
      async write() {},
    });
    const inside = contents.flatMap((entry) => [...entry.matchAll(/\//g)].map(({ index }) => entry.slice(0, index)));
    const folders = [...new Set(inside)]
      .filter((folder) => folder.length >= path.length)
      .toSorted((a, b) => b.length - a.length);
    return { plan: { copy, folders: folders.map((folder) => join(root, folder)) }, answer: copy };
  });
}
