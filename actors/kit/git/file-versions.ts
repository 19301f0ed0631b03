// Single files on disk: telling their versions apart, and copying them durably.
import { createHash, type Hash } from "node:crypto";
import { chmodSync, constants, copyFileSync, createReadStream, lstatSync, readFileSync, type Stats } from "node:fs";
import { copyFile, mkdir, readlink, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { flush } from "../../system/flush.ts";
import { paced } from "../../system/paced.ts";
import { ON_WINDOWS } from "../../system/process-trees.ts";
import { FILE_MODES, type GitFile } from "./output.ts";

const FILES_AT_ONCE = 32;
/** Up to this size, a trip through Node's thread pool takes many times longer than the reading or copying itself. */
const SMALL_FILE_BYTES = 256 * 1024;

/** Maps many items with a limited number of calls at once. The results are in order. */
export function mapFiles<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  // Work on small files never waits, so the host would otherwise answer nobody until all are done.
  return Readable.from(paced(items)).map(work, { concurrency: FILES_AT_ONCE }).toArray() as Promise<Result[]>;
}

export function refuseOutside(path: string, { allowsInnerRepository = false } = {}): void {
  const isForbidden = (step: string, depth: number): boolean =>
    /^(|\.|\.\.)$/.test(step) || (step.toLowerCase() === ".git" && !(allowsInnerRepository && depth > 0));
  if (path.split(ON_WINDOWS ? /[/\\]/ : "/").some(isForbidden))
    throw new Refusal("invalid", `${path} is not a file of this repository.`);
}

/**
 * Returns the stats of a file or link in `root`. It returns `undefined` for anything else, and for a path that leads
 * through a link.
 */
export function statsIn(root: string, path: string): Stats | undefined {
  const at = (part: string): Stats | undefined => lstatSync(join(root, part), { throwIfNoEntry: false });
  for (const { index } of path.matchAll(/\//g)) if (!at(path.slice(0, index))?.isDirectory()) return undefined;
  const stats = at(path);
  return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
}

/** Changes whenever the file is written or replaced. */
export const stampOf = (stats: Stats | undefined): string =>
  stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.mode}` : "";

export const modeOf = (stats: Stats): string =>
  stats.isSymbolicLink() ? FILE_MODES.link : stats.mode & 0o100 ? FILE_MODES.executable : FILE_MODES.plain;

const hashFor = (size: number): Hash => createHash("sha1").update(`blob ${size}\0`);

export const oidOf = (bytes: Uint8Array): string => hashFor(bytes.length).update(bytes).digest("hex");

/** Returns the mode and hash of a file on disk, or `undefined` if there is no such file. */
export async function versionIn(root: string, path: string): Promise<GitFile | undefined> {
  const stats = statsIn(root, path);
  if (!stats) return undefined;
  const [file, mode] = [join(root, path), modeOf(stats)];
  if (stats.isSymbolicLink()) return { mode, oid: oidOf(await readlink(file, "buffer")) };
  if (stats.size <= SMALL_FILE_BYTES) return { mode, oid: oidOf(readFileSync(file)) };
  const hash = hashFor(stats.size);
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return { mode, oid: hash.digest("hex") };
}

export interface FileCopy {
  readonly from: string;
  readonly to: string;
  /** In place of the original's. */
  readonly permissions?: number;
}

/** Copies files and links. With `durably`, it resolves only once the copies would survive a power cut. */
export async function copyFiles(copies: readonly FileCopy[], { durably = true } = {}): Promise<void> {
  await mapFiles(new Set(copies.map(({ to }) => dirname(to))), (folder) => mkdir(folder, { recursive: true }));
  const files: string[] = [];
  await mapFiles(copies, async ({ from, to, permissions }) => {
    const stats = lstatSync(from);
    if (stats.isSymbolicLink()) return symlink(await readlink(from, "buffer"), to);
    if (stats.size <= SMALL_FILE_BYTES) copyFileSync(from, to, constants.COPYFILE_FICLONE);
    else await copyFile(from, to, constants.COPYFILE_FICLONE);
    if (permissions !== undefined) chmodSync(to, permissions);
    files.push(to);
  });
  // After all the writes, so that the disk can take many of them in one go.
  if (durably) await mapFiles(files, (file) => flush(file));
}
