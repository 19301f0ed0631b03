import { mkdirSync, rmSync, statfsSync } from "node:fs";
import { open, stat } from "node:fs/promises";
import { join } from "node:path";
import { type blobMessages, Refusal } from "tau/kit";
import type { serve } from "tau/kit/host";
import { sha256Of } from "./blobs.ts";
import { MAX_BLOB_BYTES, PIECE_BYTES, type SentBlob } from "./protocol.ts";

const MAX_DEVICE_BYTES = 2 * MAX_BLOB_BYTES;
const MAX_DEVICE_FILES = 100;
const SPARE_DISK = 512 * 1024 ** 2;
const LIFETIME_MS = 3_600_000;

interface Held {
  readonly device: string;
  readonly path: string;
  readonly expiry: NodeJS.Timeout;
  size: number;
  whole: boolean;
}

export const deviceOf = ({ caller }: { caller?: { device?: string } }): string => caller?.device ?? "host";

export function freeDiskAt(path: string): number {
  const { bavail, bsize } = statfsSync(path);
  return bavail * bsize;
}

/** Files on their way between hosts. None outlives an hour, or the host. The folder is emptied first. */
export class BlobStore {
  readonly #folder: string;
  readonly #held = new Map<string, Held>();

  readonly handlers: Parameters<typeof serve<{ messages: typeof blobMessages }>>[1] = {
    "blob-put": (piece, from) => this.put(deviceOf(from), piece),
    "blob-commit": (blob, from) => this.commit(deviceOf(from), blob),
    "blob-get": ({ id, offset }, from) => this.get(deviceOf(from), id, offset),
    "blob-abort": ({ id }, from) => this.drop(deviceOf(from), id),
  };

  constructor(folder: string) {
    this.#folder = folder;
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  /** A piece may come twice. The first one reserves room for the whole. */
  async put(device: string, piece: { id: string; size: number; offset: number; bytes: Uint8Array }): Promise<void> {
    const { id, size, offset, bytes } = piece;
    const held = offset === 0 && !this.#held.has(id) ? this.#reserve(device, id, size) : this.#find(device, id);
    if (held.whole || offset + bytes.length > held.size)
      throw new Refusal("invalid", "That piece is past the file's end.");
    await using file = await open(held.path, offset === 0 ? "w" : "r+");
    await file.write(bytes, 0, bytes.length, offset);
  }

  async commit(device: string, { id, size, sha256 }: SentBlob): Promise<void> {
    const held = this.#find(device, id);
    held.whole = size === held.size && (await sha256Of(held.path)) === sha256;
    if (held.whole) return;
    this.drop(device, id);
    throw new Refusal("failed", "The file arrived damaged: its checksum is wrong.");
  }

  /** The file is removed once `read` has ended. */
  async take<Result>(device: string, id: string, read: (path: string) => Promise<Result>): Promise<Result> {
    const { whole, path } = this.#find(device, id);
    if (!whole) throw new Refusal("invalid", "The file transfer is incomplete.");
    return read(path).finally(() => this.drop(device, id));
  }

  /** Makes a file for the other host to download. */
  async offer(device: string, write: (path: string) => Promise<unknown>): Promise<SentBlob> {
    const id = crypto.randomUUID();
    const held = this.#reserve(device, id, 0);
    try {
      await write(held.path);
      Object.assign(held, { size: (await stat(held.path)).size, whole: true });
      return { id, size: held.size, sha256: await sha256Of(held.path) };
    } catch (error) {
      this.drop(device, id);
      throw error;
    }
  }

  async get(device: string, id: string, position: number): Promise<Uint8Array<ArrayBuffer>> {
    await using file = await open(this.#find(device, id).path);
    const { buffer, bytesRead } = await file.read({ buffer: new Uint8Array(PIECE_BYTES), position });
    return buffer.subarray(0, bytesRead);
  }

  drop(device: string, id: string): void {
    const held = this.#held.get(id);
    if (held?.device !== device) return;
    clearTimeout(held.expiry);
    this.#held.delete(id);
    rmSync(held.path, { force: true });
  }

  close(): void {
    for (const [id, { device }] of this.#held) this.drop(device, id);
  }

  #find(device: string, id: string): Held {
    const held = this.#held.get(id);
    if (held?.device === device) return held;
    throw new Refusal("not-found", "The file is no longer on the other machine, which may have restarted.");
  }

  #reserve(device: string, id: string, size: number): Held {
    const all = [...this.#held.values()];
    const own = all.filter((held) => held.device === device);
    const sum = (files: Held[]): number => files.reduce((total, held) => total + held.size, size);
    if (size > MAX_BLOB_BYTES) throw new Refusal("invalid", "A file sent to another machine can be up to 2 GB.");
    if (sum(own) > MAX_DEVICE_BYTES || own.length >= MAX_DEVICE_FILES)
      throw new Refusal("busy", "A device can send up to 100 files or 4 GB to a machine at a time.");
    if (freeDiskAt(this.#folder) - sum(all.filter(({ whole }) => !whole)) < SPARE_DISK)
      throw new Refusal("failed", "The file would leave less than 512 MB free on the other machine's disk.");
    const expiry = setTimeout(() => this.drop(device, id), LIFETIME_MS).unref();
    const held = { device, size, expiry, path: join(this.#folder, id), whole: false };
    this.#held.set(id, held);
    return held;
  }
}
