import { type ReactNode, type SyntheticEvent, useState } from "react";
import { threadAt, type ThreadRow } from "../../machines/protocol/thread.ts";
import { Button } from "../primitives/button.tsx";
import { Dialog, useCloseOverlay } from "../primitives/dialog.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";

export default function RenameDialog({ thread }: { thread: ThreadRow }): ReactNode {
  const { peer } = useWorkbench();
  const close = useCloseOverlay();
  const [title, setTitle] = useState(thread.title);
  const rename = (event: SyntheticEvent): void => {
    event.preventDefault();
    close();
    attempt(() => peer.ask(threadAt(thread.id), "rename", { title }));
  };
  return (
    <Dialog title="Rename the thread">
      <form onSubmit={rename}>
        <input
          className="field"
          aria-label="Title"
          maxLength={500}
          value={title}
          onFocus={({ target }) => target.select()}
          onChange={({ target }) => setTitle(target.value)}
        />
        <div className="dialog-actions">
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" look="primary" disabled={title.trim() === ""}>
            Rename
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
