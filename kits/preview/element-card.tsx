import { type ReactNode, useCallback } from "react";
import { attach, Button, useStore, useWorkbench, type Workbench } from "tau/kit/view";
import { addContext } from "tau/kit/widgets";
import type { PickedElement } from "./protocol.ts";

function describe({ selector, box, view, html }: PickedElement): string {
  const [x, y, width, height] = [box.x, box.y, box.width, box.height].map(Math.round);
  return `Selector: ${selector}\nBox: ${width} × ${height} at ${x}, ${y} in a view of ${view.width} × ${view.height}\nHTML: ${html}`;
}

/** Through the composer, which keeps everything if the prompt cannot be sent. */
async function addToPrompt(
  workbench: Workbench,
  thread: string,
  picked: PickedElement,
  comment: string,
): Promise<void> {
  const { composers, drafts } = workbench;
  // A new thread's title is the start of its prompt. There, `!` would make it a shell command, and `/` another command.
  const isCommentFirst = drafts.of(thread).text.trim() === "" && !/^\s*[!/]/.test(comment);
  await addContext(workbench, thread, {
    kind: "page-element",
    label: "Element",
    source: picked.url,
    text: describe(picked),
  });
  if (composers.of(thread).model?.images !== false)
    await attach(workbench, thread, [new File([picked.png], "element.png", { type: "image/png" })]);
  const parts = [drafts.of(thread).text.trim(), comment.trim()];
  if (comment.trim()) drafts.change(thread, { text: (isCommentFirst ? parts.toReversed() : parts).join(" ") });
}

interface ElementCardProps {
  thread: string;
  picked: PickedElement;
  comment: string;
  setComment: (comment: string) => void;
  side: "top" | "bottom";
  end: () => void;
}

/** Takes a comment on the picked element, and gives both to the agent. */
export function ElementCard({ thread, picked, comment, setComment, side, end }: ElementCardProps): ReactNode {
  const workbench = useWorkbench();
  const { attempt, composers, drafts } = workbench;
  // Sending would also send a half-written prompt, or answer an open question.
  const canSend = useStore(drafts, () => drafts.of(thread).text.trim() === "") && !composers.of(thread).question;
  const finish = (sends: boolean): void => {
    end();
    attempt(async () => {
      await addToPrompt(workbench, thread, picked, comment);
      // The agent may have asked a question while the card was open.
      if (sends && !composers.of(thread).question) await composers.sendDraft(composers.of(thread), false);
      // On a phone the panel covers the composer.
      else if (workbench.form.current === "phone") workbench.toast("Added to the prompt");
    });
  };
  const show = useCallback(
    (image: HTMLImageElement) => {
      const address = (image.src = URL.createObjectURL(new Blob([picked.png], { type: "image/png" })));
      return () => URL.revokeObjectURL(address);
    },
    [picked],
  );
  const focus = useCallback((field: HTMLTextAreaElement | null) => field?.focus(), []);
  const isEmpty = comment.trim() === "";
  return (
    <div className="preview-dialog preview-element" role="group" aria-label="The picked element" data-side={side}>
      <img ref={show} alt="Screenshot of the element" />
      <code className="cut" data-tooltip={picked.selector}>
        {picked.selector}
      </code>
      <textarea
        ref={focus}
        className="field"
        aria-label="Comment on the element"
        placeholder="What should the agent change here?"
        rows={2}
        value={comment}
        onChange={({ target }) => setComment(target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          finish(canSend && !isEmpty);
        }}
      />
      <div>
        <Button look="ghost" onClick={end}>
          Cancel
        </Button>
        <Button look={canSend ? undefined : "primary"} onClick={() => finish(false)}>
          Add to the prompt
        </Button>
        {canSend && (
          <Button look="primary" aria-label="Send the comment" disabled={isEmpty} onClick={() => finish(true)}>
            Send
          </Button>
        )}
      </div>
    </div>
  );
}
