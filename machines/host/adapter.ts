import { and, assign, setup } from "xstate";
import { action, required, task } from "../effects.ts";
import { CONVERSATION_LOST, type Launch } from "../protocol/agent.ts";
import type { Outcome } from "../protocol/prompt.ts";
import type { Answer, Question } from "../protocol/question.ts";
import { messageOf, Refusal } from "../protocol/refusal.ts";
import type { DeliveredPrompt } from "../protocol/runtime.ts";

/** How the program is started. It has to be restarted when `fingerprint` changes. */
interface Setup {
  readonly start: { readonly launch: Launch };
  readonly fingerprint: string;
}

interface Context {
  readonly setup?: Setup;
  readonly turn: string;
  /** The approvals and questions that the program waits for. */
  readonly asked: readonly string[];
  /** The program may have work that an interrupt does not reach. */
  readonly needsKill: boolean;
  readonly outcome?: Outcome;
}

export type AdapterEvent =
  | { type: "prepare"; setup: Setup }
  | { type: "run" | "steer"; prompt: DeliveredPrompt }
  | { type: "stop"; needsKill: boolean }
  | { type: "answer"; id: string; answer: Answer }
  | { type: "question-asked"; question: Question }
  | { type: "turn-started"; turn: string }
  /** Without `turn`, it is about the current turn. */
  | { type: "turn-ended"; turn?: string; outcome: Outcome; needsKill?: boolean }
  | { type: "exited"; reason: string };

const failed = {
  target: "#adapter.dead",
  actions: {
    type: "reportFailed",
    params: ({ event: { error } }: { event: { error: unknown } }) => ({
      reason: messageOf(error),
      lost: error instanceof Refusal && error.code === CONVERSATION_LOST,
    }),
  },
} as const;

/** Tau's side of the conversation with an agent's program, in any protocol: handshake, resume, approvals and interrupt. */
export const adapterMachine = setup({
  types: { context: {} as Context, events: {} as AdapterEvent },
  actions: {
    noteSetup: assign((_, { setup: given }: { setup: Setup }) => ({ setup: given })),
    noteTurn: assign((_, turn: string) => ({ turn })),
    useConversation: action<string>(),
    run: action<DeliveredPrompt>(),
    steer: action<DeliveredPrompt>(),
    interrupt: action(),
    show: action<Question>(),
    answer: action<{ id: string; answer: Answer }>(),
    /** Denies the program's open requests, and removes their cards. */
    dismiss: action<readonly string[]>(),
    reportPrepared: action(),
    reportFailed: action<{ reason: string; lost: boolean }>(),
    reportTurnStarted: action<string>(),
    reportTurnEnded: action<{ turn: string; outcome: Outcome }>(),
    reportExited: action<string>(),
  },
  actors: { greet: task<Setup["start"]>(), open: task<undefined, string>(), retire: task() },
  guards: {
    isOutdated: ({ context, event }) =>
      event.type === "prepare" && event.setup.fingerprint !== context.setup?.fingerprint,
    isCurrentTurn: ({ context, event }) => event.type === "turn-ended" && (event.turn ?? context.turn) === context.turn,
    needsKill: ({ context, event }) => context.needsKill || (event.type === "turn-ended" && event.needsKill === true),
    isAsked: ({ context, event }) => event.type === "answer" && context.asked.includes(event.id),
    someAreAsked: ({ context }) => context.asked.length > 0,
    noneIsAsked: ({ context }) => context.asked.length === 0,
  },
  delays: { handshakeDeadline: 60_000 },
}).createMachine({
  id: "adapter",
  context: { turn: "", asked: [], needsKill: false },
  initial: "down",
  on: { "question-asked": { actions: { type: "dismiss", params: ({ event }) => [event.question.id] } } },
  states: {
    down: {
      description: "No program runs. The next prompt starts one.",
      on: { prepare: { target: "starting", actions: { type: "noteSetup", params: ({ event }) => event } } },
    },
    starting: {
      initial: "greeting",
      states: {
        greeting: {
          description: "Waiting for the program to start and shake hands.",
          invoke: {
            src: "greet",
            input: ({ context }) => required(context.setup).start,
            onDone: "opening",
            onError: failed,
          },
          after: {
            handshakeDeadline: {
              target: "#adapter.dead",
              actions: {
                type: "reportFailed",
                params: {
                  reason: "The program did not answer within a minute. Check its command under Settings → Providers.",
                  lost: false,
                },
              },
            },
          },
        },
        /** A conversation that is lost is never replaced by a new one here. That is the user's choice. */
        opening: {
          description: "Waiting for the program to resume the conversation, or to create the first one.",
          invoke: {
            src: "open",
            onDone: {
              target: "#adapter.up.prepared",
              actions: { type: "useConversation", params: ({ event }) => event.output },
            },
            onError: failed,
          },
        },
      },
    },
    up: {
      initial: "prepared",
      on: { exited: { target: "dead", actions: { type: "reportExited", params: ({ event }) => event.reason } } },
      states: {
        prepared: { entry: "reportPrepared", always: "ready" },
        ready: {
          description: "Waiting for a prompt.",
          on: {
            prepare: [
              {
                guard: "isOutdated",
                target: "#adapter.restarting",
                actions: { type: "noteSetup", params: ({ event }) => event },
              },
              { target: "prepared" },
            ],
            run: {
              target: "turn",
              actions: [
                { type: "noteTurn", params: ({ event }) => event.prompt.id },
                { type: "run", params: ({ event }) => event.prompt },
              ],
            },
            "turn-started": {
              target: "turn",
              actions: [
                { type: "noteTurn", params: ({ event }) => event.turn },
                { type: "reportTurnStarted", params: ({ event }) => event.turn },
              ],
            },
          },
        },
        turn: {
          initial: "working",
          states: {
            working: {
              initial: "running",
              exit: [{ type: "dismiss", params: ({ context }) => context.asked }, assign({ asked: [] })],
              on: {
                // This handles a prompt that was on its way when the program began a turn by itself.
                prepare: { actions: "reportPrepared" },
                run: {
                  actions: [
                    { type: "noteTurn", params: ({ event }) => event.prompt.id },
                    { type: "steer", params: ({ event }) => event.prompt },
                  ],
                },
                steer: { actions: { type: "steer", params: ({ event }) => event.prompt } },
                stop: {
                  target: "interrupting",
                  actions: [assign({ needsKill: ({ event }) => event.needsKill }), "interrupt"],
                },
                "question-asked": {
                  actions: [
                    assign({ asked: ({ context, event }) => [...context.asked, event.question.id] }),
                    { type: "show", params: ({ event }) => event.question },
                  ],
                },
                answer: {
                  guard: "isAsked",
                  actions: [
                    assign({ asked: ({ context, event }) => context.asked.filter((id) => id !== event.id) }),
                    { type: "answer", params: ({ event }) => event },
                  ],
                },
              },
              states: {
                running: { description: "The agent works.", always: { guard: "someAreAsked", target: "asking" } },
                asking: {
                  description: "Waiting for the user to approve a call or answer a question.",
                  always: { guard: "noneIsAsked", target: "running" },
                },
              },
            },
            interrupting: {
              description: "Waiting for the program to end its turn. Whatever it asks for is refused.",
              on: {
                "turn-ended": {
                  guard: and(["isCurrentTurn", "needsKill"]),
                  target: "#adapter.killing",
                  actions: assign({ outcome: ({ event }) => event.outcome }),
                },
              },
            },
          },
          on: {
            "turn-ended": {
              guard: "isCurrentTurn",
              target: "ready",
              actions: {
                type: "reportTurnEnded",
                params: ({ context: { turn }, event: { outcome } }) => ({ turn, outcome }),
              },
            },
          },
        },
      },
    },
    restarting: {
      description: "Ending a program that has another set-up than the next turn needs.",
      invoke: { src: "retire", onDone: "starting", onError: "starting" },
    },
    /** Programs leave a stopped command running in the background. */
    killing: {
      description: "Ending the program and all that it started.",
      invoke: { src: "retire", onDone: "down", onError: "down" },
      exit: {
        type: "reportTurnEnded",
        params: ({ context: { turn, outcome } }) => ({ turn, outcome: required(outcome) }),
      },
    },
    dead: { description: "The program did not start, or has died. The backend ends what is left of it." },
  },
});
