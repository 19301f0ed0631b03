import { assign, setup, type SnapshotFrom } from "xstate";
import { resource, task } from "../effects.ts";
import { messageOf } from "../protocol/refusal.ts";
import type { UpdateState } from "../protocol/window.ts";

export type UpdateEvent =
  | { type: "check" }
  | { type: "checked"; newer?: string }
  | { type: "check.failed"; problem: string };

/** Looks for a newer version and fetches it. Installing it is a way to quit, which only the user starts. */
export const updatesMachine = setup({
  types: {
    context: {} as { hasFeed: boolean; version?: string; problem?: string },
    input: {} as { hasFeed: boolean },
    events: {} as UpdateEvent,
  },
  actors: { check: resource(), download: task() },
  delays: { afterStart: 30_000, hour: 3_600_000, checkDeadline: 60_000 },
}).createMachine({
  id: "updates",
  context: ({ input }) => input,
  initial: "off",
  states: {
    off: { always: { guard: ({ context }) => context.hasFeed, target: "started" } },
    started: { after: { afterStart: "checking" }, on: { check: "checking" } },
    idle: { after: { hour: "checking" }, on: { check: "checking" } },
    checking: {
      entry: assign({ version: undefined, problem: undefined }),
      invoke: { src: "check" },
      after: { checkDeadline: { target: "idle", actions: assign({ problem: "The update server did not respond." }) } },
      on: {
        checked: [
          {
            guard: ({ event }) => event.newer !== undefined,
            target: "downloading",
            actions: assign({ version: ({ event }) => event.newer }),
          },
          { target: "idle" },
        ],
        "check.failed": { target: "idle", actions: assign({ problem: ({ event }) => event.problem }) },
      },
    },
    downloading: {
      invoke: {
        src: "download",
        onDone: "ready",
        onError: { target: "idle", actions: assign({ problem: ({ event }) => messageOf(event.error) }) },
      },
    },
    ready: {},
  },
});

export function updateStateOf({ value, context }: SnapshotFrom<typeof updatesMachine>): UpdateState {
  return { status: value === "started" ? "idle" : value, version: context.version, problem: context.problem };
}
