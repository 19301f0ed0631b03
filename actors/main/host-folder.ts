// The host's lock on its state folder.
import { chmodSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { takeLock } from "../host/lock.ts";
import { digest } from "../host/store/devices.ts";
import { type TrashFolder, TRASH_RETENTION_MS } from "../host/trash.ts";
import type { PiLocations } from "../pi/locations.ts";
import { keepTemporaryFoldersIn, sweepLeftovers } from "../system/leftovers.ts";
import { bootId } from "../system/process-birth.ts";
import { keepGroupRecordsIn } from "../system/process-groups.ts";
import { killTagged, startReaper } from "../system/process-tags.ts";
import type { HostFile, StatePaths } from "../system/state-folder.ts";

/** The first page and the first prompt get the processor before the sweep does. */
const SWEEP_DELAY_MS = 2000;
const SWEEP_INTERVAL_MS = 3_600_000;

/** Makes this process the folder's only host, and returns the tag of all that it starts. `undefined` if another is. */
export function claimFolder(paths: StatePaths, reaper: string): string | undefined {
  mkdirSync(paths.folder, { recursive: true, mode: 0o700 });
  chmodSync(paths.folder, 0o700);
  if (!takeLock(paths.lock)) return undefined;
  rmSync(paths.hostFile, { force: true });
  keepTemporaryFoldersIn(paths.temporary);

  // Before any journal is repaired, no process of an earlier host may be left to write to it.
  const folderTag = `${digest(realpathSync.native(paths.folder)).slice(0, 16)}/`;
  const tag = `${folderTag}${process.pid}-${Date.now()}/`;
  keepGroupRecordsIn(join(paths.folder, "process-groups"), bootId(), folderTag);
  killTagged(folderTag);
  startReaper(reaper, tag);
  return tag;
}

export function startSweeping(
  paths: StatePaths,
  pi: PiLocations,
  logError: (message: string, error: unknown) => void,
): void {
  const sweep = (): void => {
    setTimeout(sweep, SWEEP_INTERVAL_MS);
    void sweepLeftovers({
      paths,
      sessionRoots: [pi.sessionsDir, pi.customSessionDir ?? []].flat(),
      startedAt: performance.timeOrigin,
      now: Date.now(),
      failed: (path, error) => logError(`Temporary files at ${path} could not be removed`, error),
    });
    const failed = (error: unknown): void => logError("An old saved copy could not be removed", error);
    import("../kit/git/saved-copies.ts")
      .then(({ SavedCopies }) => new SavedCopies(() => paths.folder).prune(failed))
      .catch(failed);
  };
  setTimeout(sweep, SWEEP_DELAY_MS);
}

export function leaveFolder(paths: StatePaths, tag: string): void {
  killTagged(tag);
  rmSync(paths.hostFile, { force: true });
}

export function writeHostFile(paths: StatePaths, hostFile: HostFile): void {
  writeFileAtomic.sync(paths.hostFile, JSON.stringify(hostFile), { mode: 0o600, fsync: false });
}

export function trashFolderIn({ trash }: StatePaths): TrashFolder {
  const pathOf = (id: string): string => join(trash, `${id}.jsonl`);
  const retentionMs = Number(process.env.TAU_THREAD_TRASH_RETENTION_MS) || TRASH_RETENTION_MS;
  return { retentionMs, pathOf, empty: (id) => rm(pathOf(id), { force: true }) };
}
