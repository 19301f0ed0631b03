// What other kits' views need to run a slow action on a repository, and to ask for the project's trust.
import { useState } from "react";
import { messageOf } from "tau/kit";
import { useWorkbench } from "tau/kit/view";

export { useAwaitsTrust } from "./hooks.ts";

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
        if (overlay.current === dialog) overlay.close();
        workbench.toast(words);
      },
      (error: unknown) => {
        if (overlay.current === dialog) setState({ busy: false, problem: messageOf(error) });
        else
          workbench.attempt(async () => (await import("./failure-toast.ts")).toastFailure(workbench, messageOf(error)));
      },
    );
  };
  return { ...state, submit };
}
