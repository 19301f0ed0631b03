// What the tree's menus and keys do: ask, change the files, and bring the tabs along.
import { FilePlus, FolderPlus, Pencil, Trash2 } from "lucide-react";
import { reviseWork, type Workbench } from "tau/kit/view";
import { Dialog } from "tau/kit/widgets";
import type { MenuEntry } from "../common/api.ts";
import { recovery } from "../recovery/protocol.ts";
import { followDelete, followRename, ownersOfTabs, unsavedAt } from "./moved-tabs.ts";
import { PathDialog } from "./path-dialog.tsx";
import { files } from "./protocol.ts";

const KEPT = "is kept for 30 days under Settings → Workspace → Recovery.";

export interface Tree {
  readonly workbench: Workbench;
  readonly cwd: string;
  /** Opens the folders above a path, and puts the cursor on it. */
  readonly reveal: (path: string) => void;
}

interface Chosen {
  readonly path: string;
  readonly isFolder: boolean;
}

/** The new entry goes into the chosen folder, or beside the chosen file. */
function askToCreate({ workbench, cwd, reveal }: Tree, isFolder: boolean, near?: Chosen): void {
  const { overlay, peer, stage } = workbench;
  const folder = near?.isFolder ? `${near.path}/` : (near?.path.replace(/[^/]*$/, "") ?? "");
  const submit = async (typed: string): Promise<void> => {
    const path = await peer.ask(files, "create", { cwd, path: typed, isFolder });
    reveal(path);
    reviseWork();
    if (!isFolder) workbench.attempt(() => stage.openFile({ cwd, path }, { preview: false }));
  };
  overlay.set(<PathDialog title={isFolder ? "New folder" : "New file"} verb="Create" path={folder} submit={submit} />);
}

async function rename(tree: Tree, path: string, wanted: string, overwrite = false): Promise<void> {
  const { workbench, cwd, reveal } = tree;
  const { peer, overlay } = workbench;
  if (wanted === path) return;
  // Tabs name a file by its real path, which differs from the tree's inside a linked folder.
  const realPathOf = (given: string): Promise<string> => peer.ask(files, "entry-path", { cwd, path: given });
  const [from, to] = await workbench.asOneCommand(() => Promise.all([realPathOf(path), realPathOf(wanted)]));
  if (from === to) return;
  const [unsaved] = unsavedAt(workbench, cwd, to);
  if (unsaved !== undefined) throw new Error(`${unsaved} has unsaved changes. Save or discard it first.`);
  const owners = await workbench.asOneCommand(() => ownersOfTabs(workbench, cwd, from));
  if (!(await peer.ask(files, "rename", { cwd, path: from, to, overwrite })))
    return overlay.set(
      <Dialog title={`Overwrite ${to}?`} verb="Overwrite" confirm={() => rename(tree, path, wanted, true)}>
        That file already exists. A copy of it {KEPT}
      </Dialog>,
    );
  followRename(workbench, owners, { cwd, from, to });
  reveal(to);
  reviseWork();
}

export function askToRename(tree: Tree, { path }: Chosen): void {
  tree.workbench.overlay.set(
    <PathDialog title="Rename or move" verb="Rename" path={path} submit={(to) => rename(tree, path, to)} />,
  );
}

async function remove({ workbench, cwd, reveal }: Tree, given: string): Promise<void> {
  const { peer } = workbench;
  const path = await workbench.asOneCommand(() => peer.ask(files, "entry-path", { cwd, path: given }));
  const owners = await workbench.asOneCommand(() => ownersOfTabs(workbench, cwd, path));
  const copy = await peer.ask(files, "delete", { cwd, path });
  followDelete(workbench, owners, cwd, path);
  reviseWork();
  const undo = async (): Promise<void> => {
    if (copy === undefined) await peer.ask(files, "create", { cwd, path, isFolder: true });
    else if ((await peer.ask(recovery, "restore", { id: copy })).files === 0)
      throw new Error(
        `${path} exists again, so it was left as it is. You can restore the deleted one under Settings → Workspace → Recovery.`,
      );
    reveal(path);
    reviseWork();
  };
  workbench.toast(`Deleted ${path}`, { action: { label: "Undo", run: undo } });
}

export function askToDelete(tree: Tree, { path, isFolder }: Chosen): void {
  const { workbench, cwd } = tree;
  const notes = unsavedAt(workbench, cwd, path).length > 0 ? ["Your unsaved changes stay in the open tab."] : [];
  workbench.overlay.set(
    <Dialog title={`Delete ${path}?`} verb="Delete" notes={notes} confirm={() => remove(tree, path)}>
      A copy of {isFolder ? "everything in it" : "it"} {KEPT}
    </Dialog>,
  );
}

export function entriesToCreate(tree: Tree, near?: Chosen): MenuEntry[] {
  return [
    { label: "New file…", icon: FilePlus, run: () => askToCreate(tree, false, near) },
    { label: "New folder…", icon: FolderPlus, run: () => askToCreate(tree, true, near) },
  ];
}

export function entriesFor(tree: Tree, chosen: Chosen | undefined): MenuEntry[] {
  if (!chosen) return entriesToCreate(tree);
  return [
    ...entriesToCreate(tree, chosen),
    "separator",
    {
      label: "Rename or move…",
      icon: Pencil,
      hint: matchMedia("(pointer: coarse)").matches ? undefined : "F2",
      run: () => askToRename(tree, chosen),
    },
    { label: "Delete…", icon: Trash2, danger: true, run: () => askToDelete(tree, chosen) },
  ];
}
