import { type ComponentType, type ReactNode, useEffect, useRef } from "react";
import { Button, useWorkbench } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";
import { AccessStep } from "./access-step.tsx";
import { AgentStep, ModelStep } from "./agent-steps.tsx";
import { progress } from "./progress.ts";
import { ProjectStep } from "./project-step.tsx";
import { PromptStep } from "./prompt-step.tsx";

interface Step {
  readonly title: string;
  readonly View: ComponentType<{ composer: ComposerState }>;
}

const LAST: Step = { title: "Send your first prompt", View: PromptStep };
const STEPS: readonly Step[] = [
  { title: "Choose an agent", View: AgentStep },
  { title: "Connect a model", View: ModelStep },
  { title: "Choose a project", View: ProjectStep },
  { title: "Set an access level", View: AccessStep },
  LAST,
];

interface StepsProps {
  composer: ComposerState;
  /** Counted from 1. */
  step: number;
  goTo: (step: number) => void;
  skip: () => void;
}

export default function Steps({ composer, step, goTo, skip }: StepsProps): ReactNode {
  const { composers } = useWorkbench();
  const current = STEPS[step - 1] ?? LAST;
  const heading = useRef<HTMLHeadingElement>(null);
  // The button that was pressed may be gone. The focus is never taken from the composer.
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  }, [step]);
  const finish = (): void => {
    progress.current.finish();
    composers.focus();
  };
  return (
    <>
      <div className="onboarding-head hstack" aria-live="polite">
        <h2 ref={heading} tabIndex={-1}>
          {current.title}
        </h2>
        <span className="caption">
          Step {STEPS.indexOf(current) + 1} of {STEPS.length}
        </span>
      </div>
      <div key={step} className="onboarding-step">
        <current.View composer={composer} />
      </div>
      <div className="onboarding-actions hstack">
        <Button look="ghost" onClick={skip}>
          Finish later
        </Button>
        <Button onClick={() => goTo(STEPS.indexOf(current))}>Back</Button>
        <Button look="primary" onClick={current === LAST ? finish : () => goTo(step + 1)}>
          {current === LAST ? "Done" : "Continue"}
        </Button>
      </div>
    </>
  );
}
