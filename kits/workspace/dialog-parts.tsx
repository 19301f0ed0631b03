import { type ReactNode, useState } from "react";
import { messageOf } from "tau/kit";
import { toast, useWorkbench } from "tau/kit/view";
import { toastFailure } from "tau/kit/widgets";

const SHOWN_PATHS = 200;

export function Paths({ label, paths }: { label: string; paths: readonly string[] }): ReactNode {
  if (paths.length === 0) return null;
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls
    <ul className="workspace-scroll" aria-label={label} tabIndex={0}>
      {paths.slice(0, SHOWN_PATHS).map((path) => (
        <li key={path}>{path}</li>
      ))}
      {paths.length > SHOWN_PATHS && <li>and {(paths.length - SHOWN_PATHS).toLocaleString()} more</li>}
    </ul>
  );
}

interface Submission {
  readonly busy: boolean;
  readonly problem?: string;
  /** `work` gives the words for its success. */
  readonly submit: (work: () => Promise<string>) => void;
}

/** A failure shows in the dialog, or in a toast if that has been closed meanwhile. */
export function useSubmission(): Submission {
  const workbench = useWorkbench();
  const { overlay } = workbench;
  const [state, setState] = useState<Omit<Submission, "submit">>({ busy: false });
  const submit: Submission["submit"] = (work) => {
    if (state.busy) return;
    const dialog = overlay.current;
    setState({ busy: true });
    work().then(
      (words) => {
        if (overlay.current === dialog) overlay.set(undefined);
        toast(words);
      },
      (error: unknown) => {
        if (overlay.current === dialog) setState({ busy: false, problem: messageOf(error) });
        else toastFailure(workbench, "That did not work", messageOf(error));
      },
    );
  };
  return { ...state, submit };
}
