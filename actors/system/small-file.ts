import { readFileSync, statSync } from "node:fs";
import type * as z from "zod/mini";

export const MAX_SMALL_FILE_BYTES = 1024 ** 2;

/** All of a stream, such as a reply's body. `undefined` once it passes `maxBytes`, which also closes it. */
export async function readAtMost(stream: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/**
 * Reads a file of at most 1 MB, or returns `undefined` if it is not there. It refuses a pipe or a device, which would
 * never end.
 */
export function readSmallFile(path: string): Buffer | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && (!stats.isFile() || stats.size > MAX_SMALL_FILE_BYTES))
    throw new Error("it must be a file of at most 1 MB");
  return stats && readFileSync(path);
}

/** Throws if it is not there, too. */
export function readSmallJson(path: string): unknown {
  return JSON.parse(new TextDecoder().decode(readSmallFile(path)));
}

/** Reads a JSON file of Tau's own. It returns `undefined` if that is missing, cannot be read or does not fit the schema. */
export function readIfValid<Value>(path: string, schema: z.ZodMiniType<Value>): Value | undefined {
  try {
    return schema.parse(readSmallJson(path));
  } catch {
    return undefined;
  }
}
