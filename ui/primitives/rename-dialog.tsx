import { type ReactNode, type SyntheticEvent, useState } from "react";
import { useWorkbench } from "../workbench.ts";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";
import { attempt } from "./toasts.tsx";

interface RenameDialogProps {
  title: string;
  label?: string;
  name: string;
  maxLength: number;
  rename: (name: string) => Promise<unknown>;
}

/** Asks for a new name. It closes at once, and comes back with what was typed if that is refused. */
export function RenameDialog(props: RenameDialogProps): ReactNode {
  const { title, label = "Name", name, maxLength, rename } = props;
  const { overlay } = useWorkbench();
  const { close } = useWorkbench().overlay;
  const [typed, setTyped] = useState(name);
  const refused = (error: unknown): never => {
    if (!overlay.current) overlay.set(<RenameDialog {...props} name={typed} />);
    throw error;
  };
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    close();
    attempt(() => rename(typed).catch(refused));
  };
  return (
    <Dialog title={title}>
      <form onSubmit={submit}>
        <input
          className="field"
          aria-label={label}
          maxLength={maxLength}
          value={typed}
          onFocus={({ target }) => target.select()}
          onChange={({ target }) => setTyped(target.value)}
        />
        <div className="dialog-actions">
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" look="primary" disabled={typed.trim() === ""}>
            Rename
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
