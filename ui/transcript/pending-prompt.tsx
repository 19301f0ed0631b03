import { ArrowUp, RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Pending } from "../../machines/client/pending.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { takeBack } from "../composer/sending.ts";
import { IconButton } from "../primitives/button.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import { PromptText } from "./message-rows.tsx";
import { useTranscript } from "./thread-context.ts";

const LABELS: Record<Pending["state"], string> = {
  next: "",
  waiting: "Queued",
  held: "Held until you send it",
  steering: "Joins the turn at its next step",
  sending: "Sending",
  offline: "Sent when the host is back",
  refused: "Not sent",
};

export function PendingPrompt({ thread, prompt }: { thread: string; prompt: Pending }): ReactNode {
  const workbench = useWorkbench();
  const { id, state, content, refusal, continuation } = prompt;
  const { readOnly } = useTranscript();
  if (state === "next" && continuation) return null;
  const queued = !readOnly && (state === "waiting" || state === "held");
  const refused = !readOnly && state === "refused";
  return (
    <div className="row" data-kind="prompt">
      <div className="prompt" data-pending={state}>
        <div className="bubble">
          <PromptText id={id} text={content.text} />
        </div>
        <div className="message-actions">
          <span className="pending-label">{refusal ? `${LABELS[state]}: ${refusal}` : LABELS[state]}</span>
          {queued && (
            <IconButton
              needs="write"
              icon={ArrowUp}
              label="Send now"
              onClick={() => attempt(() => workbench.peer.ask(threadAt(thread), "send-now", { prompt: id }))}
            />
          )}
          {refused && (
            <IconButton
              needs="write"
              icon={RotateCw}
              label="Send again"
              onClick={() => workbench.outbox.send({ type: "retry", id })}
            />
          )}
          {(queued || refused) && (
            <IconButton
              needs="write"
              icon={X}
              label="Return to the composer"
              onClick={() => attempt(() => takeBack(workbench, thread, id))}
            />
          )}
        </div>
      </div>
    </div>
  );
}
