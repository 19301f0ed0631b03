import { Eye } from "lucide-react";
import type { ReactNode } from "react";
import { Callout } from "../primitives/feedback.tsx";
import { Region } from "../primitives/region.tsx";
import { aboveComposer, belowComposer } from "../slots.ts";
import QuestionCard from "./question-card.tsx";
import type { ComposerState } from "./state.ts";

/** Shown in place of the composer on a device that may not send prompts. */
export default function ReadOnlyNote({ composer, lock }: { composer: ComposerState; lock: string }): ReactNode {
  const { question } = composer;
  return (
    <div className="composer-dock column">
      <Region slot={aboveComposer} props={{ composer }} />
      {question && (
        <fieldset className="composer" disabled aria-label="Waiting for an answer from another device">
          <QuestionCard key={question.id} composer={composer} question={question} />
        </fieldset>
      )}
      <Callout level="info" icon={Eye} title={lock}>
        <p>
          This device cannot {question ? "answer" : "send prompts"}. You can change that on the computer that runs Tau,
          under Settings → Connections.
        </p>
      </Callout>
      <Region slot={belowComposer} props={{ composer }} />
    </div>
  );
}
