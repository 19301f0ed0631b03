import { closeSync, fsyncSync, openSync, statSync } from "node:fs";

/** Makes a file's content, or a folder's list of names, survive a power cut. */
export function flushToDisk(path: string): void {
  const onWindows = process.platform === "win32";
  // Windows flushes only through a handle that may write, and gives none for a folder.
  if (onWindows && statSync(path).isDirectory()) return;
  const file = openSync(path, onWindows ? "r+" : "r");
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}
