import * as z from "zod/mini";
import type { Database } from "./database.ts";
import { Memo } from "./memos.ts";
import { saveLayout } from "./repair/schema.ts";

export function compactionIsDue(database: Database): Memo<boolean> {
  return new Memo(database, "compaction-due", z.boolean());
}

/**
 * Writes the store anew from its rows. SQLite overwrites a row that is deleted, but not every copy that it left
 * behind when it moved that row, and nothing that Tau 0.1.0 deleted.
 */
export function compact(store: string, database: Database): void {
  database.exec("VACUUM");
  saveLayout(store, database);
  if (compactionIsDue(database).read()) compactionIsDue(database).write(false);
  database.emptyWal();
}
