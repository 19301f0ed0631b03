import { Statechart } from "tau/kit";
import { setup } from "xstate";

/** Time for a shell to save its history, and for an editor its swap file. */
const GRACE_MS = 1000;

export type TerminalEvent = { type: "close" } | { type: "exited"; failure?: string };

export const terminalMachine = setup({
  types: { events: {} as TerminalEvent },
  actions: {
    hangUp: Statechart.action(),
    showFailure: Statechart.action<string | undefined>(),
    unlist: Statechart.action(),
    killAll: Statechart.action(),
  },
  guards: { hasFailed: ({ event }) => event.type === "exited" && event.failure !== undefined },
  delays: { grace: GRACE_MS },
}).createMachine({
  id: "terminal",
  initial: "running",
  states: {
    running: {
      on: {
        close: { target: "closing", actions: "hangUp" },
        exited: [
          {
            guard: "hasFailed",
            target: "failed",
            actions: { type: "showFailure", params: ({ event }) => event.failure },
          },
          { target: "closing" },
        ],
      },
    },
    // The shell's last output stays on screen.
    failed: { on: { close: "closing" } },
    closing: { entry: "unlist", after: { grace: "gone" } },
    gone: { type: "final", entry: "killAll" },
  },
});
