import { Pencil } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { Draft } from "../../machines/client/composer/drafts.ts";
import { useStore, useWatched } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Callout } from "../primitives/feedback.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { cancelEdit } from "../threads/branching.ts";
import { useThreadWatch } from "../threads/use-thread-watch.ts";
import { useWorkbench } from "../workbench.ts";
import { lastMessageOf } from "./editing.ts";

/** Says that "Edit from here" has hidden the later turns, and offers to restore them. */
export default function EditingNote({
  id,
  editing,
}: {
  id: string;
  editing: NonNullable<Draft["editing"]>;
}): ReactNode {
  const workbench = useWorkbench();
  const { drafts, outbox } = workbench;
  const { after } = editing;
  const watch = useThreadWatch(id);
  const last = useWatched(watch, lastMessageOf);
  const isUnsent = useStore(outbox, ({ prompts }) => prompts.some(({ thread }) => thread === id));
  const isWithHost = useWatched(watch, ({ queue }) => queue.some(({ state }) => state !== "held"));
  const isLinear = useWatched(watch, ({ info }) => info.capabilities.linear);
  const hasMovedOn = last !== undefined && last !== after;
  useEffect(() => {
    if (hasMovedOn) drafts.change(id, { editing: undefined });
  }, [hasMovedOn, drafts, id]);
  // Once the edit is sent, there is nothing to cancel unless it returns to the composer.
  if (isUnsent || isWithHost) return null;
  const cancel = (): Promise<void> => cancelEdit(workbench, id, editing);
  return (
    <Callout
      level="info"
      icon={Pencil}
      title="Editing an earlier prompt"
      actions={<Button onClick={() => attempt(cancel)}>Cancel the edit</Button>}
    >
      <p>
        {isLinear
          ? "Later messages stay visible, but the model no longer sees them."
          : "Sending it starts a new branch of the conversation. Later messages stay in the conversation tree."}
      </p>
    </Callout>
  );
}
