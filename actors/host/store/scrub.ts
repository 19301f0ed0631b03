// Removes deleted text from wherever SQLite and Tau have kept copies of it. Runs in the store's worker process.
import { renameSync, rmSync } from "node:fs";
import { flushToDisk } from "../../system/flush.ts";
import { compactionIsDue } from "./compact.ts";
import { Database, removeDatabase } from "./database.ts";
import type { Value } from "./repair/cells.ts";
import { setAsideStores } from "./repair/repair.ts";
import { salvage } from "./repair/salvage.ts";
import { savedLayout } from "./repair/schema.ts";

export function scrubStore(store: string): void {
  using database = new Database(store);
  compactionIsDue(database).write(true);
  database.emptyWal();
}

/** A damaged file cannot be edited. It is replaced with all that can be read of it, except for these threads' rows. */
export function scrubSetAsideStores(store: string, threads: readonly string[]): void {
  const isTheirs = (value: Value): boolean => typeof value === "string" && threads.some((id) => value.includes(id));
  const isErasedId = (value: Value): boolean => typeof value === "string" && threads.includes(value);
  const keeps = (table: string, values: readonly Value[]): boolean =>
    // Nothing says which thread a receipt is about. Another thread's transcript may well mention one of these.
    table !== "receipts" && !values.some(/^(threads|prompts|transcript)/.test(table) ? isErasedId : isTheirs);
  for (const path of setAsideStores(store)) {
    const building = `${path}.part`;
    removeDatabase(building);
    const database = new Database(building);
    try {
      database.exec("PRAGMA journal_mode = MEMORY");
      database.transaction(() => {
        const tables = salvage(path, database, { layout: savedLayout(store), keeps });
        for (const table of tables) table.takeUncertain();
      });
    } finally {
      database.close();
    }
    flushToDisk(building);
    for (const part of ["-wal", "-shm"]) rmSync(path + part, { force: true });
    renameSync(building, path);
  }
}
