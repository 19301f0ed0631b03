import { isUtf8 } from "node:buffer";
import { hash, randomUUID } from "node:crypto";
import {
  closeSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readFileSync,
  renameSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { access, constants, mkdir, open, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf, Refusal } from "tau/kit";
import { plain, storedLike } from "./line-endings.ts";
import type { Content, Outcome } from "./protocol.ts";

const MAX_BYTES = 4 * 1024 ** 2;
/** pnpm, Bun and uv link these to a store that all projects share. */
const INSTALLED = /[\\/](node_modules|site-packages)[\\/]/;

type Stored = Exclude<Content, { kind: "text" }> | { kind: "stored"; text: string; version: string; stats: Stats };

/** Synchronous, so that nothing in this process comes between a last look and the rename. */
function load(path: string): Stored {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return { kind: "missing", path };
  if (!stats.isFile())
    return { kind: "note", text: stats.isDirectory() ? "This is a folder" : "This is not a plain file" };
  if (stats.size > MAX_BYTES) return { kind: "note", text: "This file is over 4 MB, too large to show" };
  const bytes = readFileSync(path);
  return bytes.includes(0) || !isUtf8(bytes)
    ? { kind: "note", text: "This file is not UTF-8 text" }
    : { kind: "stored", text: bytes.toString(), version: hash("sha256", bytes), stats };
}

const versionOf = (file: Stored): string | null => (file.kind === "stored" ? file.version : null);

function shown(file: Stored): Content {
  return file.kind === "stored" ? { kind: "text", text: plain(file.text), version: file.version } : file;
}

export const read = (path: string): Content => shown(load(path));

function refused(file: Stored): Outcome {
  const disk = shown(file);
  if (disk.kind === "note") throw new Refusal("invalid", `${disk.text} on disk now, so it was left as it is.`);
  return { saved: false, disk };
}

/** Cuts only afterwards, so that the file keeps the room that its old text needs. */
function overwrite(path: string, text: string): void {
  const file = openSync(path, "r+");
  try {
    writeFileSync(file, text);
    ftruncateSync(file, Buffer.byteLength(text));
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** A disk that copies on write may be too full even for the old text. */
function restores(path: string, old: string): boolean {
  try {
    if (readFileSync(path, "utf8") !== old) overwrite(path, old);
    return true;
  } catch {
    return false;
  }
}

/** All at once or not at all, and only over `version`. `path` is a real path, so a link to it stays a link. */
export async function save(path: string, text: string, version: string | null): Promise<Outcome> {
  if (Buffer.byteLength(text) > MAX_BYTES) throw new Refusal("invalid", "The text is over 4 MB.");
  if (text.includes("\0")) throw new Refusal("invalid", "The text holds a NUL character, which no text file does.");
  const before = load(path);
  if (before.kind === "note" || versionOf(before) !== version) return refused(before);
  const old = before.kind === "stored" ? before : undefined;
  // A rename asks only the folder, and would replace a file that is read-only.
  await (old ? access(path, constants.W_OK) : mkdir(dirname(path), { recursive: true }));

  const stored = storedLike(old?.text ?? "", text);
  const temporary = join(dirname(path), `.tau-${randomUUID()}`);
  let isOnlyWholeCopy = false;
  try {
    await using file = await open(temporary, "wx", old?.stats.mode);
    await file.writeFile(stored);
    if (old) {
      // Only root may keep another user as the owner.
      await file.chown(old.stats.uid, old.stats.gid).catch(() => file.chown(-1, old.stats.gid).catch(() => {}));
      await file.chmod(old.stats.mode);
    }
    await file.sync();
    const now = load(path);
    if (now.kind === "note" || versionOf(now) !== version) return refused(now);
    if (now.kind !== "stored" || now.stats.nlink <= 1 || INSTALLED.test(path)) renameSync(temporary, path);
    else {
      // A rename would leave the file's other names with the old text. Should the host die now, the copy is whole.
      try {
        overwrite(path, stored);
      } catch (error) {
        if (restores(path, now.text)) throw error;
        isOnlyWholeCopy = true;
        throw new Refusal(
          "failed",
          `The file is only partly written. Your text is in ${temporary}. ${messageOf(error)}`,
        );
      }
    }
  } finally {
    if (!isOnlyWholeCopy) await rm(temporary, { force: true });
  }
  return { saved: true, disk: { kind: "text", text, version: hash("sha256", stored) } };
}
