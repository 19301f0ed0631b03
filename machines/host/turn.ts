import { and, type AnyActorRef, assign, not, or, sendParent, sendTo, setup, stateIn } from "xstate";
import { action, required, resource, task } from "../effects.ts";
import type { Outcome, Prompt } from "../protocol/prompt.ts";
import { messageOf } from "../protocol/refusal.ts";
import type { ThreadInfo } from "../protocol/thread.ts";
import type { BackendEvent, BackendReport, SessionOwner } from "./backend.ts";
import type { LifecycleEvent } from "./lifecycle-queue.ts";

/** What the store says of a thread. The store is written first; the machine hears of it afterwards. */
export interface ThreadFacts {
  /** A prompt is waiting and not held, and no job is changing the thread or its checkout. */
  readonly waiting: boolean;
  readonly outcome?: Outcome;
  readonly resumeAtReset: boolean;
}

/** A prompt on its way to the runtime. */
export interface Delivery {
  readonly prompt: Prompt;
  /** It could change files with no call passing the host's gate, as a `!` or an extension's command can. */
  readonly bypassesGate: boolean;
}

export interface TurnInput {
  /** The runtime has begun this turn by itself. */
  readonly unprompted: boolean;
  /** The thread's previous actor left this turn unfinished, for this reason. */
  readonly cutShort?: string;
}

/** `queued` names the prompts that are to be held. One that is sent after the stop runs at once. */
export interface Stop {
  type: "stop";
  queued: readonly string[];
}

/** What the thread passes on to its turn. */
export type TurnEvent =
  | BackendReport
  | Stop
  /** `steering` is the next prompt, if it can join the running turn. */
  | { type: "facts-changed"; facts: ThreadFacts; steering?: Delivery }
  | { type: "job-started"; job: string };

type OwnEvent =
  | { type: "slot-granted" | "slot-refused" }
  /** A tool call waits for the turn hooks. */
  | { type: "tool-called" }
  /** A tool call waits for other threads, which may use this turn's slot meanwhile. */
  | { type: "wait-started" | "wait-ended" };

interface Context extends TurnInput {
  readonly opener?: Delivery;
  readonly steering?: Delivery;
  /** The owner that the runtime was last opened for, and why that failed if it did. */
  readonly owner?: SessionOwner;
  readonly failure?: string;
  readonly waits: number;
  readonly outcome?: Outcome;
  readonly stop?: Stop;
  /** A stop that came after the turn's end, and so is meant for the next turn. */
  readonly lateStop?: Stop;
}

export type Phase = NonNullable<ThreadInfo["phase"]>;

const OPEN_JOB = "open";
const interrupt = { type: "tellBackend", params: { type: "interrupt" } } as const;
const endAsStopped = { type: "endAs", params: { kind: "stopped" } } as const;
const endAsUnavailable = {
  target: "#ending",
  actions: {
    type: "endAs",
    params: ({ event }: { event: { error: unknown } }): Outcome => ({
      kind: "unavailable",
      reason: messageOf(event.error),
    }),
  },
} as const;

/** One turn, from the wait for a run slot until its end is stored. Each step is stored before the runtime hears of it. */
export const turnMachine = setup({
  types: {
    context: {} as Context,
    input: {} as TurnInput,
    events: {} as TurnEvent | OwnEvent,
    output: {} as { lateStop?: Stop },
    tags: {} as "holdsCalls" | "needsSlot",
  },
  actions: {
    tellBackend: sendTo(
      ({ system }) => system.get("backend") as AnyActorRef,
      (_, event: BackendEvent) => event,
    ),
    tellLifecycle: sendTo(
      ({ system }) => system.get("lifecycle") as AnyActorRef,
      (_, type: LifecycleEvent["type"]) => ({ type, job: OPEN_JOB }),
    ),
    showPhase: sendParent((_, phase: Phase) => ({ type: "phase-changed", phase })),
    endAs: assign((_, outcome: Outcome) => ({ outcome })),
    noteStop: assign({ stop: ({ event }) => event as Stop }),
    countWait: assign({ waits: ({ context }, change: number) => context.waits + change }),
    announce: action(),
    /** Kits are told of the end even if they were not told of a beginning, as after a crash, but nothing waits for them. */
    endHooksUnawaited: action(),
  },
  actors: {
    runSlot: resource<{ first: boolean }>(),
    prepareFolder: task(),
    /** Throws if the thread cannot run now. Returns the session's owner, if it has one. */
    checkThread: task<unknown, SessionOwner | undefined>(),
    markPrompt: task<unknown, Delivery>(),
    markUnprompted: task(),
    markSteering: task<Prompt, Prompt>(),
    beginHooks: task<Prompt | undefined>(),
    endHooks: task<Outcome | undefined>(),
    mendJournal: task<Outcome>(),
    settle: task<{ outcome: Outcome; queuedAtStop?: readonly string[] }>(),
  },
  guards: {
    wasCutShort: ({ context }) => context.cutShort !== undefined,
    isUnprompted: ({ context }) => context.unprompted,
    wasWithdrawn: ({ event }) => event.type === "facts-changed" && !event.facts.waiting,
    isOpenJob: ({ event }) => event.type === "job-started" && event.job === OPEN_JOB,
    failedForThisOwner: ({ context }, owner: SessionOwner | undefined) =>
      context.failure !== undefined && owner === context.owner,
    openerBypassesGate: ({ context }) => context.opener?.bypassesGate === true,
    openerPassesGate: ({ context }) => context.opener?.bypassesGate === false,
    steeringBypassesGate: ({ context }) => context.steering?.bypassesGate === true,
    steeringPassesGate: ({ context }) => context.steering?.bypassesGate === false,
    hooksAreReady: stateIn("#hooksReady"),
    mayDeliver: or(["openerPassesGate", "hooksAreReady"]),
    maySteer: or(["steeringPassesGate", and(["steeringBypassesGate", "hooksAreReady"])]),
    needsHooksNow: or([stateIn("#adopting"), "openerBypassesGate"]),
    hooksHaveEnded: stateIn("#hooksEnded"),
    isLive: stateIn("#live"),
    isSettling: stateIn("#settling"),
    isLastWait: ({ context }) => context.waits === 1,
    hasSlot: stateIn("#slotHeld"),
    mustReturnSlot: and([stateIn("#ending"), not(stateIn("#slotReturned"))]),
  },
  delays: { hooksHeadStart: 100, saveRetry: 2000 },
}).createMachine({
  id: "turn",
  context: ({ input }) => ({ ...input, waits: 0 }),
  output: ({ context }) => ({ lateStop: context.lateStop }),
  initial: "open",
  states: {
    open: {
      type: "parallel",
      states: {
        work: {
          initial: "choosing",
          on: {
            "facts-changed": { actions: assign({ steering: ({ event }) => event.steering }) },
          },
          states: {
            choosing: {
              always: [
                {
                  guard: "wasCutShort",
                  target: "ending.mending",
                  actions: {
                    type: "endAs",
                    params: ({ context }) => ({ kind: "interrupted", reason: context.cutShort }),
                  },
                },
                { guard: "isUnprompted", target: "live.adopting", actions: "announce" },
                { target: "starting", actions: "announce" },
              ],
            },

            starting: {
              initial: "waitingForSlot",
              on: {
                stop: { target: "ending", actions: ["noteStop", endAsStopped, interrupt] },
                "facts-changed": { guard: "wasWithdrawn", target: "#turn.done", actions: interrupt },
                // The prompt stays queued for the next turn.
                "turn-started": "live.adopting",
              },
              states: {
                waitingForSlot: {
                  description: "Waiting for another turn to end: threads.maxRunning are running.",
                  always: { guard: "hasSlot", target: "preparingFolder" },
                  on: { "slot-refused": { actions: { type: "showPhase", params: "slot" } } },
                },
                preparingFolder: {
                  description: "Waiting for the thread's folder to be ready.",
                  entry: { type: "showPhase", params: "starting" },
                  invoke: { src: "prepareFolder", onDone: "opening", onError: endAsUnavailable },
                },
                opening: {
                  entry: { type: "tellLifecycle", params: "job-added" },
                  exit: { type: "tellLifecycle", params: "job-removed" },
                  initial: "queued",
                  states: {
                    queued: {
                      description: "Waiting for an earlier operation on the thread to end.",
                      on: { "job-started": { guard: "isOpenJob", target: "checking" } },
                    },
                    /** A start that failed is tried again only if the session's owner has changed meanwhile. */
                    checking: {
                      invoke: {
                        src: "checkThread",
                        onDone: [
                          {
                            guard: { type: "failedForThisOwner", params: ({ event }) => event.output },
                            target: "#ending",
                            actions: {
                              type: "endAs",
                              params: ({ context }) => ({ kind: "unavailable", reason: context.failure }),
                            },
                          },
                          {
                            target: "asking",
                            actions: [
                              assign(({ event }) => ({ owner: event.output, failure: undefined })),
                              { type: "tellBackend", params: ({ event }) => ({ type: "open", owner: event.output }) },
                            ],
                          },
                        ],
                        onError: endAsUnavailable,
                      },
                    },
                    asking: {
                      description: "Waiting for the previous runtime to close.",
                      on: { "runtime-opening": "loading", "runtime-closed": "checking" },
                    },
                    loading: {
                      description: "Waiting for the runtime to start and open the session.",
                      on: {
                        "runtime-ready": "#marking",
                        "runtime-closed": {
                          target: "checking",
                          actions: assign({ failure: ({ event }) => event.reason }),
                        },
                      },
                    },
                  },
                },
              },
            },

            /** The marker is stored before the runtime hears the prompt, so a crash can never run it twice. */
            marking: {
              id: "marking",
              initial: "storing",
              on: {
                stop: { target: "ending", actions: ["noteStop", endAsStopped, interrupt] },
                "runtime-closed": {
                  target: "ending",
                  actions: { type: "endAs", params: ({ event }) => ({ kind: "unavailable", reason: event.reason }) },
                },
              },
              states: {
                storing: {
                  description: "Storing the turn marker.",
                  invoke: {
                    src: "markPrompt",
                    onDone: { target: "stored", actions: assign({ opener: ({ event }) => event.output }) },
                    onError: {
                      target: "#ending",
                      actions: [
                        { type: "endAs", params: ({ event }) => ({ kind: "failed", reason: messageOf(event.error) }) },
                        interrupt,
                      ],
                    },
                  },
                },
                stored: {
                  description: "Waiting for the kits' turn hooks, because this prompt does not pass the host's gate.",
                  always: {
                    guard: "mayDeliver",
                    target: "#live",
                    actions: {
                      type: "tellBackend",
                      params: ({ context }) => ({ type: "run", prompt: required(context.opener).prompt }),
                    },
                  },
                },
              },
            },

            live: {
              id: "live",
              entry: { type: "showPhase", params: "working" },
              initial: "running",
              on: {
                stop: { target: ".stopping", actions: ["noteStop", interrupt] },
                "turn-ended": { target: "ending", actions: { type: "endAs", params: ({ event }) => event.outcome } },
                "runtime-closed": {
                  target: "ending.mending",
                  actions: { type: "endAs", params: ({ event }) => ({ kind: "interrupted", reason: event.reason }) },
                },
              },
              states: {
                /** The turn runs whether or not its marker can be stored. */
                adopting: { id: "adopting", invoke: { src: "markUnprompted", onDone: "running", onError: "running" } },
                running: {
                  description: "Waiting for the runtime to end its turn.",
                  always: { guard: "maySteer", target: "steering" },
                },
                /** If the store refuses the write, the prompt stays queued. */
                steering: {
                  invoke: {
                    src: "markSteering",
                    input: ({ context }) => required(context.steering).prompt,
                    onDone: {
                      target: "running",
                      actions: {
                        type: "tellBackend",
                        params: ({ event }) => ({ type: "steer", prompt: event.output }),
                      },
                    },
                    onError: { target: "running", actions: assign({ steering: undefined }) },
                  },
                },
                stopping: {
                  description: "Waiting for the runtime to stop.",
                  entry: { type: "showPhase", params: "stopping" },
                  on: {
                    stop: { actions: "noteStop" },
                    "turn-ended": { target: "#ending", actions: endAsStopped },
                    "runtime-closed": { target: "#ending.mending", actions: endAsStopped },
                  },
                },
              },
            },

            ending: {
              id: "ending",
              entry: { type: "showPhase", params: "working" },
              initial: "settling",
              on: { stop: { actions: "noteStop" } },
              states: {
                /** A journal that cannot be mended must not keep the turn from settling. */
                mending: {
                  description: "Closing what a dead runtime left open.",
                  invoke: {
                    src: "mendJournal",
                    input: ({ context }) => required(context.outcome),
                    onDone: "settling",
                    onError: "settling",
                  },
                },
                /** The runtime may have begun another turn by itself. Its calls wait until the thread has adopted it. */
                settling: {
                  id: "settling",
                  tags: "holdsCalls",
                  initial: "awaitingHooks",
                  on: { stop: { actions: assign({ lateStop: ({ event }) => event }) } },
                  states: {
                    awaitingHooks: {
                      description: "Waiting for the kits' turn hooks to record the turn's end.",
                      always: { guard: "hooksHaveEnded", target: "storing" },
                    },
                    storing: {
                      description: "Storing the turn's end.",
                      invoke: {
                        src: "settle",
                        input: ({ context }) => ({
                          outcome: required(context.outcome),
                          queuedAtStop: context.stop?.queued,
                        }),
                        onDone: "#turn.done",
                        onError: {
                          target: "#ending.unsaved",
                          actions: assign(({ context }) => ({
                            stop: context.lateStop ?? context.stop,
                            lateStop: undefined,
                          })),
                        },
                      },
                    },
                  },
                },
                unsaved: {
                  description: "The turn's end could not be stored. Waiting to try again.",
                  entry: { type: "showPhase", params: "saving" },
                  after: { saveRetry: "settling" },
                },
              },
            },
          },
        },

        slot: {
          initial: "wanted",
          always: { guard: "mustReturnSlot", target: ".returned" },
          states: {
            /** A turn that has lent its slot goes ahead of those that have not begun. */
            wanted: {
              invoke: { src: "runSlot", input: ({ event }) => ({ first: event.type === "wait-ended" }) },
              initial: "inLine",
              on: { "wait-started": { target: "lent", actions: { type: "countWait", params: 1 } } },
              states: { inLine: { tags: "needsSlot", on: { "slot-granted": "held" } }, held: { id: "slotHeld" } },
            },
            lent: {
              description: "Other threads can use the slot while this turn only waits for them.",
              on: {
                "wait-started": { actions: { type: "countWait", params: 1 } },
                "wait-ended": [
                  { guard: "isLastWait", target: "wanted", actions: { type: "countWait", params: -1 } },
                  { actions: { type: "countWait", params: -1 } },
                ],
              },
            },
            returned: { id: "slotReturned" },
          },
        },

        hooks: {
          initial: "notBegun",
          states: {
            notBegun: {
              always: [
                { guard: "needsHooksNow", target: "beginning" },
                { guard: "isLive", target: "postponed" },
                { guard: "isSettling", target: "ended", actions: "endHooksUnawaited" },
              ],
            },
            /** The hooks start a moment later, so that they do not delay the runtime's request. */
            postponed: {
              tags: "holdsCalls",
              always: { guard: "isSettling", target: "beginningLate" },
              after: { hooksHeadStart: "beginning" },
              on: { "tool-called": "beginning" },
            },
            beginning: {
              tags: "holdsCalls",
              always: { guard: "isSettling", target: "ending" },
              invoke: {
                src: "beginHooks",
                input: ({ context }) => context.opener?.prompt,
                onDone: "ready",
                onError: "ready",
              },
            },
            beginningLate: {
              invoke: {
                src: "beginHooks",
                input: ({ context }) => context.opener?.prompt,
                onDone: "ending",
                onError: "ending",
              },
            },
            ready: { id: "hooksReady", always: { guard: "isSettling", target: "ending" } },
            ending: {
              invoke: { src: "endHooks", input: ({ context }) => context.outcome, onDone: "ended", onError: "ended" },
            },
            ended: { id: "hooksEnded" },
          },
        },
      },
    },
    done: { type: "final" },
  },
});
