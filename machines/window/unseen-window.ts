import { assign, setup } from "xstate";
import { task } from "../effects.ts";
import { messageOf } from "../protocol/refusal.ts";

export type UnseenWindowEvent = { type: "needed" | "linked" | "used" | "left" };

/** The window on the service's invisible display: it runs only while kits' window parts are called. */
export const unseenWindowMachine = setup({
  types: { context: {} as { problem?: string }, events: {} as UnseenWindowEvent },
  actors: { start: task(), stop: task() },
  delays: { linkDeadline: 30_000, idle: 600_000 },
}).createMachine({
  id: "unseenWindow",
  context: {},
  initial: "off",
  states: {
    // The service manager restarts a crashed window by itself.
    off: { on: { needed: "starting", linked: "running" } },
    starting: {
      entry: assign({ problem: undefined }),
      invoke: {
        src: "start",
        onError: { target: "off", actions: assign({ problem: ({ event }) => messageOf(event.error) }) },
      },
      after: {
        linkDeadline: {
          target: "stopping",
          actions: assign({
            problem: "The window on the virtual display did not start. Run `tau service status` for details.",
          }),
        },
      },
      on: { linked: "running" },
    },
    running: { after: { idle: "stopping" }, on: { used: { target: "running", reenter: true }, left: "off" } },
    stopping: { invoke: { src: "stop", onDone: "off", onError: "off" } },
  },
});
