import { DatabaseSync } from "node:sqlite";
import { sqliteCodeOf } from "./store/database.ts";

const SQLITE_BUSY = 5;
/** Held here so that the garbage collector never closes it. */
let held: DatabaseSync | undefined;

/** Takes a lock that the system frees when this process ends, however it ends. Returns false if another has it. */
export function takeLock(path: string): boolean {
  held = new DatabaseSync(path);
  try {
    held.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return true;
  } catch (error) {
    held.close();
    if (sqliteCodeOf(error) === SQLITE_BUSY) return false;
    throw error;
  }
}
