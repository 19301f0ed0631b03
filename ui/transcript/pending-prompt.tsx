import { ArrowUp, Pencil, RotateCw, Trash2 } from "lucide-react";
import { type ReactNode } from "react";
import { takeBack } from "../../machines/client/composer/take-back.ts";
import type { Pending } from "../../machines/client/outbox/pending.ts";
import { returnToComposer } from "../composer/sending.ts";
import { withoutThreadId } from "../format.ts";
import { Button } from "../primitives/button.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import { Cause, PromptText } from "./message-rows.tsx";

const LABELS: Record<Pending["state"], string> = {
  next: "",
  waiting: "Queued",
  held: "On hold",
  steering: "Will be sent after the current step",
  sending: "Sending",
  late: "Not delivered yet",
  offline: "Waiting for the connection",
  blocked: "Waiting for an earlier prompt that was not sent",
  refused: "Not sent",
  unconfirmed: "Delivery not confirmed",
  cancelling: "Cancelling. Waiting for confirmation",
};

export function labelOf({ state, refusal }: Pick<Pending, "state" | "refusal">, thread: string): string {
  return refusal ? `${LABELS[state]}: ${withoutThreadId(refusal, thread)}` : LABELS[state];
}

interface PendingPromptProps {
  thread: string;
  prompt: Pending;
  readOnly: boolean;
  /** Its settings, where they are not the composer's. */
  differs?: string;
  /** Sending it releases other held prompts. */
  releases?: boolean;
}

export function PendingPrompt({ thread, prompt, readOnly, differs, releases }: PendingPromptProps): ReactNode {
  const workbench = useWorkbench();
  const { id, state, content, refusal, continuation } = prompt;
  if (state === "next" && continuation) return null;
  const queued = state === "waiting" || state === "held";
  const open = !readOnly && !["next", "steering", "cancelling"].includes(state);
  return (
    <div className="row" data-kind="prompt">
      <div className="prompt" data-pending={state}>
        {content.cause && <Cause cause={content.cause} />}
        <div className="bubble">
          <PromptText id={id} text={content.text} />
        </div>
        <div className="message-actions">
          {differs && <span className="badge cut">{differs}</span>}
          <span className="pending-label">{labelOf(prompt, thread)}</span>
          {open && queued && (
            <Button
              needs="write"
              icon={ArrowUp}
              label="Send now"
              tooltip={releases ? "Send now. The other prompts on hold follow it." : undefined}
              onClick={() => attempt(() => workbench.composers.sendNow(thread, id))}
            />
          )}
          {open && refusal !== undefined && (
            <Button
              needs="write"
              icon={RotateCw}
              label="Send again"
              onClick={() => workbench.outbox.send({ type: "retry", id })}
            />
          )}
          {open && (
            <Button
              needs="write"
              icon={Pencil}
              label="Edit the prompt"
              onClick={() => attempt(() => returnToComposer(workbench, thread, id))}
            />
          )}
          {open && !queued && state !== "sending" && (
            <Button
              icon={Trash2}
              label="Discard the prompt"
              onClick={() => attempt(() => takeBack(workbench, { thread, id, edit: false }))}
            />
          )}
        </div>
      </div>
    </div>
  );
}
