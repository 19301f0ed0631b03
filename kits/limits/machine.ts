import { Statechart } from "tau/kit";
import { assign, setup } from "xstate";
import type { Step } from "./plan.ts";

interface Context {
  readonly step?: Step;
}

const stepOf = ({ context }: { context: Context }): Step => Statechart.required(context.step);
const logFailure = { type: "logFailure", params: ({ event }: { event: { error: unknown } }) => event } as const;
const giveUp = { target: "#fallback.ending", actions: logFailure } as const;
/** The step is stored as tried, so the next choice is another one. */
const tryNext = { target: "choosing", actions: logFailure } as const;

/** One usage limit that has stopped unattended work. Each step is stored before it is taken, and is safe to repeat. */
export const fallbackMachine = setup({
  types: { context: {} as Context, input: {} as Context, events: {} as { type: "stop" } },
  actors: {
    /** Waits until the thread rests. Returns nothing if it is not limited any more, or if there is no way to go on. */
    choose: Statechart.task<unknown, Step | undefined>(),
    switchModel: Statechart.task<Step>(),
    /** Returns whether the other runtime has ended the work, for better or worse, so that none is left here. */
    handOver: Statechart.task<Step, boolean>(),
    /** Resolves once the thread has gone on, or the user has cancelled that. */
    awaitReset: Statechart.task(),
    cancel: Statechart.task<Step | undefined>(),
    end: Statechart.task(),
  },
  actions: { logFailure: Statechart.action<{ error: unknown }>() },
  guards: {
    stepIs: ({ context }, kind: Step["kind"]) => context.step?.kind === kind,
    hasStep: ({ context }) => context.step !== undefined,
  },
  delays: { retry: 30_000 },
}).createMachine({
  id: "fallback",
  context: ({ input }) => input,
  initial: "limited",
  states: {
    limited: {
      initial: "starting",
      on: { stop: "cancelling" },
      states: {
        starting: { always: [{ guard: "hasStep", target: "chosen" }, { target: "choosing" }] },
        choosing: {
          invoke: {
            src: "choose",
            onDone: { target: "chosen", actions: assign({ step: ({ event }) => event.output }) },
            onError: giveUp,
          },
        },
        chosen: {
          always: [
            { guard: { type: "stepIs", params: "model" }, target: "switching" },
            { guard: { type: "stepIs", params: "runtime" }, target: "handedOver" },
            { guard: { type: "stepIs", params: "reset" }, target: "awaitingReset" },
            { target: "#fallback.ending" },
          ],
        },
        switching: { invoke: { src: "switchModel", input: stepOf, onDone: "#fallback.ending", onError: tryNext } },
        handedOver: {
          description: "Waiting for a thread on another runtime to do the work.",
          invoke: {
            src: "handOver",
            input: stepOf,
            onDone: [{ guard: ({ event }) => event.output, target: "#fallback.ending" }, { target: "choosing" }],
            onError: tryNext,
          },
        },
        awaitingReset: {
          description: "Waiting for the limit to reset.",
          invoke: { src: "awaitReset", onDone: "#fallback.ending", onError: giveUp },
        },
      },
    },
    cancelling: { invoke: { src: "cancel", input: ({ context }) => context.step, onDone: "ending", onError: giveUp } },
    ending: { invoke: { src: "end", onDone: "over", onError: { target: "unstored", actions: logFailure } } },
    unstored: { description: "The end could not be stored. Waiting to try again.", after: { retry: "ending" } },
    over: { type: "final" },
  },
});
