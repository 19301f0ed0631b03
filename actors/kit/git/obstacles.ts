// The one guard against writing over something of which Git has no copy, such as an ignored file.
import { lstatSync, readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { TreeChange } from "./output.ts";

/** What is to stay and lies where a new file would go: at its path, inside a folder there, or as a file above it. */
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
    if (obstacle === undefined) continue;
    const which = obstacle === path ? `${path} would be overwritten` : `${obstacle} is in the way of ${path}`;
    throw new Refusal("invalid", `Nothing was changed, because ${which} in ${root}. Move it first.`);
  }
}
