import { type ReactNode, type SyntheticEvent, useState } from "react";
import { messageOf } from "tau/kit";
import { Button, useWorkbench } from "tau/kit/view";
import { Dialog } from "tau/kit/widgets";

interface PathDialogProps {
  title: string;
  verb: string;
  path: string;
  /** If it fails, the dialog stays and says why. */
  submit: (path: string) => Promise<void>;
}

/** Asks for a path in the project, with the name before its extension selected. */
export function PathDialog({ title, verb, path, submit }: PathDialogProps): ReactNode {
  const { overlay, toast } = useWorkbench();
  const [typed, setTyped] = useState(path);
  const [state, setState] = useState<{ busy?: boolean; problem?: string }>({});
  const isReady = /[^/\s]\s*$/.test(typed);
  const onSubmit = (event: SyntheticEvent): void => {
    event.preventDefault();
    if (!isReady || state.busy) return;
    const shown = overlay.current;
    setState({ busy: true });
    submit(typed.trim()).then(
      () => overlay.current === shown && overlay.close(),
      (error: unknown) =>
        overlay.current === shown
          ? setState({ problem: messageOf(error) })
          : toast(messageOf(error), { level: "error" }),
    );
  };
  const selectName = (field: HTMLInputElement): void => {
    const [start, dot] = [typed.lastIndexOf("/") + 1, typed.lastIndexOf(".")];
    field.setSelectionRange(start, dot > start ? dot : typed.length);
  };
  return (
    <Dialog title={title}>
      <form onSubmit={onSubmit}>
        <label className="labelled">
          Path in the project
          <input
            className="field"
            autoCapitalize="none"
            autoComplete="off"
            spellCheck={false}
            aria-invalid={state.problem !== undefined}
            value={typed}
            onFocus={({ target }) => selectName(target)}
            onChange={({ target }) => setTyped(target.value)}
          />
        </label>
        {state.problem !== undefined && (
          <p className="file-path-problem" role="alert">
            {state.problem}
          </p>
        )}
        <div className="dialog-actions">
          <Button onClick={overlay.close}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!isReady} aria-busy={state.busy}>
            {verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
