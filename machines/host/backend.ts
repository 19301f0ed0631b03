import { assign, sendParent, setup } from "xstate";
import { action, resource, task } from "../effects.ts";
import type { Prompt } from "../protocol/prompt.ts";
import { messageOf } from "../protocol/refusal.ts";
import type { RuntimeEvent } from "../protocol/runtime.ts";

/** Another program that has the session open, such as `pi` in a terminal. It is compared by identity. */
export type SessionOwner = object;

interface Context {
  /** The turn that the runtime is working on. */
  readonly turn: string;
  /** Why the runtime is ending. */
  readonly reason: string;
  /** The program whose session this follows, in place of a process of Tau's own. */
  readonly owner?: SessionOwner;
  /** The runtime started before the last reload. */
  readonly outdated: boolean;
}

type TurnEvent = Extract<RuntimeEvent, { type: "turn-started" | "turn-ended" }>;

export type BackendEvent =
  | TurnEvent
  | { type: "question-asked" | "question-closed" }
  /** Answered by `runtime-opening`. A runtime that is busy or ending ignores it. */
  | { type: "open"; owner: SessionOwner | undefined }
  | { type: "run" | "steer"; prompt: Prompt }
  | { type: "interrupt" }
  /** With `join`, its turns are followed even though no prompt is to run. */
  | { type: "owner-found"; owner: SessionOwner; join: boolean }
  /** `release` closes the runtime if it is idle, `retire` as soon as it is idle, and `close` at once. */
  | { type: "release" | "retire" | "close" }
  /** Whether the runtime holds background commands, which would end with it. */
  | { type: "commands-found" | "commands-ended" }
  | { type: "process-died"; reason: string };

/** What the backend tells its thread. */
export type BackendReport =
  | TurnEvent
  | { type: "runtime-opening" | "runtime-ready" }
  | { type: "runtime-closed"; reason: string };

const CLOSED = "The agent was closed.";

/** The runtime is killed rather than closed, since it might write to the session as it shuts down. */
const yieldToOwner = {
  guard: "hasNewOwner",
  target: "#backend.killing",
  actions: { type: "noteReason", params: { reason: "The session was opened in a terminal." } },
} as const;

/** The lifecycle of one thread's runtime process, for any agent. */
export const backendMachine = setup({
  types: { context: {} as Context, events: {} as BackendEvent },
  actions: {
    noteTurn: assign((_, { turn }: { turn: string }) => ({ turn })),
    noteReason: assign((_, { reason }: { reason: string }) => ({ reason })),
    noteLaunch: assign((_, { owner }: { owner?: SessionOwner }) => ({ owner, reason: CLOSED, outdated: false })),
    tellThread: sendParent((_, report: BackendReport) => report),
    lookForOwner: action(),
    launch: action<SessionOwner | undefined>(),
    run: action<Prompt>(),
    steer: action<{ turn: string; prompt: Prompt }>(),
    interrupt: action(),
  },
  actors: {
    ownerWatch: resource(),
    idleListing: resource(),
    commandWatch: resource(),
    prepare: task(),
    close: task(),
    kill: task(),
  },
  guards: {
    isCurrentTurn: ({ context, event }) => event.type === "turn-ended" && event.turn === context.turn,
    hasNewOwner: ({ context, event }) => "owner" in event && event.owner !== context.owner,
    joins: ({ event }) => event.type === "owner-found" && event.join,
    isOutdated: ({ context }) => context.outdated,
  },
  delays: { idleTimeout: 600_000, startDeadline: 300_000, stopDeadline: 5000, closeDeadline: 2000, nextTask: 0 },
}).createMachine({
  id: "backend",
  context: { turn: "", reason: CLOSED, outdated: false },
  invoke: { src: "ownerWatch" },
  initial: "closed",
  states: {
    closed: {
      initial: "justClosed",
      states: {
        /** The delay lets a turn that has just ended settle first. */
        justClosed: { after: { nextTask: { target: "unused", actions: "lookForOwner" } } },
        unused: { description: "No process runs. The next prompt starts one." },
      },
      on: {
        open: { target: "alive", actions: { type: "noteLaunch", params: ({ event }) => event } },
        "owner-found": {
          guard: "joins",
          target: "alive.idle",
          actions: { type: "noteLaunch", params: ({ event }) => event },
        },
      },
    },
    alive: {
      entry: { type: "launch", params: ({ context }) => context.owner },
      initial: "preparing",
      on: {
        close: "closing",
        retire: { actions: assign({ outdated: true }) },
        "owner-found": yieldToOwner,
        "process-died": { target: "killing", actions: { type: "noteReason", params: ({ event }) => event } },
      },
      states: {
        preparing: {
          entry: { type: "tellThread", params: { type: "runtime-opening" } },
          invoke: {
            src: "prepare",
            onDone: "ready",
            onError: {
              target: "#backend.killing",
              actions: { type: "noteReason", params: ({ event }) => ({ reason: messageOf(event.error) }) },
            },
          },
          on: { interrupt: "#backend.killing" },
          initial: "loading",
          states: {
            loading: {
              description: "Waiting for the runtime to load its extensions and the session.",
              after: {
                startDeadline: {
                  target: "#backend.killing",
                  actions: { type: "noteReason", params: { reason: "The agent did not start within five minutes." } },
                },
              },
              on: { "question-asked": "asking" },
            },
            /** The user may take as long as they like. */
            asking: {
              description: "Waiting for the user to answer a question from the start-up.",
              on: { "question-closed": "loading" },
            },
          },
        },
        /** Reserved for the prompt that opened it, so nothing releases it in between. */
        ready: {
          entry: { type: "tellThread", params: { type: "runtime-ready" } },
          on: {
            run: {
              target: "busy",
              actions: [
                { type: "noteTurn", params: ({ event }) => ({ turn: event.prompt.id }) },
                { type: "run", params: ({ event }) => event.prompt },
              ],
            },
            interrupt: "#backend.closing",
          },
        },
        idle: {
          on: {
            open: [yieldToOwner, "preparing"],
            release: "#backend.closing",
            retire: "#backend.closing",
            "turn-started": {
              target: "busy",
              actions: [
                { type: "noteTurn", params: ({ event }) => event },
                { type: "tellThread", params: ({ event }) => event },
              ],
            },
          },
          initial: "joined",
          states: {
            joined: {
              description: "Following a session that another program owns.",
              after: { idleTimeout: "#backend.closing" },
            },
            /** The delay lets a turn that follows at once use the runtime again. */
            justIdle: {
              after: { nextTask: [{ guard: "isOutdated", target: "#backend.closing" }, { target: "kept" }] },
            },
            kept: {
              description: "The process is kept for the next prompt.",
              invoke: { src: "idleListing" },
              after: { idleTimeout: "#backend.closing" },
              on: { "commands-found": "holdingCommands" },
            },
            holdingCommands: {
              description: "The process is not released, since the agent's background commands would end with it.",
              invoke: { src: "commandWatch" },
              on: { "commands-ended": "kept" },
            },
          },
        },
        busy: {
          initial: "working",
          on: {
            "turn-ended": {
              guard: "isCurrentTurn",
              target: "idle.justIdle",
              actions: { type: "tellThread", params: ({ event }) => event },
            },
          },
          states: {
            working: {
              description: "The agent works, or waits for its model, a tool or an answer.",
              on: {
                steer: {
                  actions: {
                    type: "steer",
                    params: ({ context, event }) => ({ turn: context.turn, prompt: event.prompt }),
                  },
                },
                interrupt: { target: "stopping", actions: "interrupt" },
              },
            },
            stopping: {
              description: "Waiting for the agent to stop. It is killed if it takes too long.",
              after: { stopDeadline: "#backend.killing" },
            },
          },
        },
      },
    },
    closing: {
      description: "Waiting for the runtime to shut down.",
      invoke: { src: "close", onDone: "killing", onError: "killing" },
      after: { closeDeadline: "killing" },
    },
    /** This also follows a clean close, because the processes that the runtime started must end too. */
    killing: {
      description: "Ending the process and all it started.",
      invoke: { src: "kill", onDone: "closed", onError: "closed" },
      exit: { type: "tellThread", params: ({ context }) => ({ type: "runtime-closed", reason: context.reason }) },
    },
  },
});
