import { assign, setup } from "xstate";
import { action, resource, task } from "../effects.ts";

export interface TakeOverLimits {
  /** The limits on how many hosts it stops, and on how often it finds the lock held by an unknown process. */
  readonly stops: number;
  readonly silences: number;
}

/** The result of an attempt to take the state folder's lock. */
export type TakeOverEvent =
  | { type: "claimed" }
  | { type: "held.working" }
  | { type: "held.idle" }
  | { type: "held.silent" }
  | { type: "broke"; error: unknown };

/** Starts a service while a host is running: waits for that host's turns to end, stops it, and takes its place. */
export const takeOverMachine = setup({
  types: { context: {} as TakeOverLimits, input: {} as TakeOverLimits, events: {} as TakeOverEvent },
  actions: { fail: action<{ error: unknown }>(), giveUp: action() },
  actors: { claim: resource(), stopHolder: task() },
  guards: {
    mayStop: ({ context }) => context.stops > 0,
    mayPause: ({ context }) => context.silences > 0,
  },
  delays: { patience: 1000, pause: 50 },
}).createMachine({
  id: "takeOver",
  context: ({ input }) => input,
  initial: "claiming",
  states: {
    claiming: {
      invoke: { src: "claim" },
      on: {
        claimed: "serving",
        "held.working": "awaitingTurns",
        "held.idle": [
          {
            guard: "mayStop",
            target: "stoppingHolder",
            actions: assign({ stops: ({ context }) => context.stops - 1 }),
          },
          { target: "failed", actions: "giveUp" },
        ],
        // The holder is just starting, or just ending.
        "held.silent": [
          {
            guard: "mayPause",
            target: "pausing",
            actions: assign({ silences: ({ context }) => context.silences - 1 }),
          },
          { target: "failed", actions: "giveUp" },
        ],
        broke: { target: "failed", actions: { type: "fail", params: ({ event }) => event } },
      },
    },
    awaitingTurns: { after: { patience: "claiming" } },
    stoppingHolder: { invoke: { src: "stopHolder", onDone: "claiming", onError: "pausing" } },
    pausing: { after: { pause: "claiming" } },
    serving: { type: "final" },
    failed: { type: "final" },
  },
});
