import { assign, setup } from "xstate";
import { action, task } from "../effects.ts";
import type { Outcome, Prompt } from "../protocol/prompt.ts";
import { messageOf } from "../protocol/refusal.ts";

interface Context {
  /** The turn that the runtime is working on. */
  readonly turn: string;
  /** Why the runtime is ending. */
  readonly reason: string;
}

export type BackendEvent =
  | { type: "open" }
  /** Follows a session that another program owns, with no prompt to run. */
  | { type: "join" }
  | { type: "run"; prompt: Prompt }
  | { type: "steer"; prompt: Prompt }
  | { type: "stop" }
  /** Closes the runtime if it has nothing to do. */
  | { type: "release" }
  | { type: "close" }
  | { type: "turn.started"; turn: string }
  | { type: "turn.ended"; turn: string; outcome: Outcome }
  | { type: "question.asked" | "question.closed" }
  | { type: "process.died"; reason: string };

const CLOSED = "The runtime was closed.";

/** The life of one thread's runtime process, whichever agent it is. */
export const backendMachine = setup({
  types: { context: {} as Context, events: {} as BackendEvent },
  actions: {
    noteTurn: assign((_, { turn }: { turn: string }) => ({ turn })),
    noteReason: assign((_, { reason }: { reason: string }) => ({ reason })),
    launch: action(),
    run: action<Prompt>(),
    steer: action<{ turn: string; prompt: Prompt }>(),
    interrupt: action(),
    reportStarted: action(),
    reportEnded: action<Outcome>(),
    reportGone: action<string>(),
  },
  actors: { prepare: task(), close: task(), kill: task() },
  guards: { isCurrentTurn: ({ context, event }) => event.type === "turn.ended" && event.turn === context.turn },
  delays: { idleTimeout: 600_000, startDeadline: 300_000, stopDeadline: 5000, closeDeadline: 2000 },
}).createMachine({
  id: "backend",
  context: { turn: "", reason: CLOSED },
  initial: "closed",
  states: {
    closed: {
      description: "No process runs. The next prompt starts one.",
      on: { open: "alive", join: "alive.idle" },
    },
    alive: {
      entry: [{ type: "noteReason", params: { reason: CLOSED } }, "launch"],
      initial: "preparing",
      on: {
        close: "closing",
        "process.died": { target: "killing", actions: { type: "noteReason", params: ({ event }) => event } },
      },
      states: {
        preparing: {
          invoke: {
            src: "prepare",
            onDone: "ready",
            onError: {
              target: "#backend.killing",
              actions: { type: "noteReason", params: ({ event }) => ({ reason: messageOf(event.error) }) },
            },
          },
          on: { stop: "#backend.killing" },
          initial: "loading",
          states: {
            loading: {
              description: "Waiting for the runtime to load its extensions and the session.",
              after: {
                startDeadline: {
                  target: "#backend.killing",
                  actions: { type: "noteReason", params: { reason: "The runtime did not start within five minutes." } },
                },
              },
              on: { "question.asked": "asking" },
            },
            /** The user may take as long as they like. */
            asking: {
              description: "Waiting for the user to answer a question from the start-up.",
              on: { "question.closed": "loading" },
            },
          },
        },
        /** Reserved for the prompt that opened it, so nothing releases it in between. */
        ready: {
          on: {
            run: {
              target: "busy",
              actions: [
                { type: "noteTurn", params: ({ event }) => ({ turn: event.prompt.id }) },
                { type: "run", params: ({ event }) => event.prompt },
              ],
            },
            stop: "#backend.closing",
          },
        },
        idle: {
          description: "The process is kept for the next prompt.",
          after: { idleTimeout: "#backend.closing" },
          on: {
            open: "preparing",
            release: "#backend.closing",
            "turn.started": {
              target: "busy",
              actions: [{ type: "noteTurn", params: ({ event }) => event }, "reportStarted"],
            },
          },
        },
        busy: {
          initial: "working",
          on: {
            "turn.ended": {
              guard: "isCurrentTurn",
              target: "idle",
              actions: { type: "reportEnded", params: ({ event }) => event.outcome },
            },
          },
          states: {
            working: {
              description: "The agent works, or waits for its model, a tool or an answer.",
              on: {
                // The prompt joins a turn that the runtime began by itself.
                open: "#backend.alive.ready",
                steer: {
                  actions: {
                    type: "steer",
                    params: ({ context, event }) => ({ turn: context.turn, prompt: event.prompt }),
                  },
                },
                stop: { target: "stopping", actions: "interrupt" },
              },
            },
            stopping: {
              description: "Waiting for the agent to stop; past a deadline it is killed.",
              after: { stopDeadline: "#backend.killing" },
            },
          },
        },
      },
    },
    closing: {
      description: "Waiting for the runtime to say its goodbyes.",
      invoke: { src: "close", onDone: "killing", onError: "killing" },
      after: { closeDeadline: "killing" },
    },
    /** This also follows a clean close, because the processes that the runtime started must end too. */
    killing: {
      description: "Ending the process and all it started.",
      invoke: { src: "kill", onDone: "closed", onError: "closed" },
      exit: { type: "reportGone", params: ({ context }) => context.reason },
    },
  },
});
