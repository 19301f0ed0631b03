import { useEffect } from "react";
import { attempt, type StageOwner, useWorkbench } from "tau/kit/view";
import { buffersOf } from "./buffers.ts";
import { moveUnsavedText } from "./move-unsaved-text.ts";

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
        if (closing.includes(id)) buffers.discard({ cwd, path: target.path });
        buffers.close({ cwd, path: target.path });
      }
      for (const { id, target } of now.tabs) {
        if (target.kind !== "file") continue;
        const unsaved = buffers.isUnsaved({ cwd, path: target.path });
        if (unsaved !== now.dirty.includes(id)) stage.handleOf(id).setDirty(unsaved);
      }
    };
    const following = stage.actor.subscribe(follow);
    const stop = buffers.stored.unsaved.subscribe(follow);
    follow();
    const leaving = new AbortController();
    attempt(() => moveUnsavedText(workbench, { thread, cwd }, leaving.signal));
    return () => {
      leaving.abort();
      following.unsubscribe();
      stop();
    };
  }, [workbench, thread, cwd]);
  return null;
}
