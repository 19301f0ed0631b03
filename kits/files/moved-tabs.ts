// Keeps this device's tabs and unsaved text with their files, as those are renamed or deleted.
import { threads } from "tau/kit";
import type { Workbench } from "tau/kit/view";
import { buffersOf } from "./buffers.ts";

export const isAtOrIn = (path: string, entry: string): boolean => path === entry || path.startsWith(`${entry}/`);

/** A stage with tabs in the folder that changes. `folder` is given if that is one of its thread's added folders. */
interface Owner {
  readonly id: string;
  readonly folder?: string;
}

/** The threads and drafts that may have a tab for that file of `cwd`, or for a file in that folder. */
export async function ownersOfTabs(
  { stages, drafts, peer, route, navigation }: Workbench,
  cwd: string,
  entry: string,
): Promise<Owner[]> {
  const [shown, shownCwd] = [route.current.id, navigation.projectOnScreen];
  const ids = stages.ownersOf((target) => target.kind === "file" && isAtOrIn(target.path, entry));
  const rows = ids.length > 0 ? await peer.ask(threads, "rows", { ids }) : [];
  const cwdOf = (id: string): string | undefined =>
    id === shown ? shownCwd : (rows.find((row) => row.id === id)?.cwd ?? drafts.of(id).fresh?.cwd);
  return [...new Set([shown, ...ids])].map((id) => (cwdOf(id) === cwd ? { id } : { id, folder: cwd }));
}

/** The paths at or in `entry` that have unsaved text. */
export function unsavedAt(workbench: Workbench, cwd: string, entry: string): string[] {
  return buffersOf(workbench)
    .stored.list()
    .flatMap((file) => (file.cwd === cwd && isAtOrIn(file.path, entry) ? file.path : []));
}

export function followRename(
  workbench: Workbench,
  owners: readonly Owner[],
  { cwd, from, to }: Record<"cwd" | "from" | "to", string>,
): void {
  const buffers = buffersOf(workbench);
  const renamed = (path: string): string => to + path.slice(from.length);
  const tabsOf = (owner: Owner): { id: string; path: string }[] =>
    workbench.stages
      .of(owner.id)
      .actor.getSnapshot()
      .context.tabs.flatMap(({ id, target }) =>
        target.kind === "file" && target.folder === owner.folder && isAtOrIn(target.path, from)
          ? { id, path: target.path }
          : [],
      );
  const paths = new Set([...unsavedAt(workbench, cwd, from), ...owners.flatMap(tabsOf).map(({ path }) => path)]);
  for (const path of paths) buffers.rename({ cwd, path }, { cwd, path: renamed(path) });
  for (const owner of owners)
    for (const { id, path } of tabsOf(owner))
      workbench.stages.of(owner.id).actor.send({ type: "file-moved", id, path: renamed(path) });
}

/** A tab with unsaved text stays, and offers to save its file again. */
export function followDelete(workbench: Workbench, owners: readonly Owner[], cwd: string, entry: string): void {
  const buffers = buffersOf(workbench);
  for (const owner of owners)
    workbench.stages.drop(
      (target) =>
        target.kind === "file" &&
        target.folder === owner.folder &&
        isAtOrIn(target.path, entry) &&
        !buffers.isUnsaved({ cwd, path: target.path }),
      owner.id,
    );
}
