import { messageOf, Statechart } from "tau/kit";
import { type Actor, assign, emit, setup, stateIn } from "xstate";
import type { Replied } from "../agents/api.ts";

const CHECK_MINUTES = 30;
export const RECOVERABLE_MS = 14 * 86_400_000;

type Stage = "starting" | "working" | "checking" | "judged" | "failed";

export interface EntrantInput {
  /** Where the last host left it. */
  readonly stage: Stage;
  readonly hasCheck: boolean;
  /** A failed check may go back to the agent. */
  readonly hasRounds?: boolean;
  readonly problem?: string;
  readonly verdict?: "passed" | "failed";
}

type EntrantEvent = { type: "again" } | { type: "stop" } | { type: "slot.granted" };

const noted = { actions: "noteProblem" } as const;
const showAs = (stage: Stage) =>
  ({
    type: "show",
    params: ({ context: { problem, verdict } }: { context: EntrantInput }) => ({ stage, problem, verdict }),
  }) as const;

/** One model's part in a race. Whatever goes wrong ends here, as this entrant's `problem`. */
export const entrantMachine = setup({
  types: { context: {} as EntrantInput, input: {} as EntrantInput, events: {} as EntrantEvent },
  actors: {
    startThread: Statechart.task(),
    awaitTurn: Statechart.task(),
    recordWork: Statechart.task(),
    runCheck: Statechart.task(),
    handBack: Statechart.task<string | undefined, boolean>(),
    holdSlot: Statechart.resource(),
  },
  actions: {
    stopThread: Statechart.action(),
    takeBack: Statechart.action(),
    show: Statechart.action<Omit<EntrantInput, "hasCheck" | "hasRounds">>(),
    noteProblem: assign({
      problem: ({ context, event }) => context.problem ?? ("error" in event ? messageOf(event.error) : undefined),
    }),
    noteFailure: assign({ verdict: "failed" }),
    clear: assign({ problem: undefined, verdict: undefined }),
  },
  guards: {
    wasLeft: ({ context }, stage: Stage) => context.stage === stage,
    isSpoilt: ({ context }) => context.problem !== undefined,
    hasCheck: ({ context }) => context.hasCheck,
    hasRounds: ({ context }) => context.hasRounds === true,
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
      entry: ["clear", showAs("working")],
      // What a turn did before it failed can still be looked at and kept.
      invoke: { src: "awaitTurn", onDone: "recording", onError: { target: "recording", ...noted } },
      on: { stop: { actions: "stopThread" } },
    },
    recording: {
      entry: showAs("working"),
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
      entry: showAs("checking"),
      // Checks run one at a time, since two runs of a test suite may want the same port.
      invoke: { src: "holdSlot" },
      initial: "queued",
      states: {
        queued: { on: { "slot.granted": "running" } },
        running: {
          invoke: {
            src: "runCheck",
            onDone: { target: "#entrant.judged", actions: assign({ verdict: "passed" }) },
            onError: [
              { guard: "hasRounds", target: "#entrant.handingBack", ...noted },
              { target: "#entrant.judged", actions: ["noteProblem", "noteFailure"] },
            ],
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
    handingBack: {
      description: "Sending the check's output to the agent, if it gets another round.",
      invoke: {
        src: "handBack",
        input: ({ context }) => context.problem,
        onDone: [
          { guard: ({ event }) => event.output, target: "working" },
          { target: "judged", actions: "noteFailure" },
        ],
        onError: { target: "judged", actions: "noteFailure" },
      },
      on: { again: "working", stop: { target: "judged", actions: ["takeBack", "noteFailure"] } },
    },
    judged: { entry: showAs("judged"), on: { again: "working" } },
    failed: { entry: showAs("failed"), on: { again: "working" } },
  },
});

export type EntrantActor = Actor<typeof entrantMachine>;

/** The entrant whose work a Keep has applied, and the commit that holds that work. */
export interface Kept {
  readonly thread: string;
  readonly commit: string;
}

type Decision = { type: "keep"; kept: Kept } | { type: "discard" };

/** What the user decides about a race. Until it expires, a later Keep replaces an earlier decision. */
export const decisionMachine = setup({
  types: {
    context: {} as { decided: boolean },
    input: {} as { decided: boolean },
    events: {} as Decision,
    emitted: {} as Replied,
  },
  actors: { recordKeep: Statechart.task<Kept>(), storeDecision: Statechart.task(), remove: Statechart.task() },
  actions: {
    stopEntrants: Statechart.action(),
    forget: Statechart.action(),
    logFailure: Statechart.action<{ error: unknown }>(),
    reply: emit(({ event }) => ({ type: "replied" as const, ...("error" in event && { error: event.error }) })),
  },
  guards: { isDecided: ({ context }) => context.decided },
  delays: { expiry: RECOVERABLE_MS },
}).createMachine({
  id: "raceDecision",
  context: ({ input }) => input,
  initial: "resting",
  states: {
    resting: {
      initial: "open",
      on: { keep: "keeping", discard: "storing" },
      states: {
        open: { description: "Nothing is decided.", always: { guard: "isDecided", target: "decided" } },
        decided: { description: "Any entrant can still be kept.", after: { expiry: "#raceDecision.removing" } },
        overdue: { description: "What could not be removed is tried again at the next start." },
      },
    },
    keeping: {
      description: "Recording whose work is in the checkout, so that a second Keep can take it out.",
      invoke: {
        src: "recordKeep",
        input: ({ event }) => (event as Extract<Decision, { type: "keep" }>).kept,
        onDone: "storing",
        onError: { target: "resting", actions: "reply" },
      },
    },
    storing: {
      description: "Storing when the race expires.",
      entry: [assign({ decided: true }), "stopEntrants"],
      exit: "reply",
      invoke: { src: "storeDecision", onDone: "resting", onError: "resting" },
    },
    removing: {
      description: "Removing the worktrees and the commits.",
      invoke: {
        src: "remove",
        onDone: "removed",
        onError: { target: "resting.overdue", actions: { type: "logFailure", params: ({ event }) => event } },
      },
    },
    removed: { type: "final", entry: "forget" },
  },
});
