import { assign, setup } from "xstate";
import { action, task } from "../effects.ts";
import { CONVERSATION_LOST } from "../protocol/agent.ts";
import type { Outcome } from "../protocol/prompt.ts";
import { messageOf, Refusal } from "../protocol/refusal.ts";

interface Context {
  /** There is a conversation to take up again. */
  readonly resumes: boolean;
  /** The approvals and questions that the program waits for. */
  readonly asked: readonly string[];
  /** The program may have work that an interrupt does not reach. */
  readonly sweeps: boolean;
  readonly outcome?: Outcome;
}

export type AdapterEvent =
  /** `outdated`: the program was started with another set-up. */
  | { type: "prepare"; resumes: boolean; outdated: boolean }
  | { type: "run" | "steer" | "began" }
  | { type: "stop"; sweeps: boolean }
  | { type: "requested" | "answered"; id: string }
  | { type: "ended"; outcome: Outcome; sweeps?: boolean }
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
    notePrepare: assign({ resumes: ({ event }) => event.type === "prepare" && event.resumes }),
    noteRequest: assign({ asked: ({ context }, { id }: { id: string }) => [...context.asked, id] }),
    noteAnswer: assign({ asked: ({ context }, { id }: { id: string }) => context.asked.filter((o) => o !== id) }),
    forgetRequests: assign({ asked: [] }),
    deliver: action(),
    steer: action(),
    interrupt: action(),
    show: action<string>(),
    reply: action<string>(),
    /** Denies the program's open requests, and removes their cards. */
    dismiss: action<readonly string[]>(),
    reportPrepared: action(),
    reportFailed: action<{ reason: string; lost: boolean }>(),
    reportBegan: action(),
    reportEnded: action<Outcome>(),
    reportDied: action<string>(),
  },
  actors: { greet: task(), create: task(), resume: task(), retire: task() },
  guards: {
    resumes: ({ context }) => context.resumes,
    isOutdated: ({ event }) => event.type === "prepare" && event.outdated,
    sweeps: ({ context, event }) => context.sweeps || (event.type === "ended" && event.sweeps === true),
    isAsked: ({ context, event }) => event.type === "answered" && context.asked.includes(event.id),
    someAreAsked: ({ context }) => context.asked.length > 0,
    noneIsAsked: ({ context }) => context.asked.length === 0,
  },
  delays: { handshakeDeadline: 60_000 },
}).createMachine({
  id: "adapter",
  context: { resumes: false, asked: [], sweeps: false },
  initial: "down",
  on: { requested: { actions: { type: "dismiss", params: ({ event }) => [event.id] } } },
  states: {
    down: {
      description: "No program runs. The next prompt starts one.",
      on: { prepare: { target: "starting", actions: "notePrepare" } },
    },
    starting: {
      initial: "greeting",
      states: {
        greeting: {
          description: "Waiting for the program to start and shake hands.",
          invoke: {
            src: "greet",
            onDone: [{ guard: "resumes", target: "resuming" }, { target: "creating" }],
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
        creating: { invoke: { src: "create", onDone: "#adapter.up.prepared", onError: failed } },
        /** A conversation that is lost is never replaced by a new one here. That is the user's choice. */
        resuming: { invoke: { src: "resume", onDone: "#adapter.up.prepared", onError: failed } },
      },
    },
    up: {
      initial: "prepared",
      on: { exited: { target: "dead", actions: { type: "reportDied", params: ({ event }) => event.reason } } },
      states: {
        prepared: { entry: "reportPrepared", always: "ready" },
        ready: {
          description: "Waiting for a prompt.",
          on: {
            prepare: [
              { guard: "isOutdated", target: "#adapter.restarting", actions: "notePrepare" },
              { target: "prepared" },
            ],
            run: { target: "turn", actions: "deliver" },
            began: { target: "turn", actions: "reportBegan" },
          },
        },
        turn: {
          initial: "working",
          exit: assign({ sweeps: false }),
          states: {
            working: {
              initial: "running",
              exit: [{ type: "dismiss", params: ({ context }) => context.asked }, "forgetRequests"],
              on: {
                // This handles a prompt that was on its way when the program began a turn by itself.
                prepare: { actions: "reportPrepared" },
                run: { actions: "steer" },
                steer: { actions: "steer" },
                stop: {
                  target: "interrupting",
                  actions: [assign({ sweeps: ({ event }) => event.sweeps }), "interrupt"],
                },
                requested: {
                  actions: [
                    { type: "noteRequest", params: ({ event }) => event },
                    { type: "show", params: ({ event }) => event.id },
                  ],
                },
                answered: {
                  guard: "isAsked",
                  actions: [
                    { type: "noteAnswer", params: ({ event }) => event },
                    { type: "reply", params: ({ event }) => event.id },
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
                ended: {
                  guard: "sweeps",
                  target: "#adapter.sweeping",
                  actions: assign({ outcome: ({ event }) => event.outcome }),
                },
              },
            },
          },
          on: { ended: { target: "ready", actions: { type: "reportEnded", params: ({ event }) => event.outcome } } },
        },
      },
    },
    restarting: {
      description: "Ending a program that has another set-up than the next turn needs.",
      invoke: { src: "retire", onDone: "starting", onError: "starting" },
    },
    /** Programs leave a stopped command running in the background. */
    sweeping: {
      description: "Ending the program and all that it started.",
      invoke: { src: "retire", onDone: "down", onError: "down" },
      exit: [
        { type: "reportEnded", params: ({ context }) => context.outcome ?? { kind: "stopped" } },
        assign({ outcome: undefined }),
      ],
    },
    dead: { description: "The program did not start, or has died. The backend ends what is left of it." },
  },
});
