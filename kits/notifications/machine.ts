import { Statechart } from "tau/kit";
import { assign, setup } from "xstate";

/** Time for a page that shows the thread to say so. Asking each time is reliable even after a dead socket. */
const GRACE_MS = 3000;
const RETRY_DELAYS_MS = [2000, 30_000, 300_000];

/** One push notification about a thread, until it is delivered or no longer needed. */
export const pushMachine = setup({
  types: {
    context: {} as { failures: number },
    /** Someone has seen it, or the thread has moved on. */
    events: {} as { type: "settled" },
  },
  actors: { deliver: Statechart.task() },
  guards: { mayRetry: ({ context }) => context.failures < RETRY_DELAYS_MS.length },
  delays: { grace: GRACE_MS, retry: ({ context }) => RETRY_DELAYS_MS[context.failures - 1] ?? 0 },
}).createMachine({
  id: "push",
  context: { failures: 0 },
  initial: "holding",
  on: { settled: ".over" },
  states: {
    holding: { description: "A page that shows the thread may yet say so.", after: { grace: "delivering" } },
    delivering: {
      invoke: {
        src: "deliver",
        onDone: "over",
        onError: [{ guard: "mayRetry", target: "resting" }, { target: "over" }],
      },
    },
    resting: { entry: assign({ failures: ({ context }) => context.failures + 1 }), after: { retry: "delivering" } },
    over: { type: "final" },
  },
});
