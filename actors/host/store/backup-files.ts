import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";

const BACKUP_NAME = /^store-(.{13})-(\d\d)-(\d\d)-(\d{3})Z\.sqlite$/;

export function timeInName(time: number): string {
  return new Date(time).toISOString().replaceAll(/[:.]/g, "-");
}

export function backupFolder(store: string): string {
  return join(dirname(store), "backups");
}

export function backupPath(store: string, time: number): string {
  return join(backupFolder(store), `store-${timeInName(time)}.sqlite`);
}

export function removeUnfinishedBackups(store: string): void {
  const folder = backupFolder(store);
  for (const name of existsSync(folder) ? readdirSync(folder) : [])
    if (name.includes(".part")) rmSync(join(folder, name));
}

/** Newest first. */
export function backupsOf(store: string): { path: string; at: number }[] {
  const folder = backupFolder(store);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => BACKUP_NAME.test(name))
    .map((name) => ({ path: join(folder, name), at: Date.parse(name.replace(BACKUP_NAME, "$1:$2:$3.$4Z")) }))
    .toSorted((a, b) => b.at - a.at);
}
