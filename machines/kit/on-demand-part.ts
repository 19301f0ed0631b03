import { assign, setup } from "xstate";
import { resource, task } from "../effects.ts";

interface Input {
  readonly endsWhenIdle: boolean;
}

interface Context extends Input {
  /** The error that callers who are waiting for the part get. */
  readonly error?: unknown;
}

export type OnDemandEvent =
  | { type: "needed" | "started" }
  /** `asked` means that it has a request to answer, and `answered` that it has none left. */
  | { type: "asked" | "answered" }
  /** It has broken, or its kit has stopped. */
  | { type: "ended"; error: unknown };

/** A kit's worker or window part. It starts when it is addressed, and its failure affects only its callers. */
export const onDemandPartMachine = setup({
  types: { context: {} as Context, events: {} as OnDemandEvent, input: {} as Input },
  actors: { findPlace: task(), part: resource() },
  guards: { endsWhenIdle: ({ context }) => context.endsWhenIdle },
  delays: { idle: 60_000 },
}).createMachine({
  id: "onDemandPart",
  context: ({ input }) => input,
  initial: "off",
  on: { ended: { target: ".off", actions: assign({ error: ({ event }) => event.error }) } },
  states: {
    off: { exit: assign({ error: undefined }), on: { needed: "placing" } },
    placing: {
      description: "A window part waits for a window.",
      tags: "pending",
      invoke: {
        src: "findPlace",
        onDone: "live",
        onError: { target: "off", actions: assign({ error: ({ event }) => event.error }) },
      },
    },
    live: {
      invoke: { src: "part" },
      initial: "starting",
      states: {
        starting: { tags: "pending", on: { started: [{ guard: "endsWhenIdle", target: "idle" }, "kept"] } },
        idle: {
          after: { idle: "#onDemandPart.off" },
          on: { needed: { target: "idle", reenter: true }, asked: "busy" },
        },
        busy: { on: { answered: "idle" } },
        kept: { description: "It lasts as long as its kit and its window." },
      },
    },
  },
});
