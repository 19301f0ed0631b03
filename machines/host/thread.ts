import { type AnyActorRef, assign, enqueueActions, setup } from "xstate";
import { action, resource } from "../effects.ts";
import type { Outcome } from "../protocol/prompt.ts";
import type { ThreadStatus } from "../protocol/thread.ts";
import { backendMachine } from "./backend.ts";
import { lifecycleQueueMachine } from "./lifecycle-queue.ts";
import { type Phase, type ThreadFacts, type TurnEvent, type TurnInput, turnMachine } from "./turn.ts";

interface Context extends TurnInput {
  readonly facts: ThreadFacts;
  /** How far the open turn is. It is missing while the thread rests. */
  readonly phase?: Phase;
  /** A stop has been asked for, and its turn is not over yet. */
  readonly stopping: boolean;
}

export type ThreadActorEvent =
  | TurnEvent
  | { type: "phase-changed"; phase: Phase }
  | { type: "reset-reached" | "shut-down" };

export function statusAfter(outcome: Outcome | undefined): ThreadStatus {
  if (outcome?.kind === "unavailable") return "failed";
  return !outcome || outcome.kind === "completed" || outcome.kind === "stopped" ? "idle" : outcome.kind;
}

/** One thread. It runs the prompts of its queue one turn at a time, and passes its children's reports to that turn. */
export const threadMachine = setup({
  types: {
    context: {} as Context,
    input: {} as { facts: ThreadFacts; cutShort?: string },
    events: {} as ThreadActorEvent,
  },
  actions: {
    noteFacts: assign((_, { facts }: { facts: ThreadFacts }) => ({ facts })),
    noteUnprompted: assign((_, unprompted: boolean) => ({ unprompted })),
    tellTurn: enqueueActions(({ enqueue, system, event }) => {
      const turn = system.get("turn") as AnyActorRef | undefined;
      if (turn) enqueue.sendTo(turn, event);
    }),
    /** Dismisses the open questions of kits, and cancels the running tool calls. */
    cancelCalls: action(),
    forgetRuntime: action(),
    resume: action(),
  },
  actors: { lifecycle: lifecycleQueueMachine, backend: backendMachine, turn: turnMachine, resetAlarm: resource() },
  guards: {
    hasWork: ({ context }) => context.cutShort !== undefined || context.unprompted || context.facts.waiting,
    resumesAtReset: ({ context }) => context.facts.resumeAtReset,
    restsAs: ({ context }, status: ThreadStatus) => statusAfter(context.facts.outcome) === status,
  },
}).createMachine({
  id: "thread",
  context: ({ input }) => ({ ...input, unprompted: false, stopping: false }),
  invoke: [
    { src: "lifecycle", id: "lifecycle", systemId: "lifecycle" },
    { src: "backend", id: "backend", systemId: "backend" },
  ],
  initial: "resting",
  on: {
    "facts-changed": { actions: [{ type: "noteFacts", params: ({ event }) => event }, "tellTurn"] },
    "turn-started": { actions: [{ type: "noteUnprompted", params: true }, "tellTurn"] },
    "turn-ended": { actions: [{ type: "noteUnprompted", params: false }, "cancelCalls", "tellTurn"] },
    "runtime-closed": {
      actions: [{ type: "noteUnprompted", params: false }, "cancelCalls", "forgetRuntime", "tellTurn"],
    },
    "runtime-opening": { actions: "tellTurn" },
    "runtime-ready": { actions: "tellTurn" },
    "job-started": { actions: "tellTurn" },
    "shut-down": ".shutDown",
  },
  states: {
    resting: {
      entry: assign({ phase: undefined, stopping: false }),
      always: { guard: "hasWork", target: "turn" },
      on: { "facts-changed": { target: ".choosing", actions: { type: "noteFacts", params: ({ event }) => event } } },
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
          on: { "reset-reached": { actions: "resume" } },
        },
      },
    },

    turn: {
      description: "Waiting for its turn to end.",
      entry: assign({
        phase: ({ context }) => (context.cutShort === undefined && !context.unprompted ? "starting" : "working"),
      }),
      exit: assign({ cutShort: undefined }),
      invoke: {
        src: "turn",
        id: "turn",
        systemId: "turn",
        input: ({ context: { unprompted, cutShort } }) => ({ unprompted, cutShort }),
        onDone: {
          target: "resting",
          actions: enqueueActions(
            ({ enqueue, event: { output } }) => output.lateStop && enqueue.raise(output.lateStop),
          ),
        },
      },
      // A stop does not wait for a store that refuses writes.
      on: {
        stop: {
          actions: [assign({ stopping: ({ context }) => context.phase !== "saving" }), "cancelCalls", "tellTurn"],
        },
        "phase-changed": {
          actions: assign(({ context, event: { phase } }) => ({
            phase,
            stopping: context.stopping && phase !== "saving",
          })),
        },
      },
    },

    shutDown: {
      description: "The host is quitting. An open turn keeps its marker, so the next host finds it interrupted.",
    },
  },
});
