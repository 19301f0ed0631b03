import { assign, setup } from "xstate";
import { action, resource, task } from "../effects.ts";

/** The step that runs next, or is undone next. It is stored before that happens. */
export interface JobPosition {
  readonly step: number;
  readonly undoing: boolean;
}

export interface JobInput {
  /** For each step, whether it can be undone. A job without steps only holds its locks while it is planned. */
  readonly undoable: readonly boolean[];
  /** Given for a job that was stored earlier and did not end. */
  readonly position?: JobPosition;
}

/** A `suspended` job could go neither forward nor back. It stays stored, and is tried again later. */
export type JobOutcome = "finished" | "undone" | "suspended";

interface Context extends JobPosition {
  readonly undoable: readonly boolean[];
  readonly wasStored: boolean;
}

const positionOf = ({ context: { step, undoing } }: { context: Context }): JobPosition => ({ step, undoing });

/** One job: takes its locks, stores its plan, and then runs all of its steps or undoes those that it has begun. */
export const jobMachine = setup({
  types: { context: {} as Context, input: {} as JobInput, events: {} as { type: "locks.granted" } },
  actions: { answer: action<boolean>() },
  actors: {
    locks: resource(),
    plan: task(),
    runStep: task<number>(),
    undoStep: task<number>(),
    savePosition: task<JobPosition>(),
    report: task<JobOutcome>(),
    forget: task<JobOutcome>(),
  },
  guards: {
    wasStored: ({ context }) => context.wasStored,
    hasNoSteps: ({ context }) => context.undoable.length === 0,
    isUndoing: ({ context }) => context.undoing,
    hasStepLeft: ({ context }) => context.step < context.undoable.length - 1,
    hasUndoLeft: ({ context }) => context.step > 0,
    canRollBack: ({ context }) => context.undoable.slice(0, context.step + 1).every(Boolean),
  },
  delays: { saveRetry: 2000 },
}).createMachine({
  id: "job",
  context: ({ input: { undoable, position } }) => ({
    undoable,
    wasStored: position !== undefined,
    step: position?.step ?? 0,
    undoing: position?.undoing ?? false,
  }),
  initial: "locking",
  states: {
    locking: {
      invoke: { src: "locks" },
      initial: "waiting",
      states: {
        waiting: {
          description: "Waiting for earlier jobs on the same checkout or thread.",
          on: { "locks.granted": [{ guard: "wasStored", target: "choosing" }, { target: "planning" }] },
        },
        planning: {
          description: "Working out and storing what the steps and their undos need.",
          invoke: {
            src: "plan",
            onDone: [{ guard: "hasNoSteps", target: "#job.succeeded" }, { target: "running" }],
            onError: "#job.failed",
          },
        },
        choosing: { always: [{ guard: "isUndoing", target: "undoing" }, { target: "running" }] },
        running: {
          invoke: {
            src: "runStep",
            input: ({ context }) => context.step,
            onDone: [
              { guard: "hasStepLeft", target: "saving", actions: assign({ step: ({ context }) => context.step + 1 }) },
              { target: "ending" },
            ],
            onError: [
              { guard: "canRollBack", target: "saving", actions: assign({ undoing: true }) },
              { target: "suspending" },
            ],
          },
        },
        undoing: {
          invoke: {
            src: "undoStep",
            input: ({ context }) => context.step,
            onDone: [
              { guard: "hasUndoLeft", target: "saving", actions: assign({ step: ({ context }) => context.step - 1 }) },
              { target: "ending" },
            ],
            onError: "suspending",
          },
        },
        saving: { invoke: { src: "savePosition", input: positionOf, onDone: "choosing", onError: "unsaved" } },
        unsaved: {
          description: "The job's progress could not be stored. Waiting to try again.",
          after: { saveRetry: "saving" },
        },
        /** A transcript that cannot be written must not keep the job open. */
        ending: {
          invoke: {
            src: "report",
            input: ({ context }) => (context.undoing ? "undone" : "finished"),
            onDone: "forgetting",
            onError: "forgetting",
          },
        },
        forgetting: {
          invoke: {
            src: "forget",
            input: ({ context }) => (context.undoing ? "undone" : "finished"),
            onDone: [{ guard: "isUndoing", target: "#job.failed" }, { target: "#job.succeeded" }],
            onError: "unforgotten",
          },
        },
        unforgotten: {
          description: "The job's end could not be stored. Waiting to try again.",
          after: { saveRetry: "forgetting" },
        },
        suspending: { invoke: { src: "report", input: "suspended", onDone: "#job.failed", onError: "#job.failed" } },
      },
    },
    succeeded: { type: "final", entry: { type: "answer", params: true } },
    failed: { type: "final", entry: { type: "answer", params: false } },
  },
});
