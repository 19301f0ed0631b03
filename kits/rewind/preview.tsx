import type { ReactNode } from "react";
import { counted, Refusal } from "tau/kit";
import { Skeleton, useLoaded, useWorkbench } from "tau/kit/view";
import { Dialog, Failure } from "tau/kit/widgets";
import { Choices } from "./choices.tsx";
import { rewinding, type RewindPreview } from "./protocol.ts";
import { undo } from "./undo.tsx";

const WORDS = {
  list: "Files to revert",
  verb: "Revert",
  cannot: "cannot be reverted",
  failed: "The thread was not rewound",
  submit: "Rewind",
};

function Rewinding({ thread, preview }: { thread: string; preview: RewindPreview }): ReactNode {
  const workbench = useWorkbench();
  const { close } = workbench.overlay;
  const { entry, stamp, title, turns, files, notes } = preview;
  const rewind = async (choice: { include: string[]; keep: string[] }): Promise<void> => {
    const { peer, drafts } = workbench;
    const [ran, done] = await workbench.asOneCommand(
      async () =>
        [
          // Only Pi's journal has the settings and images of each prompt.
          await workbench.composers.readPrompt(thread, entry).catch(Refusal.ignore("invalid")),
          await peer.ask(rewinding, "rewind", { thread, entry, stamp, ...choice }),
        ] as const,
    );
    close();
    const { model, thinking, mode } = drafts.of(thread);
    const wasBlank = drafts.of(thread).text.trim() === "";
    if (done.text) drafts.restore(thread, { text: done.text, attachments: ran?.attachments });
    // The chips of its images change the text, and an undo removes only a draft that is nothing but this prompt.
    const returned = wasBlank ? drafts.of(thread).text : done.text;
    if (done.text && ran) workbench.attempt(ran.restoreChoices);
    workbench.composers.focus();
    const action = { label: "Undo", run: () => undo(workbench, thread, returned, { model, thinking, mode }) };
    workbench.toast(
      `Rewound ${counted(turns, "turn")}${done.files > 0 ? ` and ${counted(done.files, "file")}` : ""}.`,
      {
        action,
      },
    );
  };
  return (
    <>
      <p>
        The conversation goes back by {counted(turns, "turn")}, to before “{title}”.{" "}
        {files.length === 0 && "There are no files to revert."}
      </p>
      <Choices files={files} notes={notes} words={WORDS} submit={rewind} />
    </>
  );
}

/** Without `entry`, for the last turn. */
export default function Preview({ thread, entry }: { thread: string; entry?: string }): ReactNode {
  const { value, error } = useLoaded(rewinding, "preview", { thread, entry });
  return (
    <Dialog title="Rewind">
      {value ? (
        <Rewinding thread={thread} preview={value} />
      ) : error ? (
        <Failure title="The thread cannot be rewound now" text={error} />
      ) : (
        <Skeleton label="Comparing the files" />
      )}
    </Dialog>
  );
}
