import { messageOf, task } from "tau/kit";
import { assign, setup } from "xstate";

const DEADLINE_MINUTES = 30;

interface Context {
  readonly problem?: string;
}

type SetupEvent = { type: "run" } | { type: "stop" } | { type: "skip" };

const failure = { target: "#worktreeSetup.unprepared", actions: "noteProblem" } as const;

/** A new worktree, until turns may run in it: once its set-up has succeeded, or the user has skipped it. */
export const worktreeSetupMachine = setup({
  types: { context: {} as Context, events: {} as SetupEvent },
  actors: { runHook: task(), copyFiles: task(), runScript: task() },
  actions: {
    noteProblem: assign({ problem: ({ event }) => ("error" in event ? messageOf(event.error) : undefined) }),
  },
  delays: { deadline: DEADLINE_MINUTES * 60_000 },
}).createMachine({
  id: "worktreeSetup",
  context: { problem: undefined },
  initial: "unprepared",
  states: {
    unprepared: { on: { run: { target: "preparing", actions: assign({ problem: undefined }) }, skip: "ready" } },
    preparing: {
      initial: "hook",
      states: {
        hook: { invoke: { src: "runHook", onDone: "copying", onError: failure } },
        copying: { invoke: { src: "copyFiles", onDone: "running", onError: failure } },
        running: { invoke: { src: "runScript", onDone: "#worktreeSetup.ready", onError: failure } },
      },
      after: {
        deadline: {
          target: "unprepared",
          actions: assign({ problem: `The set-up did not end within ${DEADLINE_MINUTES} minutes.` }),
        },
      },
      on: { stop: { target: "unprepared", actions: assign({ problem: "The set-up was stopped." }) }, skip: "ready" },
    },
    ready: {},
  },
});
