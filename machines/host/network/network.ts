import { assign, setup } from "xstate";
import { action, resource } from "../../effects.ts";

/** Node is not told when an interface comes or goes. */
const RECHECK_MS = 30_000;

export type NetworkEvent =
  /** `wanted` is whether the settings or a kit ask for any listener. */
  { type: "configured"; wanted: boolean } | { type: "files.changed" } | { type: "surveyed"; plan: unknown };

/** Decides when the network interfaces are checked. Only the newest check sets up the listeners. */
export const networkMachine = setup({
  types: { context: {} as { thorough: boolean }, events: {} as NetworkEvent },
  actions: { arrange: action<{ plan: unknown }>(), closeAll: action() },
  actors: { survey: resource<boolean>(), watchFiles: resource() },
  guards: { wanted: ({ event }) => event.type === "configured" && event.wanted },
  delays: { recheck: RECHECK_MS },
}).createMachine({
  id: "network",
  context: { thorough: false },
  initial: "off",
  on: {
    configured: [{ guard: "wanted", target: ".on", actions: assign({ thorough: true }) }, { target: ".off" }],
  },
  states: {
    off: { entry: "closeAll" },
    on: {
      invoke: { src: "watchFiles" },
      initial: "surveying",
      on: { "files.changed": ".surveying" },
      states: {
        surveying: {
          invoke: { src: "survey", input: ({ context }) => context.thorough },
          on: {
            surveyed: {
              target: "resting",
              actions: [{ type: "arrange", params: ({ event }) => event }, assign({ thorough: false })],
            },
          },
        },
        resting: { after: { recheck: "surveying" } },
      },
    },
  },
});
