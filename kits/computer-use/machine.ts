import { Statechart } from "tau/kit";
import { setup } from "xstate";

export type ControlEvent =
  | { type: "opened" }
  | { type: "closed" }
  | { type: "take-over" }
  | { type: "hand-back" }
  /** The agent has taken a screenshot. */
  | { type: "looked" }
  | { type: "turn-stopped" };

/** Who may use a thread's screen. Releasing either resource ends the input that is under way. */
export const screenControlMachine = setup({
  types: { events: {} as ControlEvent },
  actors: { agentControl: Statechart.resource(), userControl: Statechart.resource() },
  actions: { close: Statechart.action() },
}).createMachine({
  id: "screenControl",
  initial: "off",
  states: {
    // The screen may be opening.
    off: { on: { opened: "agent", "turn-stopped": { actions: "close" } } },
    agent: {
      invoke: { src: "agentControl" },
      on: { "take-over": "user", closed: "off", "turn-stopped": { actions: "close" } },
      initial: "informed",
      states: {
        informed: {},
        outdated: {
          description: "The user may have changed the screen, so the agent must look before it acts.",
          on: { looked: "informed" },
        },
      },
    },
    user: {
      description: "Stopping the turn leaves the screen open, because the user is working on it.",
      invoke: { src: "userControl" },
      on: { "hand-back": "agent.outdated", closed: "off" },
    },
  },
});
