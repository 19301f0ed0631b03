import { assign, setup } from "xstate";
import { action } from "../effects.ts";

type SpareEvent =
  /** A page shows a thread that has no process. With `soon`, the user is typing a prompt. */
  | { type: "launch-expected"; soon: boolean }
  /** A thread has got its process. If there was a spare, `taken` came first. */
  | { type: "launched" }
  | { type: "host-started" | "taken" };

/** Decides when to start a Pi process that waits for the next thread. */
export const spareWorkerMachine = setup({
  types: { context: {} as { announced: boolean }, events: {} as SpareEvent },
  actions: { startSpare: action(), noteAnnounced: assign({ announced: true }) },
  guards: { wasAnnounced: ({ context }) => context.announced, isSoon: (_, { soon }: { soon: boolean }) => soon },
  // The spare starts after the work at hand has had the processor.
  delays: { pause: 1500 },
}).createMachine({
  id: "spareWorker",
  context: { announced: false },
  initial: "none",
  on: {
    "launch-expected": [
      { guard: { type: "isSoon", params: ({ event }) => event }, target: ".ready", actions: "noteAnnounced" },
      { target: ".due", actions: "noteAnnounced" },
    ],
    // A page that announced this launch will announce the next one too.
    launched: [{ guard: "wasAnnounced", target: ".none", actions: assign({ announced: false }) }, { target: ".due" }],
  },
  states: {
    none: { on: { "host-started": "due" } },
    due: { description: "Waiting for a pause in the work.", after: { pause: "ready" } },
    ready: {
      description: "A process has loaded Pi, or is loading it.",
      entry: "startSpare",
      on: { taken: "due", "launch-expected": { actions: "noteAnnounced" } },
    },
  },
});
