import type { Workbench } from "tau/kit/view";
import { Dialog } from "tau/kit/widgets";
import { Choices } from "./choices.tsx";
import { rewinding } from "./protocol.ts";

const WORDS = {
  list: "Files to restore",
  verb: "Restore",
  cannot: "cannot be restored",
  failed: "The rewind was not undone",
  submit: "Undo the rewind",
};

/**
 * Acts at once, unless a file is in conflict and the user has to choose. `returned` is the prompt that the rewind put
 * into the composer. Unless it has been edited, it goes again, and the draft gets its `earlier` settings back.
 */
export async function undo(
  { toast, peer, drafts, overlay, asOneCommand }: Workbench,
  thread: string,
  returned?: string,
  earlier?: { model?: string; thinking?: string; mode?: string },
): Promise<void> {
  const run = async (keep: string[]): Promise<void> => {
    const { conversation } = await peer.ask(rewinding, "undo", { thread, keep });
    if (conversation && drafts.of(thread).text === returned) drafts.change(thread, { text: "", ...earlier });
    toast(
      conversation
        ? "The rewind was undone."
        : "The files were restored. The conversation has continued since the rewind, so it was not changed.",
    );
  };
  const { files } = await asOneCommand(() => peer.ask(rewinding, "preview-undo", { thread }));
  if (!files.some(({ effect }) => effect === "conflict")) return run([]);
  overlay.set(
    <Dialog title="Undo the rewind">
      <p>These files go back to how they were before the rewind.</p>
      <Choices files={files} words={WORDS} submit={({ keep }) => run(keep).then(() => overlay.set(undefined))} />
    </Dialog>,
  );
}
