import { messageOf, Refusal, Statechart } from "tau/kit";
import { assign, setup } from "xstate";
import type { Stage } from "./protocol.ts";

/** How often a round's turn is resumed after it was interrupted, as by a crash. */
export const MAX_RESUMES = 3;
/** How often a step is tried again after an error that may pass, such as a full disk. */
export const MAX_RETRIES = 5;

/** What the machine needs after a restart. */
export interface Progress {
  readonly stage: Stage;
  readonly round: number;
  /** How often this round's turn has been resumed. */
  readonly resumes: number;
  /** Why it gave up. */
  readonly reason?: string;
}

/** How the thread came to rest. A turn that failed or met a usage limit is `unfinished`. */
export type TurnEnd = "completed" | "stopped" | "interrupted" | "unfinished";

export interface Verdict {
  /** `outdated`: a turn has begun, so the check says nothing about the files that it will leave. */
  readonly kind: "passed" | "skipped" | "outdated" | "again" | "given-up";
  readonly reason?: string;
}

interface Context extends Progress {
  readonly retries: number;
}

const enter = (stage: Stage) =>
  ({
    type: "show",
    params: ({ context: { round, resumes, reason } }: { context: Context }) => ({ stage, round, resumes, reason }),
  }) as const;
const wasLeft = (stage: Stage, target: string) => ({ guard: { type: "wasLeft", params: stage }, target }) as const;
const retryOrFail = (stage: Stage) =>
  [
    { guard: "mayRetry", target: "retrying", actions: { type: "countRetry", params: stage } },
    { target: "#goal.failed", actions: "noteReason" },
  ] as const;

/** One goal: a turn, then its check, and a failure back to the agent, until the check passes or the goal gives up. */
export const goalMachine = setup({
  types: {
    context: {} as Context,
    input: {} as Progress & { retries?: number },
    events: {} as { type: "turn-began" | "stop" } | { type: "limit-reached"; reason: string },
  },
  actors: {
    awaitTurn: Statechart.task<unknown, TurnEnd>(),
    resumeTurn: Statechart.task(),
    runRound: Statechart.task<unknown, Verdict>(),
    handBack: Statechart.task(),
    takeBack: Statechart.task(),
    countMinutes: Statechart.resource(),
  },
  actions: {
    show: Statechart.action<Progress>(),
    stopTurn: Statechart.action(),
    logFailure: Statechart.action<{ error: unknown }>(),
    noteReason: assign({
      reason: ({ event }) =>
        "error" in event ? messageOf(event.error) : "output" in event ? (event.output as Verdict).reason : undefined,
    }),
    countRetry: assign(({ context }, stage: Stage) => ({ stage, retries: context.retries + 1 })),
    countResume: assign({ resumes: ({ context }) => context.resumes + 1 }),
    nextRound: assign(({ context }) => ({ round: context.round + 1, resumes: 0, retries: 0 })),
    // A goal that began with a check has had no turn so far.
    countTurn: assign({ round: ({ context }) => Math.max(context.round, 1) }),
  },
  guards: {
    wasLeft: ({ context }, stage: Stage) => context.stage === stage,
    mayRetry: ({ context, event }) =>
      context.retries < MAX_RETRIES &&
      !Refusal.is("error" in event && event.error, "invalid", "forbidden", "not-found"),
  },
  delays: { retry: 5000 },
}).createMachine({
  id: "goal",
  context: ({ input: { stage, round, resumes, reason, retries = 0 } }) => ({ stage, round, resumes, reason, retries }),
  initial: "recovering",
  states: {
    recovering: { always: [wasLeft("paused", "paused"), wasLeft("stopping", "stopping"), { target: "active" }] },
    active: {
      invoke: { src: "countMinutes" },
      on: { stop: "stopping" },
      initial: "choosing",
      states: {
        choosing: {
          always: [wasLeft("checking", "checking"), wasLeft("handingBack", "handingBack"), { target: "working" }],
        },
        working: {
          description: "Waiting until the thread has no turn and no runnable prompt.",
          entry: ["countTurn", enter("working")],
          // A check has a deadline of its own, and may still pass, so a limit ends only a turn.
          on: {
            "limit-reached": {
              target: "#goal.failed",
              actions: ["stopTurn", assign({ reason: ({ event }) => event.reason })],
            },
          },
          invoke: {
            src: "awaitTurn",
            onDone: [
              { guard: ({ event }) => event.output === "completed", target: "checking" },
              { guard: ({ event }) => event.output === "stopped", target: "#goal.stopping" },
              {
                guard: ({ context, event }) => event.output === "interrupted" && context.resumes < MAX_RESUMES,
                target: "resuming",
                actions: "countResume",
              },
              { target: "#goal.paused" },
            ],
            onError: retryOrFail("working"),
          },
        },
        resuming: { invoke: { src: "resumeTurn", onDone: "working", onError: retryOrFail("working") } },
        checking: {
          entry: enter("checking"),
          on: { "turn-began": "working" },
          invoke: {
            src: "runRound",
            onDone: [
              { guard: ({ event }) => event.output.kind === "passed", target: "#goal.passed" },
              { guard: ({ event }) => event.output.kind === "skipped", target: "#goal.skipped" },
              { guard: ({ event }) => event.output.kind === "outdated", target: "working" },
              { guard: ({ event }) => event.output.kind === "again", target: "handingBack", actions: "nextRound" },
              { target: "#goal.failed", actions: "noteReason" },
            ],
            onError: retryOrFail("checking"),
          },
        },
        handingBack: {
          description: "Storing the check's result, and then firing the round's trigger.",
          entry: enter("handingBack"),
          invoke: { src: "handBack", onDone: "working", onError: retryOrFail("handingBack") },
        },
        retrying: { after: { retry: "choosing" } },
      },
    },
    paused: {
      description: "The turn did not complete. The goal goes on with the thread's next turn.",
      entry: enter("paused"),
      on: { "turn-began": "active.working", stop: "stopping" },
    },
    stopping: {
      description: "Taking back the round's prompt, in case it is still on its way.",
      entry: enter("stopping"),
      invoke: {
        src: "takeBack",
        onDone: "stopped",
        onError: { target: "stopped", actions: { type: "logFailure", params: ({ event }) => event } },
      },
    },
    passed: { type: "final", entry: enter("passed") },
    failed: { type: "final", entry: enter("failed") },
    stopped: { type: "final", entry: enter("stopped") },
    skipped: { type: "final", entry: enter("skipped") },
  },
});
