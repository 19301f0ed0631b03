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
          The provider's reply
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
      title={reset ? `Limited until ${reset}` : "Limited by the provider"}
      actions={actions}
    >
      {reason}
      {resumeAtReset && <p>The thread will go on by itself then.</p>}
      {reset && hasChoices && (
        <p>Resume now uses what you have chosen below. At the reset, the thread keeps its own settings.</p>
      )}
    </Callout>
  );
}
