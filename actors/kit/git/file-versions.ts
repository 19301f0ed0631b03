// Single files on disk: telling their versions apart, and copying them durably.
import { createHash, type Hash } from "node:crypto";
import { constants, createReadStream, lstatSync, type Stats } from "node:fs";
import { chmod, copyFile, mkdir, open, readFile, readlink, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import * as z from "zod/mini";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { ON_WINDOWS } from "../../system/process-trees.ts";
import type { GitFile } from "./output.ts";

const FILES_AT_ONCE = 32;
const READ_WHOLE_BYTES = 1024 ** 2;

/** A file's bytes and kind, named as a SHA-1 repository without filters would name them. */
export const fileVersion = z.object({ mode: z.string(), oid: z.string() });

export const LINK = "120000";
export const EXECUTABLE = "100755";

export function mapFiles<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  return Readable.from(items).map(work, { concurrency: FILES_AT_ONCE }).toArray() as Promise<Result[]>;
}

export function refuseOutside(path: string): void {
  if (path.split(ON_WINDOWS ? /[/\\]/ : "/").some((step) => /^(|\.|\.\.|\.git)$/i.test(step)))
    throw new Refusal("invalid", `${path} is not a file of this repository.`);
}

/** `undefined` unless a file or a link is there. A path that leads through a link names nothing in `root`. */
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
  stats.isSymbolicLink() ? LINK : stats.mode & 0o100 ? EXECUTABLE : "100644";

const hashFor = (size: number): Hash => createHash("sha1").update(`blob ${size}\0`);

export const oidOf = (bytes: Uint8Array): string => hashFor(bytes.length).update(bytes).digest("hex");

export async function versionIn(root: string, path: string): Promise<GitFile | undefined> {
  const stats = statsIn(root, path);
  if (!stats) return undefined;
  const [file, mode] = [join(root, path), modeOf(stats)];
  if (stats.isSymbolicLink()) return { mode, oid: oidOf(await readlink(file, "buffer")) };
  if (stats.size <= READ_WHOLE_BYTES) return { mode, oid: oidOf(await readFile(file)) };
  const hash = hashFor(stats.size);
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return { mode, oid: hash.digest("hex") };
}

/** Waits until a file's bytes, or a folder's entries, would survive a power cut. */
export async function flush(path: string, { isFolder = false } = {}): Promise<void> {
  // Windows cannot open a folder, and flushes a file only through a handle that may write.
  if (ON_WINDOWS && isFolder) return;
  // Node forbids it in an installed kit's process.
  if (process.permission) return;
  const handle = await open(path, ON_WINDOWS ? "r+" : "r");
  await handle.sync().finally(() => handle.close());
}

/** Copies a file or a link, with the given permissions or else its own. */
export async function copyDurably(from: string, to: string, permissions?: number): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  if (lstatSync(from).isSymbolicLink()) return symlink(await readlink(from, "buffer"), to);
  await copyFile(from, to, constants.COPYFILE_FICLONE);
  if (permissions !== undefined) await chmod(to, permissions);
  await flush(to);
}
