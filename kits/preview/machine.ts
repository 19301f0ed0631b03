import { Statechart } from "tau/kit";
import { assign, setup, stateIn } from "xstate";

const CLOSE_DEADLINE_MS = 10_000;

export type BrowserEvent =
  | { type: "open" }
  /** A call or a panel uses it, until `released`. */
  | { type: "held" }
  | { type: "released" }
  /** It is not wanted any more, or has died. */
  | { type: "end" };

/** The life of Preview's browser, and of each thread's page in it. An open page holds the browser. */
export const previewBrowserMachine = setup({
  types: { context: {} as { users: number }, events: {} as BrowserEvent },
  actors: { launch: Statechart.task(), close: Statechart.task() },
  guards: { isUsed: ({ context }) => context.users > 0, isUnused: ({ context }) => context.users === 0 },
  delays: { idle: 0, closeDeadline: CLOSE_DEADLINE_MS },
}).createMachine({
  id: "previewBrowser",
  context: { users: 0 },
  initial: "closed",
  on: {
    held: { actions: assign({ users: ({ context }) => context.users + 1 }) },
    released: { actions: assign({ users: ({ context }) => context.users - 1 }) },
  },
  states: {
    closed: { on: { open: "launching" } },
    launching: {
      invoke: {
        src: "launch",
        onDone: [{ guard: stateIn({ launching: "wanted" }), target: "open" }, { target: "closing" }],
        // The launch may have got halfway, so it is cleaned up.
        onError: "closing",
      },
      initial: "wanted",
      states: {
        wanted: { on: { end: "abandoned" } },
        abandoned: { description: "A launch cannot be taken back, so what it makes is closed." },
      },
    },
    open: {
      initial: "used",
      on: { end: "closing" },
      states: {
        used: { always: { guard: "isUnused", target: "unused" } },
        unused: { always: { guard: "isUsed", target: "used" }, after: { idle: "#previewBrowser.closing" } },
      },
    },
    closing: { invoke: { src: "close", onDone: "closed", onError: "closed" }, after: { closeDeadline: "closed" } },
  },
});
