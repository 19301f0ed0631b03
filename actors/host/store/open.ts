import { existsSync, statSync } from "node:fs";
import { backupsOf } from "./backup-files.ts";
import { Database, isDamage } from "./database.ts";
import { migrate, MIGRATIONS } from "./migrations.ts";
import type { SessionFolders } from "./repair/reconcile.ts";
import { finishRepair, repairRequest, repairStore } from "./repair/repair.ts";
import { isFormat, newerFormat } from "./repair/salvage.ts";
import { readWal } from "./repair/wal.ts";

function isSound(path: string): boolean {
  // SQLite would take a missing or emptied file for a new store, and delete its log.
  if (!statSync(path, { throwIfNoEntry: false })?.size)
    return backupsOf(path).length === 0 && !statSync(`${path}-wal`, { throwIfNoEntry: false })?.size;
  if (existsSync(repairRequest(path)) || readWal(`${path}-wal`).isDamaged) return false;
  // Read-only, so that a store that is refused stays as it is.
  using database = new Database(path, { readOnly: true });
  try {
    const { version } = database;
    if (isFormat(version) && version > MIGRATIONS.length) throw newerFormat(path, version);
    if (!isFormat(version) && (version !== 0 || database.get("SELECT 1 FROM sqlite_schema"))) return false;
    return database.get<{ quick_check: string }>("PRAGMA quick_check(1)")?.quick_check === "ok";
  } catch (error) {
    if (isDamage(error)) return false;
    throw error;
  }
}

/** Call it before the store is opened. It also finishes a repair that a crash has cut short. */
export function repairIfDamaged(path: string, folders: SessionFolders, now: number): void {
  finishRepair(path);
  if (!isSound(path)) repairStore(path, folders, now, MIGRATIONS);
}

/** Opens the store in today's format. */
export function openStore(path: string): Database {
  const database = new Database(path);
  // FULL: an acknowledged prompt also survives a power cut. What is deleted is overwritten, so free pages hold no text.
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
  migrate(database);
  return database;
}
