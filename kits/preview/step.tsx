import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Transcript } from "tau/kit";
import { Button, Spinner } from "tau/kit/view";
import { Images } from "tau/kit/widgets";
import "./step.css";

interface StepProps {
  call: Extract<Transcript.Item, { kind: "tool" }>;
  icon: LucideIcon;
  /** The words for a call that has failed, is running and is done. */
  verbs: readonly [string, string, string];
  subject: string;
  /** A button that opens the panel. */
  show?: { label: string; run: () => void };
}

/** A tool call in the transcript, with its pictures. */
export default function Step({ call, icon: Icon, verbs: [tried, doing, did], subject, show }: StepProps): ReactNode {
  const { status } = call;
  return (
    <div className="preview-step">
      <div className="preview-step-line hstack">
        {status === "running" ? <Spinner /> : <Icon />}
        <span className="cut">{`${status === "running" ? doing : status === "done" ? did : tried} ${subject}`}</span>
        {show && status === "done" && (
          <Button look="ghost" needs="write" onClick={show.run}>
            {show.label}
          </Button>
        )}
      </div>
      {status === "failed" && <p className="preview-step-failure">{call.text}</p>}
      <Images images={call.images} />
    </div>
  );
}
