import { type ReactNode, type RefObject, useEffect, useRef, useState } from "react";
import { Button, useWorkbench } from "tau/kit/view";
import { Field, Form } from "tau/kit/widgets";
import { previewOf, type Status } from "./protocol.ts";

interface PageDialogProps extends NonNullable<Status["dialog"]> {
  thread: string;
  keysRef: RefObject<HTMLTextAreaElement | null>;
}

/** The page's `alert`, `confirm` or `prompt`. It stays inside the panel, so that no page can imitate Tau. */
export function PageDialog({ thread, keysRef, kind, message, given }: PageDialogProps): ReactNode {
  const { attempt, peer } = useWorkbench();
  const [text, setText] = useState(given);
  const form = useRef<HTMLFormElement>(null);
  const answer = (accept: boolean): void => attempt(() => peer.ask(previewOf(thread), "answer", { accept, text }));
  // It takes the focus only from the page, and gives it back.
  useEffect(() => {
    const keys = keysRef.current;
    if (!keys || document.activeElement !== keys) return undefined;
    form.current?.querySelector<HTMLElement>("input, button")?.focus();
    return () => {
      if (document.activeElement === document.body) keys.focus();
    };
  }, [keysRef]);
  return (
    <Form ref={form} className="preview-dialog" aria-label="The page asks" submit={() => answer(true)}>
      <strong>The page says</strong>
      <p role="alert">{message}</p>
      {kind === "prompt" && <Field aria-label="Your answer" value={text} onChange={setText} />}
      <div>
        {kind !== "alert" && <Button onClick={() => answer(false)}>Cancel</Button>}
        <Button look="primary" type="submit">
          OK
        </Button>
      </div>
    </Form>
  );
}
