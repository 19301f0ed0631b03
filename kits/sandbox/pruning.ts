// Removes the temporary folders and package caches that no sandbox has used for a long time.
import { existsSync, mkdirSync, readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { Folder } from "tau/kit/host";

export const DAY_MS = 86_400_000;
const KEPT_DAYS = { threads: 7, caches: 30 };

/** Makes the folder if it is missing. Its modification time is when it was last used. */
export function markUsed(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  utimesSync(folder, new Date(), new Date());
}

/** `inUse` gives the folders of the sandboxes that are running. A thread's attachments stay until it is deleted. */
export async function prune(state: string, inUse: () => readonly string[]): Promise<void> {
  for (const [kind, days] of Object.entries(KEPT_DAYS)) {
    const parent = join(state, "sandboxes", kind);
    for (const name of existsSync(parent) ? readdirSync(parent) : []) {
      const folder = join(parent, name, kind === "threads" ? "tmp" : "");
      const usedAt = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
      if (usedAt < Date.now() - days * DAY_MS && !inUse().includes(folder)) await Folder.remove(folder);
    }
  }
}
