import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat, writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { type blobMessages, Refusal } from "tau/kit";
import type { Address, Peer } from "../common/api.ts";
import { MAX_BLOB_BYTES, PIECE_BYTES, receiver, type SentBlob } from "./protocol.ts";

type BlobReceiver = Address<{ messages: typeof blobMessages }>;

export async function sha256Of(path: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}

/** Sends a file to an actor of that peer's host, and gives the id by which it can be taken there once. */
export async function upload(there: Peer, path: string, to: BlobReceiver = receiver): Promise<string> {
  const [id, { size }, hash] = [crypto.randomUUID(), await stat(path), createHash("sha256")];
  let offset = 0;
  try {
    for await (const bytes of createReadStream(path, { highWaterMark: PIECE_BYTES }) as AsyncIterable<
      Buffer<ArrayBuffer>
    >) {
      await there.ask(to, "blob-put", { id, size, offset, bytes });
      hash.update(bytes);
      offset += bytes.length;
    }
    // An empty file has no piece, and only a piece opens it there.
    if (offset === 0) await there.ask(to, "blob-put", { id, size, offset, bytes: new Uint8Array() });
    await there.ask(to, "blob-commit", { id, size, sha256: hash.digest("hex") });
    return id;
  } catch (error) {
    there.send(to, "blob-abort", { id });
    throw error;
  }
}

export async function download(there: Peer, { id, size, sha256 }: SentBlob, path: string): Promise<void> {
  async function* pieces(): AsyncGenerator<Uint8Array> {
    for (let offset = 0; offset < size; offset += PIECE_BYTES) yield there.ask(receiver, "blob-get", { id, offset });
  }
  if (size > MAX_BLOB_BYTES) throw new Refusal("invalid", "A file from another machine can be up to 2 GB.");
  await writeFile(path, pieces()).finally(() => there.send(receiver, "blob-abort", { id }));
  if ((await sha256Of(path)) !== sha256) throw new Refusal("failed", "A file arrived damaged: its checksum is wrong.");
}
