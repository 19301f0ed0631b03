import { closeSync, fsync, fsyncSync, openSync, statSync } from "node:fs";
import { promisify } from "node:util";

const ON_WINDOWS = process.platform === "win32";

function openToFlush(path: string): number | undefined {
  // Node forbids flushing in an installed kit's process.
  if (process.permission) return undefined;
  // Windows flushes only through a handle that may write, and gives none for a folder.
  return ON_WINDOWS && statSync(path).isDirectory() ? undefined : openSync(path, ON_WINDOWS ? "r+" : "r");
}

/** Makes a file's content, or a folder's list of names, survive a power cut. */
export async function flush(path: string): Promise<void> {
  const file = openToFlush(path);
  if (file !== undefined) await promisify(fsync)(file).finally(() => closeSync(file));
}

/** As `flush`, for the store, which is synchronous. */
export function flushToDisk(path: string): void {
  const file = openToFlush(path);
  if (file === undefined) return;
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}
