import { action, messageOf, resource, task } from "tau/kit";
import { type Actor, assign, setup, stateIn } from "xstate";

const CHECK_MINUTES = 30;

type Stage = "starting" | "working" | "checking" | "judged" | "failed";

export interface EntrantInput {
  /** Where the last host left it. */
  readonly stage: Stage;
  readonly hasCheck: boolean;
  readonly problem?: string;
  readonly verdict?: "passed" | "failed";
}

type EntrantEvent = { type: "again" } | { type: "stop" } | { type: "slot.granted" };

const noted = { actions: "noteProblem" } as const;

/** One model's part in a race. Whatever goes wrong ends here, as this entrant's `problem`. */
export const entrantMachine = setup({
  types: { context: {} as EntrantInput, input: {} as EntrantInput, events: {} as EntrantEvent },
  actors: { startThread: task(), awaitTurn: task(), recordWork: task(), runCheck: task(), holdSlot: resource() },
  actions: {
    stopThread: action(),
    noteProblem: assign({
      problem: ({ context, event }) => context.problem ?? ("error" in event ? messageOf(event.error) : undefined),
    }),
    clear: assign({ problem: undefined, verdict: undefined }),
  },
  guards: {
    wasLeft: ({ context }, stage: Stage) => context.stage === stage,
    isSpoilt: ({ context }) => context.problem !== undefined,
    hasCheck: ({ context }) => context.hasCheck,
  },
  delays: { checkDeadline: CHECK_MINUTES * 60_000 },
}).createMachine({
  id: "entrant",
  context: ({ input }) => ({ problem: undefined, verdict: undefined, ...input }),
  initial: "recovering",
  states: {
    recovering: {
      always: [
        { guard: { type: "wasLeft", params: "starting" }, target: "starting" },
        { guard: { type: "wasLeft", params: "checking" }, target: "checking" },
        { guard: { type: "wasLeft", params: "judged" }, target: "judged" },
        { guard: { type: "wasLeft", params: "failed" }, target: "failed" },
        { target: "working" },
      ],
    },
    starting: {
      initial: "wanted",
      states: { wanted: { on: { stop: "unwanted" } }, unwanted: {} },
      invoke: {
        src: "startThread",
        onDone: [
          { guard: stateIn({ starting: "unwanted" }), target: "working", actions: "stopThread" },
          { target: "working" },
        ],
        onError: { target: "failed", ...noted },
      },
    },
    working: {
      entry: "clear",
      // What a turn did before it failed can still be looked at and kept.
      invoke: { src: "awaitTurn", onDone: "recording", onError: { target: "recording", ...noted } },
      on: { stop: { actions: "stopThread" } },
    },
    recording: {
      invoke: {
        src: "recordWork",
        onDone: [
          { guard: "isSpoilt", target: "failed" },
          { guard: "hasCheck", target: "checking" },
          { target: "judged" },
        ],
        onError: { target: "failed", ...noted },
      },
      on: { again: "working", stop: { actions: assign({ problem: "It was stopped." }) } },
    },
    checking: {
      // Checks run one at a time, since two runs of a test suite may want the same port.
      invoke: { src: "holdSlot" },
      initial: "queued",
      states: {
        queued: { on: { "slot.granted": "running" } },
        running: {
          invoke: {
            src: "runCheck",
            onDone: { target: "#entrant.judged", actions: assign({ verdict: "passed" }) },
            onError: { target: "#entrant.judged", actions: ["noteProblem", assign({ verdict: "failed" })] },
          },
          after: {
            checkDeadline: {
              target: "#entrant.judged",
              actions: assign({ verdict: "failed", problem: `The check did not end within ${CHECK_MINUTES} minutes.` }),
            },
          },
        },
      },
      on: { again: "working", stop: { target: "judged", actions: assign({ problem: "The check was stopped." }) } },
    },
    judged: { on: { again: "working" } },
    failed: { on: { again: "working" } },
  },
});

export type EntrantActor = Actor<typeof entrantMachine>;
