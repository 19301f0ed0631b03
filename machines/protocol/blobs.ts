// How a file travels between two hosts, in pieces.
import * as z from "zod/mini";
import { repeatable } from "./actor.ts";

const id = z.uuid();
const offset = z.int().check(z.minimum(0));

/** An actor that accepts files from remote hosts includes these messages, and a `BlobStore` answers them. */
export const blobMessages = {
  "blob-put": repeatable("write", { id, size: offset, offset, bytes: z.instanceof(Uint8Array) }),
  "blob-commit": repeatable("write", { id, size: offset, sha256: z.string() }),
  "blob-get": repeatable("write", { id, offset }, z.instanceof(Uint8Array)),
  "blob-abort": repeatable("write", { id }),
};
