import { assign, setup } from "xstate";
import { resource, task } from "../effects.ts";

/** `found.other` is a host of another version with no turn running, or no host at all. */
export type RepairEvent = { type: "found.current" } | { type: "found.working" } | { type: "found.other" };

/** Updates a service to this copy's version. It tries a restart first, and then rewrites the service's files. */
export const serviceRepairMachine = setup({
  types: { context: {} as { tried: "nothing" | "restart" | "rewrite" }, events: {} as RepairEvent },
  actors: { look: resource(), restart: task(), rewrite: task() },
  guards: { hasTried: ({ context }, what: "nothing" | "restart") => context.tried === what },
}).createMachine({
  id: "serviceRepair",
  context: { tried: "nothing" },
  initial: "looking",
  states: {
    looking: {
      invoke: { src: "look" },
      on: {
        "found.current": "current",
        "found.working": "postponed",
        "found.other": [
          { guard: { type: "hasTried", params: "nothing" }, target: "restarting" },
          { guard: { type: "hasTried", params: "restart" }, target: "rewriting" },
          { target: "failed" },
        ],
      },
    },
    restarting: {
      entry: assign({ tried: "restart" }),
      invoke: { src: "restart", onDone: "looking", onError: "looking" },
    },
    rewriting: {
      entry: assign({ tried: "rewrite" }),
      invoke: { src: "rewrite", onDone: "looking", onError: "looking" },
    },
    current: { type: "final" },
    postponed: { type: "final" },
    failed: { type: "final" },
  },
});
