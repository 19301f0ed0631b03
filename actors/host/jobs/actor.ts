import { type Actor, createActor, fromCallback, fromPromise } from "xstate";
import { type JobInput, jobMachine, type JobOutcome, type JobPosition } from "../../../machines/host/job.ts";
import type { Clock } from "../../../machines/protocol/clock.ts";

export interface JobEffects {
  /** Returns the function that gives the locks, or the place in line, back. */
  locks(granted: () => void): () => void;
  plan(): Promise<void>;
  runStep(step: number): Promise<void>;
  undoStep(step: number): Promise<void>;
  savePosition(position: JobPosition): Promise<void>;
  report(outcome: JobOutcome): Promise<void>;
  forget(outcome: JobOutcome): Promise<void>;
  answer(succeeded: boolean): void;
}

export function createJobActor(effects: JobEffects, input: JobInput, clock: Clock): Actor<typeof jobMachine> {
  const machine = jobMachine.provide({
    actors: {
      locks: fromCallback(({ sendBack }) => effects.locks(() => sendBack({ type: "locks.granted" }))),
      plan: fromPromise(() => effects.plan()),
      runStep: fromPromise(({ input: step }) => effects.runStep(step)),
      undoStep: fromPromise(({ input: step }) => effects.undoStep(step)),
      savePosition: fromPromise(({ input: position }) => effects.savePosition(position)),
      report: fromPromise(({ input: outcome }) => effects.report(outcome)),
      forget: fromPromise(({ input: outcome }) => effects.forget(outcome)),
    },
    actions: { answer: (_, { succeeded }) => effects.answer(succeeded) },
  });
  return createActor(machine, { input, clock });
}
