import { CirclePause, Hourglass } from "lucide-react";
import { type ReactNode, useState } from "react";
import { threadAt, type ThreadInfo } from "../../machines/protocol/thread.ts";
import { formatMoment } from "../format.ts";
import { useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Callout, CodeSpans } from "../primitives/feedback.tsx";
import { Region } from "../primitives/region.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { limitActions } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { useTranscript } from "./thread-context.ts";

/** Shows how an unfinished turn ended, and how to continue. `said` is a reason that the transcript already gives. */
export function TurnEnd({ info, said }: { info: ThreadInfo; said?: string }): ReactNode {
  const { id, outcome, resumable, resumeAtReset } = info;
  const { peer, drafts, composers } = useWorkbench();
  const hasChoices = useStore(drafts, () =>
    (["model", "thinking", "mode"] as const).some((choice) => (drafts.of(id)[choice] ?? info[choice]) !== info[choice]),
  );
  const { readOnly } = useTranscript();
  const [showsRaw, setShowsRaw] = useState(false);
  const reason = outcome?.reason && !said?.includes(outcome.reason) && (
    <>
      <p>
        <CodeSpans text={outcome.reason} />
      </p>
      {outcome.raw && (
        <Button look="ghost" aria-expanded={showsRaw} onClick={() => setShowsRaw(!showsRaw)}>
          Show the provider's response
        </Button>
      )}
      {showsRaw && (
        <pre className="output raw" tabIndex={0}>
          {outcome.raw}
        </pre>
      )}
    </>
  );
  const resumeButton = (label: string): ReactNode =>
    !readOnly && (
      <Button needs="write" onClick={() => attempt(() => composers.resume(id))}>
        {resumable ? label : "Dismiss"}
      </Button>
    );

  if (outcome?.kind === "failed")
    return (
      <Callout level="error" title="The turn failed" actions={resumeButton("Try again")}>
        {reason}
      </Callout>
    );
  if (outcome?.kind === "interrupted")
    return (
      <Callout level="warning" icon={CirclePause} title="This turn was interrupted" actions={resumeButton("Resume")}>
        {reason}
      </Callout>
    );
  if (outcome?.kind !== "limited") return null;
  const reset = outcome.resetsAt === undefined ? undefined : formatMoment(outcome.resetsAt);
  const schedule = (): unknown => peer.ask(threadAt(id), "resume-at-reset", { enabled: !resumeAtReset });
  const actions = !readOnly && (
    <>
      {reset && (
        <Button needs="write" onClick={() => attempt(schedule)}>
          {resumeAtReset ? "Do not resume" : "Resume at reset"}
        </Button>
      )}
      {resumeButton("Resume now")}
      <Region slot={limitActions} props={{ info }} />
    </>
  );
  return (
    <Callout
      level="warning"
      icon={Hourglass}
      title={reset ? `Usage limit reached until ${reset}` : "Usage limit reached"}
      actions={actions}
    >
      {reason}
      {resumeAtReset && <p>The thread will resume automatically when the limit resets.</p>}
      {reset && hasChoices && (
        <p>
          “Resume now” uses the settings that you chose below. “Resume at reset” keeps the thread's current settings.
        </p>
      )}
    </Callout>
  );
}
