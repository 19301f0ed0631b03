import { useEffect } from "react";
import { format, useWorkbench, type Workbench } from "tau/kit/view";
import type { StageOwner } from "../common/api.ts";
import { buffersOf } from "./buffers.ts";
import { files } from "./protocol.ts";
import type { FileName } from "./stored-edits.ts";

// Unsaved text is stored by folder, and a thread can change its folder: a draft gets a worktree, or a worktree is removed.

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
      file.thread === thread &&
      tabs.some(({ target }) => target.kind === "file" && !target.folder && target.path === file.path);
    return (hasTab && (isGone || project === here.project)) || (isGone && project === cwd);
  });
}

/** Brings that text to the stage's folder, until `signal` aborts. It never replaces other unsaved text, but waits for it. */
async function moveUnsavedText(workbench: Workbench, owner: StageOwner, signal: AbortSignal): Promise<void> {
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
      if (
        !actor
          .getSnapshot()
          .context.tabs.some(({ target }) => target.kind === "file" && !target.folder && target.path === path)
      )
        actor.send({ type: "open", target: { kind: "file", path } });
      workbench.toast(
        `Your unsaved version of ${path} has moved from ${format.folderName(from.cwd)} to ${format.folderName(cwd)}.`,
      );
    }
  };
  bring();
  for (const from of waiting)
    workbench.toast(
      `${from.path} also has an unsaved version from ${format.folderName(from.cwd)}. It opens once you save or discard this one.`,
    );
  const stop = buffers.stored.unsaved.subscribe(() => queueMicrotask(bring));
  signal.addEventListener("abort", stop);
}

/** Tells the stage which of its files have unsaved text, even ones not opened since a reload. It draws nothing. */
export default function UnsavedTabs({ thread, cwd }: StageOwner): null {
  const workbench = useWorkbench();
  useEffect(() => {
    const buffers = buffersOf(workbench);
    const stage = workbench.stages.of(thread);
    let before = stage.actor.getSnapshot().context;
    const follow = (): void => {
      const [{ tabs, closing }, now] = [before, stage.actor.getSnapshot().context];
      before = now;
      for (const { id, target } of tabs) {
        if (target.kind !== "file" || now.tabs.some((tab) => tab.id === id)) continue;
        // A tab can also go unasked, as when a draft moves to another project.
        if (closing.includes(id)) buffers.discard({ cwd: target.folder ?? cwd, path: target.path });
        buffers.close({ cwd: target.folder ?? cwd, path: target.path });
      }
      for (const { id, target } of now.tabs) {
        if (target.kind !== "file") continue;
        const unsaved = buffers.isUnsaved({ cwd: target.folder ?? cwd, path: target.path });
        if (unsaved !== now.dirty.includes(id)) stage.handleOf(id).setDirty(unsaved);
      }
    };
    const following = stage.actor.subscribe(follow);
    const stop = buffers.stored.unsaved.subscribe(follow);
    follow();
    const leaving = new AbortController();
    workbench.attempt(() => moveUnsavedText(workbench, { thread, cwd }, leaving.signal));
    return () => {
      leaving.abort();
      following.unsubscribe();
      stop();
    };
  }, [workbench, thread, cwd]);
  return null;
}
