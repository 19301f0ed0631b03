import { messageOf, Refusal, Statechart } from "tau/kit";
import { assign, setup } from "xstate";
import type { Run } from "./protocol.ts";

/** The network is often not up yet when a computer has just woken, so a start is tried this many times. */
const START_ATTEMPTS = 3;

export type Ending = Pick<Run, "state" | "reason" | "worktreeRemoved">;

interface Context {
  readonly run?: Run;
  readonly attempts: number;
  readonly ending?: Ending;
}

type ScheduleEvent = { type: "due"; askedBy?: string } | { type: "changed" };

const runOf = ({ context }: { context: Context }): Run => Statechart.required(context.run);
const endedRunOf = ({ context }: { context: Context }): Run => ({ ...runOf({ context }), ...context.ending });
const logFailure = { type: "logFailure", params: ({ event }: { event: { error: unknown } }) => event } as const;

/** One schedule. A run is stored before its thread is started, and the next one waits until its end is stored. */
export const scheduleMachine = setup({
  types: { context: {} as Context, input: {} as { run?: Run }, events: {} as ScheduleEvent },
  actors: {
    alarm: Statechart.resource(),
    /** Returns nothing if the schedule was paused or changed in the meantime. */
    storeRun: Statechart.task<{ askedBy?: string }, Run | undefined>(),
    /** Safe to repeat. */
    startThread: Statechart.task<Run>(),
    awaitEnd: Statechart.task<Run, Ending>(),
    removeUnchanged: Statechart.task<Run, boolean>(),
    report: Statechart.task<Run>(),
    storeEnd: Statechart.task<Run>(),
  },
  actions: { logFailure: Statechart.action<{ error: unknown }>() },
  guards: {
    hasRun: ({ context }) => context.run !== undefined,
    hasSucceeded: ({ context }) => context.ending?.state === "succeeded",
    mayTryAgain: ({ context: { run, attempts } }, error: unknown) =>
      run?.askedBy === undefined && attempts < START_ATTEMPTS && !Refusal.is(error, "invalid", "not-found"),
  },
  delays: { retry: 30_000 },
}).createMachine({
  id: "schedule",
  context: ({ input }) => ({ run: input.run, attempts: 0 }),
  initial: "choosing",
  states: {
    choosing: { always: [{ guard: "hasRun", target: "starting" }, { target: "waiting" }] },
    waiting: {
      description: "Waiting for the next time.",
      entry: assign({ attempts: 0, ending: undefined }),
      invoke: { src: "alarm" },
      on: { due: "storing", changed: { target: "waiting", reenter: true } },
    },
    storing: {
      invoke: {
        src: "storeRun",
        input: ({ event }) => ({ askedBy: event.type === "due" ? event.askedBy : undefined }),
        onDone: { target: "choosing", actions: assign({ run: ({ event }) => event.output }) },
        onError: { target: "unstored", actions: logFailure },
      },
    },
    unstored: { description: "The run could not be stored. Waiting to try again.", after: { retry: "waiting" } },
    starting: {
      entry: assign({ attempts: ({ context }) => context.attempts + 1 }),
      invoke: {
        src: "startThread",
        input: runOf,
        onDone: "running",
        onError: [
          {
            guard: { type: "mayTryAgain", params: ({ event }: { event: { error: unknown } }) => event.error },
            target: "retrying",
          },
          {
            target: "reporting",
            actions: assign({ ending: ({ event }) => ({ state: "not-started", reason: messageOf(event.error) }) }),
          },
        ],
      },
    },
    retrying: { description: "Waiting to try again.", after: { retry: "starting" } },
    running: {
      description: "Waiting for the thread's work to end.",
      invoke: {
        src: "awaitEnd",
        input: runOf,
        onDone: { target: "ended", actions: assign({ ending: ({ event }) => event.output }) },
        onError: { target: "retrying", actions: logFailure },
      },
    },
    /** A run that failed keeps its worktree, where it can be resumed. */
    ended: { always: [{ guard: "hasSucceeded", target: "cleaning" }, { target: "reporting" }] },
    cleaning: {
      invoke: {
        src: "removeUnchanged",
        input: runOf,
        onDone: {
          target: "reporting",
          actions: assign({ ending: ({ event }) => ({ state: "succeeded", worktreeRemoved: event.output }) }),
        },
        onError: { target: "reporting", actions: logFailure },
      },
    },
    reporting: {
      invoke: {
        src: "report",
        input: endedRunOf,
        onDone: "finishing",
        onError: { target: "finishing", actions: logFailure },
      },
    },
    finishing: {
      invoke: {
        src: "storeEnd",
        input: endedRunOf,
        onDone: "waiting",
        onError: { target: "unfinished", actions: logFailure },
      },
    },
    unfinished: {
      description: "The run's end could not be stored. Waiting to try again.",
      after: { retry: "finishing" },
    },
  },
});
