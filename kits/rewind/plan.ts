// Works out what taking changes back would do to the files as they are now. It writes nothing to the project.
import { TreeChange } from "tau/kit/git";
import type { Checkout } from "./checkout.ts";
import type { Change, GitFile, Objects } from "./objects.ts";
import type { PreviewedFile } from "./protocol.ts";

/** `before` is the file as it is now, and `after` what it would become. */
export interface Step extends Change {
  readonly effect: PreviewedFile["effect"];
}

const CONFLICT = Symbol("conflict");

/** A three-way merge whose base is the change's result, and whose other side is its start. */
async function takenBack(
  objects: Objects,
  now: GitFile | undefined,
  { before, after }: Change,
): Promise<GitFile | undefined | typeof CONFLICT> {
  if (TreeChange.isSameFile(now, after) || TreeChange.isSameFile(now, before)) return before;
  if (!now || !before || !after || [now, before, after].some(({ mode }) => mode === TreeChange.FILE_MODES.link))
    return CONFLICT;
  const mode = now.mode === after.mode ? before.mode : now.mode;
  if (now.oid === after.oid || now.oid === before.oid) return { mode, oid: before.oid };
  const oid = before.oid === after.oid ? now.oid : await objects.merge(now.oid, after.oid, before.oid);
  return oid === undefined ? CONFLICT : { mode, oid };
}

/** Takes the changes, newest first, back from a fresh snapshot. Call it within the checkout's `alone`. */
export async function planFor(checkout: Checkout, changes: readonly Change[]): Promise<Step[]> {
  if (changes.length === 0) return [];
  const { objects, project } = checkout;
  const { tree, apart } = await checkout.snapshot();
  const unrecorded = new Set(apart.map(([path]) => path));
  const current = await objects.filesOf(tree);
  const steps: Step[] = [];
  for (const [path, own] of Map.groupBy(changes, (change) => change.path)) {
    const before = current.get(path);
    let after: Awaited<ReturnType<typeof takenBack>> = unrecorded.has(path) ? CONFLICT : before;
    for (const change of own) if (after !== CONFLICT) after = await takenBack(objects, after, change);
    if (after === CONFLICT) steps.push({ path, effect: "conflict" });
    else if (TreeChange.isSameFile(before, after)) steps.push({ path, effect: "none" });
    else {
      const isWhole = TreeChange.isSameFile(after, own.at(-1)?.before);
      steps.push({
        path,
        before,
        after,
        effect: after ? (before ? (isWhole ? "revert" : "merge") : "restore") : "remove",
      });
    }
  }
  const going = new Set(steps.filter(({ effect }) => effect === "remove").map(({ path }) => path));
  for (const [place, { path, effect }] of steps.entries())
    if (effect === "restore" && project.obstacleTo(path, going) !== undefined)
      steps[place] = { path, effect: "conflict" };
  return steps.toSorted((a, b) => (a.path < b.path ? -1 : 1));
}
