import { type ReactNode, type RefObject, useState } from "react";
import { Button, useWorkbench } from "tau/kit/view";
import { Field } from "tau/kit/widgets";
import { PageCard } from "./page-card.tsx";
import { previewOf, type Status } from "./protocol.ts";

interface PageDialogProps extends NonNullable<Status["dialog"]> {
  thread: string;
  keysRef: RefObject<HTMLTextAreaElement | null>;
}

/** The page's `alert`, `confirm` or `prompt`. */
export function PageDialog({ thread, keysRef, kind, message, given }: PageDialogProps): ReactNode {
  const { attempt, peer } = useWorkbench();
  const [text, setText] = useState(given);
  const answer = (accept: boolean): void => attempt(() => peer.ask(previewOf(thread), "answer", { accept, text }));
  return (
    <PageCard label="The page asks" keysRef={keysRef} submit={() => answer(true)} cancel={() => answer(false)}>
      <strong>The page says</strong>
      <p role="alert">{message}</p>
      {kind === "prompt" && <Field aria-label="Your answer" value={text} onChange={setText} />}
      <div>
        {kind !== "alert" && <Button onClick={() => answer(false)}>Cancel</Button>}
        <Button look="primary" type="submit">
          OK
        </Button>
      </div>
    </PageCard>
  );
}
