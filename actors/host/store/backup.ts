// Runs in a process of its own, since SQLite cannot be interrupted and a large store takes seconds.
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { jsonOf } from "../../../machines/json.ts";
import { flushToDisk } from "../../system/flush.ts";
import { backupFolder, backupPath, backupsOf } from "./backup-files.ts";
import { Database, isDamage, removeDatabase } from "./database.ts";
import { rulesOf } from "./repair/tables.ts";

const DAY_MS = 86_400_000;

/** The thorough check. Unlike the one at the start, it compares indexes with their tables and reads every value. */
function damageIn(database: Database): string | undefined {
  const result = database.get<{ integrity_check: string }>("PRAGMA integrity_check(1)")?.integrity_check;
  if (result !== "ok") return result;
  for (const { name } of database.all<{ name: string }>("SELECT name FROM sqlite_schema WHERE type = 'table'")) {
    for (const column of rulesOf(name).json ?? []) {
      // SQLite also refuses JSON that is nested very deeply, which is no damage.
      const sql = `SELECT "${column}" AS text FROM "${name}" WHERE NOT json_valid("${column}")`;
      for (const { text } of database.each<{ text: string }>(sql))
        if (jsonOf(text) === undefined) return `a value in ${name}.${column} cannot be read`;
    }
  }
  return undefined;
}

/** Says what is wrong with the store, if anything is. */
export function checkStore(store: string): string | undefined {
  using database = new Database(store, { readOnly: true });
  try {
    return damageIn(database);
  } catch (error) {
    if (isDamage(error)) return (error as Error).message;
    throw error;
  }
}

/** Keeps the newest backup, and one older one that is replaced once it is two days old. */
function rotate(store: string, now: number): void {
  const older = backupsOf(store).filter(({ at }) => at !== now);
  const kept = older.findLast(({ at }) => at < now && now - at < 2 * DAY_MS) ?? older.find(({ at }) => at < now);
  for (const { path } of older) if (path !== kept?.path) rmSync(path);
}

/** Copies the store as it is at one moment, without its free pages. The host can write meanwhile. */
export function writeBackup(store: string, now: number): void {
  const folder = backupFolder(store);
  mkdirSync(folder, { recursive: true });
  const path = backupPath(store, now);
  const database = new Database(store, { readOnly: true });
  try {
    database.run("VACUUM INTO ?", `${path}.part`);
    flushToDisk(`${path}.part`);
    renameSync(`${path}.part`, path);
    flushToDisk(folder);
  } finally {
    database.close();
    removeDatabase(`${path}.part`);
  }
  rotate(store, now);
}
