// The one way in which Tau changes several of the user's files: plan the change, keep both versions, then swap them.
import { lstatSync, mkdirSync, readdirSync, renameSync, rmdirSync, unlinkSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate as nextTask } from "node:timers/promises";
import type { Peer } from "../../../machines/protocol/actor.ts";
import type { JobStep } from "../../../machines/protocol/job.ts";
import { services } from "../../../machines/protocol/kit-services.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { flush } from "../../system/flush.ts";
import { unlessGone } from "../../system/folders.ts";
import { copyFiles, mapFiles, refuseOutside, stampOf, statsIn, versionIn } from "./file-versions.ts";
import { obstacleTo, refuseObstacles, refuseSameFileTwice, removedBy } from "./obstacles.ts";
import { FILE_MODES, isSameFile, reversed, type TreeChange } from "./output.ts";
import { newCopyId, type SavedCopies, type SavedCopy } from "./saved-copies.ts";

/** Inside the checkout, since a rename cannot cross disks. Its name is fixed, so that a later job finds what a crash left. */
const STAGING = ".tau-staging";
const RENAMES_AT_ONCE = 500;

export interface FileChange extends Pick<
  SavedCopy,
  "title" | "root" | "thread" | "keepsFoldersBefore" | "emptyFolders"
> {
  /** From `root`, with `/` between folders. */
  readonly paths: readonly string[];
  /** Lets paths lead into the `.git` of a repository inside `root`. Only for files that were there before. */
  readonly allowsInnerRepository?: boolean;
  /** Writes the new versions below `folder`. A path that gets none is deleted. */
  write(folder: string): Promise<void>;
  /** Called once the present versions are copied. It throws if they are not those that the change was worked out from. */
  verify?(files: readonly TreeChange[]): unknown;
}

export interface PlannedChange {
  /** The saved copy's id, which is all that a job's plan needs. Absent if no file would change. */
  readonly copy?: string;
  readonly files: readonly TreeChange[];
}

interface Swap extends TreeChange {
  /** Of the file as it was when it was compared. */
  readonly stamp: string;
  readonly staged: string;
}

/** Separates the files that still match `before` from those that match neither `before` nor `after`. */
async function compare(root: string, changes: readonly TreeChange[]): Promise<{ due: Swap[]; edited: string[] }> {
  const found = await mapFiles(changes.entries(), async ([number, change]) => {
    const stamp = stampOf(statsIn(root, change.path));
    return { ...change, stamp, staged: join(root, STAGING, String(number)), now: await versionIn(root, change.path) };
  });
  const open = found.filter(({ now, after }) => !isSameFile(now, after));
  const unedited = open.filter(({ now, before }) => isSameFile(now, before));
  const removed = removedBy(unedited);
  const due = new Set(unedited.filter(({ path, now }) => now ?? obstacleTo(root, path, removed) === undefined));
  return { due: [...due], edited: open.filter((file) => !due.has(file)).map(({ path }) => path) };
}

/** A file keeps its permissions, except for whether it is executable. */
function permissionsFor(root: string, { path, after }: Swap): number | undefined {
  const old = statsIn(root, path);
  if (!old?.isFile()) return undefined;
  const [mode, runs] = [old.mode & 0o777, after?.mode === FILE_MODES.executable];
  if (runs === Boolean(mode & 0o100)) return mode;
  return runs ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

/** Everything that needs space on the disk happens here, before any of the user's files is touched. */
async function stage(root: string, source: string, swaps: readonly Swap[]): Promise<void> {
  await mkdir(root, { recursive: true });
  await mkdir(join(root, STAGING), { mode: 0o700 });
  await writeFile(join(root, STAGING, ".gitignore"), "*\n");
  const copies = await mapFiles(
    swaps.filter(({ after }) => after),
    async (swap) => {
      // A power cut may have taken the copy's contents.
      if (!isSameFile(await versionIn(source, swap.path), swap.after))
        throw new Refusal("failed", `Tau's copy of ${swap.path} is damaged.`);
      return { from: join(source, swap.path), to: swap.staged, permissions: permissionsFor(root, swap) };
    },
  );
  await copyFiles(copies);
}

/** This fails if it finds a file, so it cannot lose one. */
function removeEmptyFolders(folder: string): void {
  for (const name of readdirSync(folder)) removeEmptyFolders(join(folder, name));
  rmdirSync(folder);
}

function swapIn(root: string, { path, after, staged }: Swap): void {
  const file = join(root, path);
  if (!after) return unlinkSync(file);
  if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory()) removeEmptyFolders(file);
  mkdirSync(dirname(file), { recursive: true });
  renameSync(staged, file);
}

function removeEmptied(root: string, folder: string, keepBefore: number): void {
  if (folder === root || (unlessGone(() => readdirSync(folder))?.length ?? 0) > 0) return;
  const stats = unlessGone(() => lstatSync(folder));
  if (stats && (!stats.isDirectory() || stats.birthtimeMs < keepBefore)) return;
  if (stats) rmdirSync(folder);
  removeEmptied(root, dirname(folder), keepBefore);
}

interface Direction {
  /** The folder that has the versions to write. */
  readonly source: string;
  readonly changes: readonly TreeChange[];
  readonly keepFoldersBefore: number;
  /** Called with the files that somebody has changed meanwhile. They are left as they are. */
  readonly edited: (paths: string[]) => void;
}

/** Safe to repeat: a file is written only while it is still as `before`. */
async function writeFiles(root: string, { source, changes, keepFoldersBefore, edited }: Direction): Promise<void> {
  const clearStaging = (): Promise<void> => rm(join(root, STAGING), { recursive: true, force: true });
  await clearStaging();
  const { due, edited: others } = await compare(root, changes);
  if (others.length > 0) edited(others);
  try {
    if (due.length > 0) await stage(root, source, due);
    // Removals come first, since a file and a folder may trade places.
    for (const [number, swap] of due
      .toSorted((a, b) => Number(Boolean(a.after)) - Number(Boolean(b.after)))
      .entries()) {
      if (number % RENAMES_AT_ONCE === 0) await nextTask();
      if (stampOf(statsIn(root, swap.path)) === swap.stamp) swapIn(root, swap);
      else edited([swap.path]);
    }
  } finally {
    await clearStaging();
  }
  const foldersOf = (paths: Iterable<string>): Set<string> =>
    new Set([...paths].map((path) => dirname(join(root, path))));
  for (const folder of foldersOf(removedBy(changes))) removeEmptied(root, folder, keepFoldersBefore);
  await mapFiles(foldersOf(changes.map(({ path }) => path)), async (folder) => {
    if (unlessGone(() => lstatSync(folder))?.isDirectory()) await flush(folder);
  });
}

/** Changes the user's files, and keeps what it replaces as a saved copy. */
export class FileChanges {
  /** The step of a job whose planner has called `plan`. */
  readonly step: JobStep<{ copy?: string }> = {
    run: ({ copy }) => (copy === undefined ? undefined : this.apply(copy)),
    undo: ({ copy }) => (copy === undefined ? undefined : this.#undo(copy)),
  };
  readonly #copies: SavedCopies;
  readonly #peer: Peer;

  constructor(copies: SavedCopies, peer: Peer) {
    this.#copies = copies;
    this.#peer = peer;
  }

  /** Copies the files as they are and as they are to become. It changes none of them. Call it in a job's planner. */
  async plan(change: FileChange): Promise<PlannedChange> {
    const { title, root, thread, keepsFoldersBefore, emptyFolders, paths } = change;
    if (paths.length === 0) return { files: [] };
    for (const path of paths) refuseOutside(path, change);
    refuseSameFileTwice(root, paths);
    const id = newCopyId();
    const folder = await this.#copies.begin(id);
    const [before, after] = [join(folder, "before"), join(folder, "after")];
    try {
      await mkdir(after);
      await change.write(after);
      const unique = [...new Set(paths)];
      const present = unique.filter((path) => statsIn(root, path));
      await copyFiles(present.map((path) => ({ from: join(root, path), to: join(before, path) })));
      const all = await mapFiles(unique, async (path) => ({
        path,
        before: await versionIn(before, path),
        after: await versionIn(after, path),
      }));
      await change.verify?.(all);
      const files = all.filter((file) => !isSameFile(file.before, file.after));
      refuseObstacles(root, files);
      if (files.length > 0) {
        await this.#copies.writeDraft({
          id,
          at: Date.now(),
          title,
          root,
          thread,
          keepsFoldersBefore,
          emptyFolders,
          files,
        });
        return { copy: id, files };
      }
    } catch (error) {
      await this.#copies.remove(id);
      throw error;
    }
    await this.#copies.remove(id);
    return { files: [] };
  }

  /** Makes a planned change. It throws if a file has been edited since, and the job then undoes the rest. */
  async apply(id: string): Promise<void> {
    const { root, files, keepsFoldersBefore = 0 } = await this.#copies.publish(id);
    await writeFiles(root, {
      source: join(await this.#copies.folderOf(id), "after"),
      changes: files,
      keepFoldersBefore: keepsFoldersBefore,
      edited([first, ...others]) {
        const more = others.length > 0 ? ` and ${others.length} more` : "";
        throw new Refusal(
          "busy",
          `${JSON.stringify(first)}${more} changed while Tau was about to write there, so nothing was changed.`,
        );
      },
    });
    await this.#peer.ask(services, "files-written", { paths: files.map(({ path }) => join(root, path)) });
  }

  async #undo(id: string): Promise<void> {
    const copy = await this.#copies.read(id);
    let isWhollyUndone = true;
    if (copy && unlessGone(() => lstatSync(copy.root)))
      await writeFiles(copy.root, {
        source: join(await this.#copies.folderOf(id), "before"),
        changes: copy.files.map(reversed),
        // A file's times come from a coarser clock.
        keepFoldersBefore: copy.at - 20,
        edited: () => void (isWhollyUndone = false),
      });
    else isWhollyUndone = !copy;
    if (isWhollyUndone) await this.#copies.remove(id);
  }
}
