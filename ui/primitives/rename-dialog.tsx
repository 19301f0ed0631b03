import { type ReactNode, useState } from "react";
import { useWorkbench } from "../workbench.ts";
import { Dialog } from "./dialog.tsx";
import { Field, Form } from "./form.tsx";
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
  const [typed, setTyped] = useState(name);
  const refused = (error: unknown): never => {
    if (!overlay.current) overlay.set(<RenameDialog {...props} name={typed} />);
    throw error;
  };
  const submit = (): void => {
    overlay.close();
    attempt(() => rename(typed).catch(refused));
  };
  return (
    <Dialog title={title}>
      <Form verb="Rename" ready={typed.trim() !== ""} submit={submit}>
        <Field
          aria-label={label}
          maxLength={maxLength}
          value={typed}
          onFocus={({ target }) => target.select()}
          onChange={setTyped}
        />
      </Form>
    </Dialog>
  );
}
