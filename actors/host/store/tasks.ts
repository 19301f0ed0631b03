// What the store's worker process does. It takes one task, and prints the damage that it has found, if any.
import { rmSync, statfsSync, statSync } from "node:fs";
import { backupsOf, removeUnfinishedBackups } from "./backup-files.ts";
import { checkStore, writeBackup } from "./backup.ts";
import { compact } from "./compact.ts";
import { scrubSetAsideStores, scrubStore } from "./scrub.ts";

export interface StoreTask {
  readonly store: string;
  readonly now: number;
  /** Each begins with a check, except for a compaction, which has to be over before the next turn if it can. */
  readonly kind: "check" | "back-up" | "scrub" | "compact";
  /** For a scrub: the threads that were deleted for good, and must not stay in any copy. */
  readonly deleted?: readonly string[];
}

const NO_ROOM = "There is too little free space on the disk.";

/** A backup or a compaction must not be what fills the disk. */
function hasRoom(store: string, copies = 3): boolean {
  const { bavail, bsize } = statfsSync(store);
  return bavail * bsize > copies * statSync(store).size;
}

export function runStoreTask({ store, now, kind, deleted = [] }: StoreTask): string | undefined {
  if (kind === "compact") {
    // SQLite writes a temporary copy, and then all of that into the log.
    if (!hasRoom(store, 2)) throw new Error(NO_ROOM);
    compact(store);
    return undefined;
  }
  removeUnfinishedBackups(store);
  // A damaged store must never replace the backups that its repair needs.
  const damage = checkStore(store);
  if (damage !== undefined || kind === "check") return damage;
  if (kind === "back-up") {
    if (!hasRoom(store)) throw new Error(NO_ROOM);
    writeBackup(store, now);
    return undefined;
  }
  const outdated = backupsOf(store);
  try {
    if (outdated.length > 0 && hasRoom(store)) writeBackup(store, now);
  } finally {
    for (const { path } of outdated) rmSync(path, { force: true });
  }
  scrubSetAsideStores(store, deleted);
  scrubStore(store);
  return undefined;
}
