// Unsaved text is stored by folder, and a thread can change its folder: a draft gets a worktree, or a worktree is removed.
import { folderName, type StageOwner, toast, type Workbench } from "tau/kit/view";
import { buffersOf } from "./buffers.ts";
import { files } from "./protocol.ts";
import type { FileName } from "./stored-edits.ts";

/**
 * The unsaved text in other folders that belongs on this stage: what was typed in one of its tabs before the thread
 * moved, and, in a project's own checkout, what was typed in a worktree that is gone.
 */
async function findOrphanedEdits(workbench: Workbench, { thread, cwd }: StageOwner): Promise<FileName[]> {
  const elsewhere = buffersOf(workbench)
    .stored.list()
    .filter((file) => file.cwd !== cwd);
  if (elsewhere.length === 0) return [];
  const paths = [cwd, ...elsewhere.map((file) => file.cwd)];
  const [here, ...others] = await workbench.peer.ask(files, "folders", { paths });
  if (!here || here.isGone) return [];
  const { tabs } = workbench.stages.of(thread).actor.getSnapshot().context;
  return elsewhere.filter((file, at) => {
    const { isGone, project } = others[at] ?? {};
    const hasTab =
      file.thread === thread && tabs.some(({ target }) => target.kind === "file" && target.path === file.path);
    return (hasTab && (isGone || project === here.project)) || (isGone && project === cwd);
  });
}

/** Brings that text to the stage's folder, until `signal` aborts. It never replaces other unsaved text, but waits for it. */
export async function moveUnsavedText(workbench: Workbench, owner: StageOwner, signal: AbortSignal): Promise<void> {
  const buffers = buffersOf(workbench);
  const { thread, cwd } = owner;
  const waiting = new Set(await findOrphanedEdits(workbench, owner));
  if (signal.aborted || waiting.size === 0) return;
  const bring = (): void => {
    for (const from of waiting) {
      const { path } = from;
      if (signal.aborted || buffers.isUnsaved({ cwd, path })) continue;
      waiting.delete(from);
      if (!buffers.stored.editOf(from)) continue;
      buffers.move(from, { cwd, path }, thread);
      const { actor } = workbench.stages.of(thread);
      if (!actor.getSnapshot().context.tabs.some(({ target }) => target.kind === "file" && target.path === path))
        actor.send({ type: "open", target: { kind: "file", path } });
      toast(`Your unsaved text of ${path} has moved from ${folderName(from.cwd)} to ${folderName(cwd)}.`);
    }
  };
  bring();
  for (const from of waiting)
    toast(
      `${from.path} also has unsaved text from ${folderName(from.cwd)}. It opens once you save or discard this one.`,
    );
  const stop = buffers.stored.unsaved.subscribe(() => queueMicrotask(bring));
  signal.addEventListener("abort", stop);
}
