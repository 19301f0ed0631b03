import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { threads, type TrashedThread } from "../../machines/protocol/threads.ts";
import { folderName, formatWhen, titleOrUntitled } from "../format.ts";
import { useLoaded } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Dialog } from "../primitives/dialog.tsx";
import { Callout, Empty, Skeleton } from "../primitives/feedback.tsx";
import { attempt, toast } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";

/** `purging` is a thread that the host may still be erasing. */
export default function TrashDialog({ purging }: { purging?: string }): ReactNode {
  const { peer, overlay, drafts } = useWorkbench();
  const { value: listed, error } = useLoaded(threads, "trashed", {});
  const [restored, setRestored] = useState<string[]>([]);
  const trashed = listed?.filter(({ id }) => id !== purging && !restored.includes(id));

  const restore = async (id: string): Promise<void> => {
    await peer.ask(threads, "restore", { id });
    setRestored((before) => [...before, id]);
  };
  const askToPurge = ({ id, title, stays }: TrashedThread): void => {
    const purge = async (): Promise<void> => {
      // The dialog is updated at once, since erasing takes seconds on a large store.
      overlay.set(<TrashDialog purging={id} />);
      await peer.ask(threads, "purge", { id });
      drafts.put(id, undefined);
      toast(`“${titleOrUntitled(title)}” was permanently deleted.`);
    };
    overlay.set(
      <Dialog title="Delete permanently?" verb="Delete" notes={stays} confirm={purge}>
        “{titleOrUntitled(title)}” will be deleted with its attachments, checkpoints and logs. This cannot be undone.
        Its forks and your project's files are kept.
      </Dialog>,
    );
  };

  return (
    <Dialog title="Trash">
      {error && <Callout level="error" title={error} />}
      {!trashed && !error && <Skeleton label="Loading the trash" />}
      {trashed?.length === 0 && (
        <Empty icon={Trash2} title="The trash is empty">
          Deleted threads are kept here for 30 days.
        </Empty>
      )}
      <ul className="dialog-list" hidden={!trashed?.length}>
        {trashed?.map((thread) => (
          <li key={thread.id}>
            <span className="option-lines">
              <span className="cut">{titleOrUntitled(thread.title)}</span>
              <span className="cut option-note caption">
                {folderName(thread.project)} · kept until {formatWhen(thread.purgeAt)}
              </span>
            </span>
            <Button needs="write" onClick={() => attempt(() => restore(thread.id))}>
              Restore
            </Button>
            <Button needs="write" icon={Trash2} label="Delete permanently" onClick={() => askToPurge(thread)} />
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
