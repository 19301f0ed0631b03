import { existsSync, renameSync } from "node:fs";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { Database, isDamage } from "./database.ts";
import { migrate, MIGRATIONS } from "./migrations.ts";

/** Where a damaged store goes: its own path, then this, then the time. */
export const DAMAGED_SUFFIX = ".damaged-";

function isSound(path: string): boolean {
  // Read-only, so that a store that is refused stays as it is.
  const database = new Database(path, { readOnly: true });
  try {
    if (database.version > MIGRATIONS.length) {
      const formats = `format ${database.version}; this one reads up to ${MIGRATIONS.length}`;
      throw new Refusal(
        "failed",
        `${path} was written by a newer Tau (${formats}). Update Tau; the store is untouched.`,
      );
    }
    return database.get<{ quick_check: string }>("PRAGMA quick_check(1)")?.quick_check === "ok";
  } catch (error) {
    if (isDamage(error)) return false;
    throw error;
  } finally {
    database.close();
  }
}

/** Opens the store in today's format. A damaged one is set aside, and `setAside` says where. */
export function openStore(path: string, now: number): { database: Database; setAside?: string } {
  let setAside: string | undefined;
  if (existsSync(path) && !isSound(path)) {
    setAside = path + DAMAGED_SUFFIX + new Date(now).toISOString().replaceAll(/[:.]/g, "-");
    for (const part of ["-wal", "-shm", ""]) if (existsSync(path + part)) renameSync(path + part, setAside + part);
  }
  const database = new Database(path);
  // FULL: an acknowledged prompt also survives a power cut.
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  migrate(database);
  return { database, setAside };
}
