import { messageOf, Statechart } from "tau/kit";
import { assign, setup } from "xstate";

const DEADLINE_MINUTES = 30;

interface Context {
  readonly problem?: string;
  readonly lacksFiles?: boolean;
  /** The user goes on without the set-up. The files are checked out all the same. */
  readonly isSkipped?: boolean;
}

type SetupEvent = { type: "run" } | { type: "stop" } | { type: "skip" };

const failure = { target: "#worktreeSetup.unprepared", actions: "noteProblem" } as const;

/** A new worktree, until turns may run in it: once it has its files, and its set-up has succeeded or is skipped. */
export const worktreeSetupMachine = setup({
  types: { context: {} as Context, events: {} as SetupEvent },
  actors: {
    checkOut: Statechart.task(),
    fillSubmodules: Statechart.task(),
    runHook: Statechart.task(),
    copyFiles: Statechart.task(),
    runScript: Statechart.task(),
  },
  guards: { isSkipped: ({ context }) => context.isSkipped === true },
  actions: {
    noteSkip: assign({ isSkipped: true }),
    noteProblem: assign({ problem: ({ event }) => ("error" in event ? messageOf(event.error) : undefined) }),
  },
  delays: { deadline: DEADLINE_MINUTES * 60_000 },
}).createMachine({
  id: "worktreeSetup",
  context: { problem: undefined },
  initial: "unprepared",
  states: {
    unprepared: { on: { run: "preparing", skip: { target: "preparing", actions: "noteSkip" } } },
    preparing: {
      entry: assign({ problem: undefined, lacksFiles: true }),
      initial: "checkingOut",
      states: {
        checkingOut: {
          invoke: {
            src: "checkOut",
            onDone: [
              { guard: "isSkipped", target: "#worktreeSetup.ready" },
              { target: "submodules", actions: assign({ lacksFiles: false }) },
            ],
            onError: failure,
          },
          on: { skip: { actions: "noteSkip" } },
        },
        submodules: { invoke: { src: "fillSubmodules", onDone: "hook", onError: failure } },
        hook: { invoke: { src: "runHook", onDone: "copying", onError: failure } },
        copying: { invoke: { src: "copyFiles", onDone: "running", onError: failure } },
        running: { invoke: { src: "runScript", onDone: "#worktreeSetup.ready", onError: failure } },
      },
      after: {
        deadline: {
          target: "unprepared",
          actions: assign({ problem: `The setup did not finish within ${DEADLINE_MINUTES} minutes.` }),
        },
      },
      on: { stop: { target: "unprepared", actions: assign({ problem: "The setup was stopped." }) }, skip: "ready" },
    },
    ready: {},
  },
});
