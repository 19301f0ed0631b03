import {
  closeSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readFileSync,
  renameSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { access, constants, type FileHandle, mkdir, open } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf, Refusal } from "tau/kit";
import { encode, tryEncode } from "./codec.ts";
import { type Encoding, ENCODING_LABELS, isUtf16 } from "./encodings.ts";
import { BOM, storedLike } from "./line-endings.ts";
import type { Content, Outcome, SaveRequest } from "./protocol.ts";
import { rescuePathOf, type TemporaryFiles } from "./temporary-files.ts";
import { contentOf, load, MAX_BYTES, type Stored, textContent, versionOf } from "./text-file.ts";

/** pnpm, Bun and uv link these to a store that all projects share. */
const INSTALLED = /[\\/](node_modules|site-packages)[\\/]/;

const isVersion = (file: Stored, version: string | null): boolean =>
  file.kind === "stored" ? file.version === version : file.kind === "missing" && version === null;

function refused(disk: Content): Outcome {
  if (disk.kind === "note") throw new Refusal("invalid", `${disk.text} on disk now, so it was left as it is.`);
  return { saved: false, disk };
}

/** Truncates only after writing, so that the file keeps the disk space that its old text needs. */
function overwrite(path: string, bytes: Buffer): void {
  const file = openSync(path, "r+");
  try {
    writeFileSync(file, bytes);
    ftruncateSync(file, bytes.length);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** A disk that copies on write may be too full even for the old text. */
function restores(path: string, old: Buffer): boolean {
  try {
    if (!readFileSync(path).equals(old)) overwrite(path, old);
    return true;
  } catch {
    return false;
  }
}

/** Only root may keep another user as the owner, and some file systems have no owners. */
async function keepOwner(file: FileHandle, { uid, gid }: Stats): Promise<void> {
  for (const owner of [uid, -1]) {
    try {
      return await file.chown(owner, gid);
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      if (!["EPERM", "EACCES", "EINVAL", "ENOTSUP", "ENOSYS"].includes(code)) throw error;
    }
  }
}

async function writeCopy(path: string, bytes: Buffer, like: Stats | undefined): Promise<void> {
  await using file = await open(path, "wx", like?.mode);
  await file.writeFile(bytes);
  if (like) {
    await keepOwner(file, like);
    await file.chmod(like.mode);
  }
  await file.sync();
}

/** The text with the BOM and line endings of the version that it was made from. After a conversion, only UTF-16 has a BOM. */
function exactText({ text, madeFrom, convertTo }: SaveRequest, disk: Content): { exact: string; encoding: Encoding } {
  const onDisk = disk.kind === "text" ? { exact: disk.exact ?? disk.text, encoding: disk.encoding } : undefined;
  const source = madeFrom ?? onDisk ?? { exact: "", encoding: "utf-8" };
  const exact = storedLike(source.exact, text);
  if (convertTo === undefined || convertTo === source.encoding) return { exact, encoding: source.encoding };
  return { exact: (isUtf16(convertTo) ? BOM : "") + exact.replace(/^\uFEFF/, ""), encoding: convertTo };
}

/** Some encodings have two byte sequences for one character, and only one of them is ever written. */
async function refuseIfBytesWouldChange(disk: Content, bytes: Buffer): Promise<void> {
  if (disk.kind !== "text" || disk.encoding === "utf-8") return;
  if ((await tryEncode(disk.exact ?? disk.text, disk.encoding))?.equals(bytes)) return;
  throw new Refusal(
    "invalid",
    `Saving as ${ENCODING_LABELS[disk.encoding]} would change bytes that you did not edit. Save the file as UTF-8.`,
  );
}

/** Saves atomically, and only over `version`. `path` is a real path, so a link to it stays a link. */
export async function save(
  path: string,
  request: SaveRequest,
  temporaries: TemporaryFiles,
  keepCopy: (next: Uint8Array) => Promise<void>,
): Promise<Outcome> {
  const { text, version, encoding: picked } = request;
  if (text.length > MAX_BYTES) throw new Refusal("invalid", "The text is over 4 MB.");
  if (text.includes("\0"))
    throw new Refusal("invalid", "The text contains a NUL character, so it cannot be saved as a text file.");
  const before = load(path);
  const disk = await contentOf(before, picked);
  if (disk.kind === "note" || !isVersion(before, version)) return refused(disk);
  const old = before.kind === "stored" ? before : undefined;

  const { exact, encoding } = exactText(request, disk);
  if (old && disk.kind === "text" && encoding === disk.encoding) await refuseIfBytesWouldChange(disk, old.bytes);
  const bytes = await encode(exact, encoding);
  if (bytes.length > MAX_BYTES) throw new Refusal("invalid", "The text is over 4 MB.");
  const saved = textContent(exact, versionOf(bytes), encoding);
  // A rename checks only the folder's permissions, and would replace a read-only file.
  await (old ? access(path, constants.W_OK) : mkdir(dirname(path), { recursive: true }));

  // A rename would leave the file's other names with the old text.
  const isLinked = old && old.stats.nlink > 1 && !INSTALLED.test(path);
  const inPlace = isLinked ? { before: old.version, after: saved.version } : undefined;
  // The text was made from another version, so this save overwrites somebody else's change.
  if (old && request.madeFrom !== undefined) await keepCopy(bytes);
  return temporaries.use({ path, inPlace }, async (pending) => {
    await writeCopy(pending.temporary, bytes, old?.stats);
    const now = load(path);
    if (!isVersion(now, version)) return refused(await contentOf(now, picked));
    if (!isLinked) renameSync(pending.temporary, path);
    else {
      try {
        overwrite(path, bytes);
      } catch (error) {
        if (restores(path, old.bytes)) throw error;
        const rescued = `Your text is in ${rescuePathOf(pending)}.`;
        throw new Refusal("failed", `The file is only partly written. ${rescued} ${messageOf(error)}`);
      }
    }
    return { saved: true, disk: { ...saved, text } };
  });
}
