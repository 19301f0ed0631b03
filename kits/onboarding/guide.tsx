// The introduction shows on a new host's first screen, so it asks no agent anything and imports no widgets.
import { type ReactNode, useEffect } from "react";
import { threads } from "tau/kit";
import { Button, deferred, useLoaded, useStore, useWorkbench } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";
import { progress } from "./progress.ts";

const Steps = deferred(() => import("./steps.tsx"));
const PreselectSandbox = deferred(async () => ({ default: (await import("./access-step.tsx")).PreselectSandbox }));

export default function Guide({ composer }: { composer: ComposerState }): ReactNode {
  const { drafts, composers, toast } = useWorkbench();
  const state = progress.current;
  const closed = useStore(state.closed);
  const step = useStore(state.step);
  const { value: isNewHost } = useLoaded(threads, "is-unused", {});
  const { id, catalog } = composer;
  useEffect(() => {
    if (closed === null && isNewHost === false) state.finish();
  }, [state, closed, isNewHost]);
  // Sending a prompt ends the guide, at any step.
  useEffect(
    () => () => {
      if (drafts.wasStarted(id)) state.finish();
    },
    [state, drafts, id],
  );
  if (closed === null && !isNewHost) return null;

  const goTo = (next: number): void => {
    state.closed.set(false);
    state.step.set(next);
  };
  const skip = (): void => {
    state.closed.set(true);
    composers.focus();
    toast("Enter /welcome to continue the set-up at any time.");
  };
  return (
    <section className="onboarding" aria-label="Welcome to Tau" data-started={step > 0 || undefined}>
      {/* Someone who ignores the guide and has a working model keeps the documented default. */}
      {isNewHost && (step > 0 || catalog?.models.length === 0) && <PreselectSandbox />}
      {step > 0 ? (
        <Steps composer={composer} step={step} goTo={goTo} skip={skip} />
      ) : (
        <>
          <h3>Welcome to Tau</h3>
          <p>
            Tau runs coding agents side by side, and tells you when one needs you. It comes with Pi, an open-source
            agent that works with most models. It can also run your own Claude Code, Codex or Gemini CLI.
          </p>
          <div className="onboarding-actions hstack">
            <Button look="ghost" onClick={skip}>
              Skip
            </Button>
            <Button look="primary" onClick={() => goTo(1)}>
              Get started
            </Button>
          </div>
        </>
      )}
    </section>
  );
}
