import { assign, setup } from "xstate";
import { resource, task } from "../effects.ts";
import { messageOf } from "../protocol/refusal.ts";

interface Context {
  /** The code that may run. Absent while the kit is off or has no grant. */
  readonly version?: string;
  readonly reason?: string;
}

export type PartEvent = { type: "started" } | { type: "broke"; reason: string };

export type KitEvent =
  | PartEvent
  | { type: "allowed"; version: string }
  | { type: "withdrawn" }
  /** Something is about to use its host part. */
  | { type: "needed" }
  | { type: "restart" };

const broke = { target: "failed", actions: "keepReason" } as const;

/** One kit on the host. Nothing of it is built or run unless it is allowed, and one that breaks stays stopped. */
export const kitMachine = setup({
  types: { context: {} as Context, events: {} as KitEvent },
  actors: { build: task(), hostPart: resource() },
  guards: { isOtherVersion: ({ context, event }) => event.type === "allowed" && event.version !== context.version },
  actions: { keepReason: assign({ reason: ({ event }) => (event.type === "broke" ? event.reason : undefined) }) },
  delays: { startDeadline: 20_000 },
}).createMachine({
  id: "kit",
  context: {},
  initial: "halted",
  on: {
    allowed: {
      guard: "isOtherVersion",
      target: ".building",
      actions: assign({ version: ({ event }) => event.version }),
    },
    withdrawn: { target: ".halted", actions: assign({ version: undefined }) },
  },
  states: {
    halted: { description: "Switched off, or waiting for the user's grant." },
    building: {
      invoke: {
        src: "build",
        onDone: "ready",
        onError: { target: "failed", actions: assign({ reason: ({ event }) => messageOf(event.error) }) },
      },
    },
    ready: { description: "Its host part, if it has one, starts on first use.", on: { needed: "live", broke } },
    live: {
      invoke: { src: "hostPart" },
      on: { broke },
      initial: "starting",
      states: {
        starting: {
          on: { started: "running" },
          after: {
            startDeadline: {
              target: "#kit.failed",
              actions: assign({ reason: "It did not start within 20 seconds." }),
            },
          },
        },
        running: {},
      },
    },
    failed: {
      description: "Stopped, until it is edited or started again.",
      exit: assign({ reason: undefined }),
      on: { restart: "building" },
    },
  },
});
