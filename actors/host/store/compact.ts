import * as z from "zod/mini";
import { Database } from "./database.ts";
import { Memo } from "./memos.ts";
import { saveLayout } from "./repair/schema.ts";

/** How long a write waits for a compaction, which locks the store. It is also the deadline of the store's worker. */
export const STORE_TASK_DEADLINE_MS = 3_600_000;

export function compactionIsDue(database: Database): Memo<boolean> {
  return new Memo(database, "compaction-due", z.boolean());
}

/**
 * Rewrites the store from its rows. SQLite overwrites a deleted row, but not the copies that it left behind when it
 * moved that row, nor anything that Tau 0.1.0 deleted.
 */
export function compact(store: string): void {
  using database = new Database(store);
  try {
    database.exec("VACUUM");
    saveLayout(store, database);
  } finally {
    // After a failure too, or the log would keep all the space that it has taken.
    database.emptyWal();
  }
  // This comes last, so that a compaction that was cut short is repeated.
  compactionIsDue(database).write(false);
}
