import type { Stats } from "node:fs";
import { lstat } from "node:fs/promises";

/** Returns `undefined` if the file is gone, or is in a folder that may not be read. */
export function statsOf(file: string): Promise<Stats | undefined> {
  return lstat(file).catch((error: NodeJS.ErrnoException) => {
    if (!["ENOENT", "ENOTDIR", "EACCES"].includes(error.code ?? "")) throw error;
    return undefined;
  });
}
