import { Copy, Download, FolderPlus, GitBranch, PanelRight, Pencil, Trash2, Wrench } from "lucide-react";
import { readWholeThread } from "../../machines/client/link/watching.ts";
import { threadAt, type ThreadRow } from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { titleOrUntitled } from "../format.ts";
import { deferred } from "../primitives/deferred.tsx";
import { toast } from "../primitives/toasts.tsx";
import type { ThreadAction } from "../slots.ts";
import type { Workbench } from "../workbench.ts";
import { picking } from "./projects.ts";

const RenameDialog = deferred(() => import("./rename-dialog.tsx"));
const TreeDialog = deferred(() => import("./tree-dialog.tsx"));

async function exportThread({ peer, platform }: Workbench, { id, title }: ThreadRow): Promise<void> {
  const name =
    titleOrUntitled(title)
      .replaceAll(/[^\p{L}\p{N}]+/gu, " ")
      .trim()
      .slice(0, 80) || "Thread";
  const { markdownOf } = await import("../../machines/client/transcript/markdown-export.ts");
  platform.download(`${name}.md`, new Blob([markdownOf(await readWholeThread(peer, id))], { type: "text/markdown" }));
}

async function repair({ peer }: Workbench, { id }: ThreadRow): Promise<void> {
  await peer.ask(threadAt(id), "repair", {});
  toast("The agent was stopped and its unfinished tool calls were closed. You can send prompts again.");
}

type Undo = () => Promise<void>;

async function trash(workbench: Workbench, { id, cwd, project = cwd }: ThreadRow): Promise<Undo> {
  const { peer, route } = workbench;
  await peer.ask(threadAt(id), "trash", {});
  const wasOnScreen = route.current.id === id;
  if (wasOnScreen && workbench.form.current === "phone") workbench.navigation.showList();
  else if (wasOnScreen) workbench.navigation.openDraft(project);
  const undo = async (): Promise<void> => {
    const shown = route.current.id;
    await peer.ask(threads, "restore", { id });
    if (wasOnScreen && route.current.id === shown) workbench.navigation.openThread(id);
  };
  return undo;
}

/** Stops at the first thread that cannot be moved. Those before it can still be brought back together. */
async function trashAll(workbench: Workbench, rows: readonly ThreadRow[]): Promise<void> {
  const undos: Undo[] = [];
  try {
    for (const row of rows) undos.push(await trash(workbench, row));
  } finally {
    const text =
      undos.length === 1 ? "The thread was moved to the trash." : `${undos.length} threads are in the trash.`;
    if (undos.length > 0)
      toast(text, { action: { label: "Undo", run: () => Promise.all(undos.map((undo) => undo())) } });
  }
}

export const CORE_THREAD_ACTIONS: readonly ThreadAction[] = [
  {
    id: "stage",
    needs: "read",
    title: "Open to the side",
    icon: PanelRight,
    available: ({ route, form }, { id }) => route.current.id !== id && form.current !== "phone",
    run: ({ stage }, { id }) => stage.openTab({ kind: "thread", thread: id }),
  },
  {
    id: "rename",
    title: "Rename…",
    icon: Pencil,
    run: ({ overlay }, thread) => overlay.set(<RenameDialog thread={thread} />),
  },
  {
    id: "addFolder",
    title: "Add a folder…",
    icon: FolderPlus,
    run: async (workbench, thread) => (await picking()).addFolder(workbench, thread),
  },
  {
    id: "duplicate",
    title: "Duplicate",
    icon: Copy,
    run: async (workbench, { id }) => (await import("./branching.ts")).forkThread(workbench, id),
  },
  {
    id: "tree",
    needs: "read",
    title: "Show the conversation tree…",
    icon: GitBranch,
    run: ({ overlay }, { id }) => overlay.set(<TreeDialog thread={id} />),
  },
  { id: "export", needs: "read", title: "Export as Markdown", icon: Download, run: exportThread },
  { id: "repair", title: "Repair a stuck thread", icon: Wrench, run: repair },
  {
    id: "trash",
    title: "Move to the trash",
    icon: Trash2,
    danger: true,
    run: (workbench, thread) => trashAll(workbench, [thread]),
    runOnSeveral: trashAll,
  },
];
