import { Database } from "../../actors/host/store/database.ts";
import { migrate } from "../../actors/host/store/migrations.ts";
import { type NewThread, ThreadTable } from "../../actors/host/store/thread-table.ts";
import { ManualClock } from "./manual-clock.ts";

/** The real store, in memory. */
export function memoryStore() {
  const database = new Database(":memory:");
  migrate(database);
  const table = new ThreadTable(database);
  return {
    database,
    table,
    clock: new ManualClock(),
    addThread: (id: string, fields: Partial<NewThread> = {}) =>
      table.add({ id, runtime: "pi", journal: id, cwd: "/project", title: id, updatedAt: 1, ...fields }),
    /** Makes SQLite refuse every write, or accept writes again. */
    setFull: (full: boolean) => database.exec(`PRAGMA query_only = ${full}`),
  };
}
