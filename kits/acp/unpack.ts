import { type FileHandle, mkdir, open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Entry, ERR_UNSAFE_FILENAME, Reader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { messageOf } from "tau/kit";
import type { Watcher } from "./download.ts";

/** The largest release so far unpacks to two files of 2 GB together. */
const MAX_UNPACKED_GB = 4;
const MAX_ENTRIES = 10_000;

class FileReader extends Reader<FileHandle> {
  readonly #file: FileHandle;

  constructor(file: FileHandle, size: number) {
    super(file);
    this.#file = file;
    this.size = size;
  }

  override async readUint8Array(position: number, length: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(Math.min(length, this.size - position));
    return bytes.subarray(0, (await this.#file.read(bytes, { position })).bytesRead);
  }
}

async function entriesOf(archive: FileHandle): Promise<Entry[]> {
  const zip = new ZipReader(new FileReader(archive, (await archive.stat()).size), { useWebWorkers: false });
  const entries = await zip.getEntries({ filenameValidation: "balanced" }).catch((error: unknown) => {
    const isUnsafe = messageOf(error) === ERR_UNSAFE_FILENAME;
    throw new Error(
      isUnsafe
        ? "The archive contains a path outside its folder."
        : `The archive is not a zip file (${messageOf(error)}).`,
    );
  });
  if (entries.length > MAX_ENTRIES)
    throw new Error(`The archive contains more than ${MAX_ENTRIES.toLocaleString("en")} files.`);
  // No release contains a link, and a chain of links can lead out of a folder even if each alone stays inside.
  const link = entries.find(({ symlink }) => symlink);
  if (link) throw new Error(`The archive contains a link, ${link.filename}.`);
  return entries;
}

/** Writes nothing before every entry has passed. `program` is the file that the archive must hold. */
export async function unpack(
  archive: FileHandle,
  folder: string,
  program: string,
  { signal, progressed }: Watcher,
): Promise<void> {
  const files = (await entriesOf(archive)).filter((entry) => !entry.directory);
  // The library stops an entry that outgrows the size that it states.
  const total = files.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0);
  if (total > MAX_UNPACKED_GB * 1024 ** 3) throw new Error(`The archive unpacks to over ${MAX_UNPACKED_GB} GB.`);
  if (!files.some(({ filename }) => join(filename) === program))
    throw new Error(`The archive does not contain ${program}.`);
  let done = 0;
  for (const entry of files) {
    const path = join(folder, entry.filename);
    await mkdir(dirname(path), { recursive: true });
    // The server starts the program beside it, and a zip need not keep modes.
    await using file = await open(path, "wx", 0o755);
    const write = async (chunk: Uint8Array): Promise<void> => {
      await file.appendFile(chunk);
      progressed((done += chunk.length), total);
    };
    await entry.getData(new WritableStream({ write }), { signal }).catch((error: unknown) => {
      throw new Error(`${entry.filename} cannot be unpacked (${messageOf(error)}).`);
    });
    await file.sync();
  }
}
