// Replaces a damaged store. The new one is built beside it, and one rename commits the repair.
import { copyFileSync, existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { flushToDisk } from "../../../system/flush.ts";
import { backupsOf, timeInName } from "../backup-files.ts";
import { Database, isDamage, removeDatabase } from "../database.ts";
import { migrate } from "../migrations.ts";
import { reconcile, type SessionFolders } from "./reconcile.ts";
import { type Repair, repairsIn } from "./report.ts";
import { salvage } from "./salvage.ts";
import { savedLayout } from "./schema.ts";
import type { TableSalvage } from "./table-salvage.ts";
import { rulesOf } from "./tables.ts";

/** Where a damaged store goes: its own path, then this, then the time. */
const DAMAGED = ".damaged-";
/** A finished replacement, with the same time. */
const REPAIRED = ".repaired-";

function besideStore(store: string, suffix: string): string[] {
  const names = readdirSync(dirname(store)).filter((name) => name.startsWith(basename(store) + suffix));
  return names.filter((name) => name.endsWith("Z")).map((name) => join(dirname(store), name));
}

export function setAsideStores(store: string): string[] {
  return besideStore(store, DAMAGED);
}

/** While this file is there, the next start repairs the store whatever its own check finds. */
export function repairRequest(store: string): string {
  return `${store}.needs-repair`;
}

/** Newest backup first. Each is read through a copy, which can be migrated to the format of the damaged store. */
function fillGaps(
  store: string,
  version: number,
  tables: readonly TableSalvage[],
  migrations: readonly string[],
): void {
  const fillable = tables.filter(({ schema }) => rulesOf(schema.name).takesOldRows);
  for (const table of fillable) table.takeUncertain();
  const copy = `${store}.backup.part`;
  for (const { path } of backupsOf(store)) {
    const wanting = fillable.filter(({ lost }) => lost?.length !== 0);
    if (wanting.length === 0) break;
    removeDatabase(copy);
    copyFileSync(path, copy);
    const backup = new Database(copy);
    for (const table of wanting) {
      try {
        migrate(backup, migrations.slice(0, version));
        if (backup.version === version) table.fillFrom(backup);
      } catch (error) {
        // Its other tables, or an older backup, may still be sound.
        if (!isDamage(error)) throw error;
      }
    }
    backup.close();
    removeDatabase(copy);
  }
}

function gapsIn(tables: readonly TableSalvage[]): Pick<Repair, "gaps" | "incomplete"> {
  const gaps = tables
    .filter(({ isComplete, schema }) => !isComplete && !rulesOf(schema.name).isCache)
    .map(({ schema, old, lost }) => ({ table: schema.name, filled: old.length, lost: lost?.length }));
  const lostItems = tables.find(({ schema }) => schema.name === "transcript_items")?.lost ?? [];
  return { gaps, incomplete: [...new Set(lostItems.map(([thread]) => String(thread)))] };
}

/** Completes a repair that has been committed. Each step can be repeated after a crash. */
export function finishRepair(store: string): void {
  for (const repaired of besideStore(store, REPAIRED)) {
    const setAside = store + DAMAGED + repaired.slice((store + REPAIRED).length);
    rmSync(`${store}-shm`, { force: true });
    for (const part of ["-wal", ""]) if (existsSync(store + part)) renameSync(store + part, setAside + part);
    rmSync(repairRequest(store), { force: true });
    // The old log must be gone for good before the new store takes the name, or SQLite would apply it.
    flushToDisk(dirname(store));
    renameSync(repaired, store);
    flushToDisk(dirname(store));
  }
}

export function repairStore(store: string, folders: SessionFolders, now: number, migrations: readonly string[]): void {
  const building = `${store}.part`;
  removeDatabase(building);
  const database = new Database(building);
  try {
    database.exec("PRAGMA journal_mode = MEMORY; PRAGMA secure_delete = ON");
    database.transaction(() => {
      const tables = salvage(store, database, { layout: savedLayout(store), migrations });
      fillGaps(store, database.version, tables, migrations);
      migrate(database, migrations);
      const setAside = store + DAMAGED + timeInName(now);
      const done: Repair = { setAside, ...gapsIn(tables), ...reconcile(database, tables, folders, now) };
      const earlier = (repairsIn(database).read() ?? []).filter((before) => existsSync(before.setAside));
      repairsIn(database).write([...earlier, done]);
    });
  } finally {
    database.close();
  }
  flushToDisk(building);
  renameSync(building, store + REPAIRED + timeInName(now));
  flushToDisk(dirname(store));
  finishRepair(store);
}
