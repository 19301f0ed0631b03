import { Pencil } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { Draft } from "../../machines/client/drafts.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { useWatched } from "../hooks.ts";
import { requireLink } from "../link.ts";
import { Button } from "../primitives/button.tsx";
import { Callout } from "../primitives/feedback.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useThreadWatch } from "../threads/use-thread-watch.ts";
import { useWorkbench } from "../workbench.ts";
import { lastMessageOf } from "./editing.ts";
import { focusComposer } from "./field.ts";

/** Says that "Edit from here" has hidden the later turns, and brings them back. */
export default function EditingNote({
  id,
  editing,
}: {
  id: string;
  editing: NonNullable<Draft["editing"]>;
}): ReactNode {
  const workbench = useWorkbench();
  const { peer, drafts } = workbench;
  const { position, text, attachments, after } = editing;
  const last = useWatched(useThreadWatch(id), lastMessageOf);
  const hasMovedOn = last !== undefined && after !== undefined && last !== after;
  useEffect(() => {
    if (hasMovedOn) drafts.change(id, { editing: undefined });
  }, [hasMovedOn, drafts, id]);
  const cancel = async (): Promise<void> => {
    requireLink(workbench, "the later turns cannot be brought back yet");
    await peer.ask(threadAt(id), "go-forward", { position });
    drafts.change(id, { text, attachments, editing: undefined });
    focusComposer();
  };
  return (
    <Callout
      level="info"
      icon={Pencil}
      title="Editing an earlier prompt"
      actions={<Button onClick={() => attempt(cancel)}>Cancel the edit</Button>}
    >
      <p>Sending it starts a new branch. The later turns stay in the thread's tree.</p>
    </Callout>
  );
}
