// The one guard against writing over something of which Git has no copy, such as an ignored file.
import { lstatSync, readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { TreeChange } from "./output.ts";

/** On a disk that ignores case, two such paths name one file. */
function areOneFile(root: string, one: string, other: string): boolean {
  if (one.toLowerCase() !== other.toLowerCase()) return false;
  const [a, b] = [one, other].map((path) => lstatSync(join(root, path), { bigint: true, throwIfNoEntry: false }));
  return a !== undefined && a.ino === b?.ino;
}

/** Tau would take the new name for a file that is there already, and then delete that file under its old name. */
export function refuseSameFileTwice(root: string, paths: readonly string[]): void {
  for (const [one, other] of Map.groupBy(new Set(paths), (path) => path.toLowerCase()).values())
    if (one && other && areOneFile(root, one, other))
      throw new Refusal(
        "invalid",
        `Nothing was changed, because ${one} and ${other} are the same file on this disk. Rename it with \`git mv\` first.`,
      );
}

/** Finds what blocks a new file: something at its path, inside a folder there, or a file in place of a parent. */
export function obstacleTo(root: string, path: string, removed: ReadonlySet<string>): string | undefined {
  for (const { index } of `${path}/`.matchAll(/\//g)) {
    const part = path.slice(0, index);
    const stats = lstatSync(join(root, part), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats && !removed.has(part) ? part : undefined;
  }
  return readdirSync(join(root, path), { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
    .find((inside) => !removed.has(inside));
}

type Change = Pick<TreeChange, "path"> & { readonly before?: unknown; readonly after?: unknown };

export const removedBy = (changes: readonly Change[]): Set<string> =>
  new Set(changes.filter(({ after }) => !after).map(({ path }) => path));

/** Refuses changes that would create a file where something else is. */
export function refuseObstacles(root: string, changes: readonly Change[]): void {
  const removed = removedBy(changes);
  for (const { path, before, after } of changes) {
    const obstacle = after && !before ? obstacleTo(root, path, removed) : undefined;
    if (obstacle === undefined || removed.values().some((old) => areOneFile(root, old, obstacle))) continue;
    const which = obstacle === path ? `${path} would be overwritten` : `${obstacle} is in the way of ${path}`;
    throw new Refusal("invalid", `Nothing was changed, because ${which} in ${root}. Move it first.`);
  }
}
