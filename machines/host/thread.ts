import { assign, setup, type SnapshotFrom } from "xstate";
import { action, resource, task } from "../effects.ts";
import type { Outcome } from "../protocol/prompt.ts";
import { messageOf } from "../protocol/refusal.ts";
import type { ThreadInfo, ThreadStatus } from "../protocol/thread.ts";

/** What the store says of a thread. The store is written first; the machine hears of it afterwards. */
export interface ThreadFacts {
  /** A prompt is waiting and not held, and no job is changing the thread or its checkout. */
  readonly waiting: boolean;
  readonly outcome?: Outcome;
  readonly resumeAtReset: boolean;
}

export interface ThreadInput {
  readonly facts: ThreadFacts;
  /** Why the thread's previous actor ended with work unfinished, if it did. */
  readonly cutShort?: string;
}

interface Context {
  readonly facts: ThreadFacts;
  /** The outcome of the turn that is being settled. */
  readonly ending?: Outcome;
  /** The runtime is in a turn that it began by itself, and the thread has not recorded that turn yet. */
  readonly unprompted: boolean;
}

export type ThreadActorEvent =
  | { type: "facts.changed"; facts: ThreadFacts }
  | { type: "stop" }
  | { type: "slot.granted" }
  | { type: "reset.reached" }
  | { type: "runtime.started" }
  | { type: "runtime.ended"; outcome: Outcome }
  | { type: "runtime.gone"; reason: string };

export function statusAfter(outcome: Outcome | undefined): ThreadStatus {
  if (outcome?.kind === "unavailable") return "failed";
  return !outcome || outcome.kind === "completed" || outcome.kind === "stopped" ? "idle" : outcome.kind;
}

const STOPPED: Outcome = { kind: "stopped" };
const endAsStopped = { type: "endAs", params: STOPPED } as const;

/** One thread: takes prompts from its queue, one turn at a time, and stores each step before it acts on it. */
export const threadMachine = setup({
  types: { context: {} as Context, input: {} as ThreadInput, events: {} as ThreadActorEvent },
  actions: {
    endAs: assign((_, ending: Outcome) => ({ ending, unprompted: false })),
    deliverPrompt: action(),
    deliverSteering: action(),
    stopRuntime: action(),
    resume: action(),
  },
  actors: {
    runSlot: resource(),
    resetAlarm: resource(),
    openRuntime: task(),
    markPrompt: task(),
    markUnprompted: task(),
    mendJournal: task<Outcome>(),
    settle: task<Outcome>(),
  },
  guards: {
    wasCutShort: ({ context }) => context.ending !== undefined,
    promptWaits: ({ context }) => context.facts.waiting,
    noPromptWaits: ({ context }) => !context.facts.waiting,
    runtimeIsWorking: ({ context }) => context.unprompted,
    resumesAtReset: ({ context }) => context.facts.resumeAtReset,
    restsAs: ({ context }, status: ThreadStatus) => statusAfter(context.facts.outcome) === status,
  },
  delays: { saveRetry: 2000 },
}).createMachine({
  id: "thread",
  context: ({ input }) => ({
    facts: input.facts,
    ending: input.cutShort === undefined ? undefined : { kind: "interrupted", reason: input.cutShort },
    unprompted: false,
  }),
  initial: "loading",
  on: {
    "facts.changed": { actions: assign({ facts: ({ event }) => event.facts }) },
    "runtime.started": { actions: assign({ unprompted: true }) },
    "runtime.ended": { actions: assign({ unprompted: false }) },
    "runtime.gone": { actions: assign({ unprompted: false }) },
  },
  states: {
    loading: { always: [{ guard: "wasCutShort", target: "mending" }, { target: "resting" }] },

    resting: {
      entry: assign({ ending: undefined }),
      always: [
        { guard: "runtimeIsWorking", target: "turn.live.adopting" },
        { guard: "promptWaits", target: "turn" },
      ],
      on: { "facts.changed": { target: ".choosing", actions: assign({ facts: ({ event }) => event.facts }) } },
      initial: "choosing",
      states: {
        choosing: {
          always: [
            { guard: { type: "restsAs", params: "idle" }, target: "idle" },
            { guard: { type: "restsAs", params: "failed" }, target: "failed" },
            { guard: { type: "restsAs", params: "interrupted" }, target: "interrupted" },
            { guard: "resumesAtReset", target: "awaitingReset" },
            { target: "limited" },
          ],
        },
        idle: { description: "Waiting for a prompt. A held queue waits for the user." },
        failed: { description: "The last turn failed. Waiting for a prompt." },
        interrupted: { description: "The last turn was cut short. Waiting for a prompt, or for Resume." },
        limited: { description: "A provider's limit stopped the last turn. Waiting for the user." },
        awaitingReset: {
          description: "Waiting for the provider's limit to reset.",
          invoke: { src: "resetAlarm" },
          on: { "reset.reached": { actions: "resume" } },
        },
      },
    },

    turn: {
      invoke: { src: "runSlot" },
      initial: "starting",
      states: {
        starting: {
          initial: "waitingForSlot",
          on: { stop: { target: "#thread.settling", actions: [endAsStopped, "stopRuntime"] } },
          states: {
            waitingForSlot: {
              description: "Waiting for another turn to end: threads.maxRunning are running.",
              always: [
                { guard: "runtimeIsWorking", target: "#thread.turn.live.adopting" },
                { guard: "noPromptWaits", target: "#thread.resting" },
              ],
              on: { "slot.granted": "opening" },
            },
            opening: {
              description: "Waiting for the runtime to start and open the session.",
              always: { guard: "noPromptWaits", target: "#thread.resting", actions: "stopRuntime" },
              invoke: {
                src: "openRuntime",
                onDone: "marking",
                onError: {
                  target: "#thread.settling",
                  actions: {
                    type: "endAs",
                    params: ({ event }) => ({ kind: "unavailable", reason: messageOf(event.error) }),
                  },
                },
              },
            },
            /** The marker is stored before the runtime hears the prompt, so a crash can never run it twice. */
            marking: {
              description: "Storing the turn marker.",
              invoke: {
                src: "markPrompt",
                onDone: { target: "#thread.turn.live.running", actions: "deliverPrompt" },
                onError: {
                  target: "#thread.settling",
                  actions: [
                    { type: "endAs", params: ({ event }) => ({ kind: "failed", reason: messageOf(event.error) }) },
                    "stopRuntime",
                  ],
                },
              },
              on: {
                "runtime.gone": {
                  target: "#thread.settling",
                  actions: { type: "endAs", params: ({ event }) => ({ kind: "unavailable", reason: event.reason }) },
                },
              },
            },
          },
        },
        live: {
          entry: assign({ unprompted: false }),
          initial: "running",
          on: {
            stop: { target: ".stopping", actions: "stopRuntime" },
            "runtime.ended": {
              target: "#thread.settling",
              actions: { type: "endAs", params: ({ event }) => event.outcome },
            },
            "runtime.gone": {
              target: "#thread.mending",
              actions: { type: "endAs", params: ({ event }) => ({ kind: "interrupted", reason: event.reason }) },
            },
          },
          states: {
            /** The turn runs whether or not its marker can be stored. */
            adopting: { invoke: { src: "markUnprompted", onDone: "running", onError: "running" } },
            running: {
              description: "Waiting for the runtime to end its turn.",
              entry: "deliverSteering",
              on: { "facts.changed": { actions: [assign({ facts: ({ event }) => event.facts }), "deliverSteering"] } },
            },
            stopping: {
              description: "Waiting for the runtime to stop.",
              on: {
                stop: {},
                "runtime.ended": { target: "#thread.settling", actions: endAsStopped },
                "runtime.gone": { target: "#thread.mending", actions: endAsStopped },
              },
            },
          },
        },
      },
    },

    /** A journal that cannot be mended must not keep the thread from settling. */
    mending: {
      description: "Closing what a dead runtime left open.",
      invoke: {
        src: "mendJournal",
        input: ({ context }) => context.ending ?? STOPPED,
        onDone: "settling",
        onError: "settling",
      },
    },
    settling: {
      description: "Storing the turn's end.",
      invoke: {
        src: "settle",
        input: ({ context }) => context.ending ?? STOPPED,
        onDone: "resting",
        onError: "unsaved",
      },
    },
    unsaved: {
      description: "The turn's end could not be stored. Waiting to try again.",
      after: { saveRetry: "settling" },
    },
  },
});

export type ThreadSnapshot = SnapshotFrom<typeof threadMachine>;

export function phaseOf(snapshot: ThreadSnapshot): ThreadInfo["phase"] {
  if (snapshot.matches("resting")) return undefined;
  if (snapshot.matches("unsaved")) return "saving";
  if (snapshot.matches({ turn: { starting: "waitingForSlot" } })) return "slot";
  if (snapshot.matches({ turn: "starting" })) return "starting";
  return snapshot.matches({ turn: { live: "stopping" } }) ? "stopping" : "working";
}
