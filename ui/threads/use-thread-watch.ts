import { useMemo } from "react";
import type { ThreadWatch } from "../../machines/client/link/thread-views.ts";
import { startOf } from "../../machines/client/outbox/outbox.ts";
import { useOutgoing, useStore, useWatched } from "../hooks.ts";
import { useWorkbench } from "../workbench.ts";

/** Watches a thread. It returns `undefined` for a draft, and while a new thread's first prompt is on its way. */
export function useThreadWatch(id: string): ThreadWatch | undefined {
  const { drafts, views } = useWorkbench();
  const isDraft = useStore(drafts, () => drafts.of(id).fresh !== undefined);
  const pendingStart = startOf(useOutgoing(), id);
  const exists = !isDraft && !pendingStart;
  return useMemo(() => (exists ? views.of(id) : undefined), [views, id, exists]);
}

export function useProjectOf(id: string): string | undefined {
  const { drafts } = useWorkbench();
  const own = useWatched(useThreadWatch(id), ({ info }) => info.cwd);
  const drafted = useStore(drafts, () => drafts.of(id).fresh?.cwd);
  const sent = startOf(useOutgoing(), id)?.cwd;
  return own ?? drafted ?? sent;
}

/** The added folder that the Git controls, Review and Files show for a thread, or `undefined` for its own folder. */
export function useAddedFolder(thread: string): string | undefined {
  const chosen = useStore(useWorkbench().navigation.chosenFolders, (all) => all.get(thread));
  const added = useWatched(useThreadWatch(thread), ({ info }) => info.addedFolders);
  return added?.find((folder) => folder === chosen);
}
