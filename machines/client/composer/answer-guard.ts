import { setup } from "xstate";

/** Longer than the gap in a double press, and shorter than it takes to read a command. */
const SETTLE_MS = 600;

/** Decides when a question takes an answer, so that a click or key meant for something else cannot answer it. */
export const answerGuardMachine = setup({
  types: {
    /** `shown`: the question, or a further part of it, has come into view. `pressed`: any key, or a click on an answer. */
    events: {} as { type: "shown" | "hidden" | "pressed" },
  },
  delays: { settle: SETTLE_MS },
}).createMachine({
  id: "answerGuard",
  initial: "hidden",
  on: { shown: ".settling", hidden: ".hidden" },
  states: {
    hidden: {},
    settling: {
      description: "Each press starts the wait again, so no run of fast presses gets through.",
      on: { pressed: { target: "settling", reenter: true } },
      after: { settle: "ready" },
    },
    ready: {},
  },
});
