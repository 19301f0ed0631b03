import type { ReactNode } from "react";
import { useWorkbench } from "tau/kit/view";
import { Dialog } from "tau/kit/widgets";
import { Paths } from "./dialog-parts.tsx";
import type { Update } from "./protocol.ts";
import { describeUpdate, promptToResolve } from "./words.ts";

/** Shows why an update could not be made. `thread` works in the checkout at `cwd`. */
export default function UpdateDialog({
  update,
  thread,
  cwd,
}: {
  update: Update;
  thread: string;
  cwd: string;
}): ReactNode {
  const { overlay, composers } = useWorkbench();
  const askAgent = (): void => {
    overlay.close();
    composers.sendPrompt(thread, { text: promptToResolve(update, composers.of(thread).cwd === cwd ? undefined : cwd) });
  };
  return (
    <Dialog title={`Update from ${update.source}`}>
      <p>
        {describeUpdate(update)} Nothing has been changed.
        {update.outcome === "uncommitted" && " Commit them and update again, or ask the agent to resolve it."}
      </p>
      <Paths label={update.outcome === "conflicts" ? "Conflicts" : "Uncommitted files"} paths={update.files} />
      <Dialog.Actions verb="Ask the agent to resolve" onClick={askAgent} />
    </Dialog>
  );
}
