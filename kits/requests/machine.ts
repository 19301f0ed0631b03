import { Statechart } from "tau/kit";
import { assign, setup } from "xstate";
import type { Where } from "./protocol.ts";

export type FollowerEvent =
  | { type: "shown"; where: Where }
  | { type: "hidden" }
  /** The window has the focus again. */
  | { type: "nudged" }
  /** The host has answered about a folder, whoever asked. */
  | { type: "learned"; cwd: string; pending: boolean };

/** When a page asks about the request of the thread on screen. */
export const requestFollowerMachine = setup({
  types: { context: {} as { where?: Where }, events: {} as FollowerEvent },
  actors: { look: Statechart.resource<Where | undefined>() },
  guards: {
    isOnScreen: ({ context, event }) => event.type === "learned" && event.cwd === context.where?.cwd,
    isPendingOnScreen: ({ context, event }) =>
      event.type === "learned" && event.cwd === context.where?.cwd && event.pending,
  },
  delays: { settled: 300, poll: 15_000 },
}).createMachine({
  id: "requestFollower",
  context: {},
  initial: "hidden",
  on: { shown: { target: ".arriving", actions: assign({ where: ({ event }) => event.where }) } },
  states: {
    hidden: {},
    arriving: {
      description: "Stepping through threads asks nothing.",
      after: { settled: "following" },
      on: { hidden: "hidden" },
    },
    following: {
      initial: "asking",
      on: {
        hidden: "hidden",
        learned: [
          { guard: "isPendingOnScreen", target: ".waiting" },
          { guard: "isOnScreen", target: ".resting" },
        ],
      },
      states: {
        asking: { invoke: { src: "look", input: ({ context }) => context.where } },
        waiting: { description: "Checks are pending.", after: { poll: "asking" }, on: { nudged: "asking" } },
        resting: { on: { nudged: "asking" } },
      },
    },
  },
});
