import { MessageSquareOff, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { threads } from "../../machines/protocol/threads.ts";
import { withoutThreadId } from "../format.ts";
import { useLoaded } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Empty } from "../primitives/feedback.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";

/** In place of the transcript of a thread that the host refuses to show. */
export function MissingThread({ id, refusal }: { id: string; refusal: string }): ReactNode {
  const { peer, commands } = useWorkbench();
  const { value: trashed } = useLoaded(threads, "trashed", {});
  const isTrashed = trashed?.some((thread) => thread.id === id);
  const restore = (): Promise<unknown> => peer.ask(threads, "restore", { id });
  return (
    <Empty
      icon={isTrashed ? Trash2 : MessageSquareOff}
      title={isTrashed ? "This thread is in the trash" : "This thread cannot be shown"}
    >
      {!isTrashed && <p>{withoutThreadId(refusal, id)}</p>}
      {isTrashed && (
        <Button needs="write" look="primary" onClick={() => attempt(restore)}>
          Restore
        </Button>
      )}
      <Button needs="write" onClick={() => commands.run("thread.new")}>
        Start a new thread
      </Button>
    </Empty>
  );
}
