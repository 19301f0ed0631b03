import { messageOf, Statechart } from "tau/kit";
import { setup } from "xstate";

/** How the awaited threads stand. `detail` is a sentence that names those that are running, or one that failed. */
export type Standing = { type: "others-running" | "other-failed"; detail: string } | { type: "others-succeeded" };

/** `unblocked`: the user has sent, stopped or removed the prompt. */
type ChainEvent = Standing | { type: "unblocked" };

/** One prompt that waits for other threads. It stores nothing: after a restart, the host reports the prompt again. */
export const chainMachine = setup({
  types: { events: {} as ChainEvent },
  actors: {
    /** Reports the first standing, and each change. */
    follow: Statechart.resource(),
    /** Safe to repeat. */
    takeOverWork: Statechart.task(),
    release: Statechart.task(),
  },
  actions: {
    showWaiting: Statechart.action<string>(),
    showFailed: Statechart.action<string>(),
    showStuck: Statechart.action<string>(),
    showUnblocked: Statechart.action(),
  },
}).createMachine({
  id: "chain",
  initial: "blocked",
  states: {
    blocked: {
      invoke: { src: "follow" },
      initial: "waiting",
      on: {
        "others-running": { target: ".waiting", actions: { type: "showWaiting", params: ({ event }) => event.detail } },
        "other-failed": { target: ".waiting", actions: { type: "showFailed", params: ({ event }) => event.detail } },
        unblocked: { target: "over", actions: "showUnblocked" },
      },
      states: {
        waiting: { description: "Waiting for all of the others to succeed.", on: { "others-succeeded": "merging" } },
        merging: {
          invoke: {
            src: "takeOverWork",
            onDone: "releasing",
            onError: {
              target: "waiting",
              actions: { type: "showStuck", params: ({ event }) => messageOf(event.error) },
            },
          },
        },
        releasing: {
          invoke: {
            src: "release",
            onDone: "#chain.over",
            onError: {
              target: "waiting",
              actions: { type: "showFailed", params: ({ event }) => messageOf(event.error) },
            },
          },
        },
      },
    },
    over: { type: "final" },
  },
});
