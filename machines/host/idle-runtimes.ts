import { assign, setup } from "xstate";
import { action, required } from "../effects.ts";

interface Context {
  /** The threads whose runtimes are idle, longest idle first. */
  readonly idle: readonly string[];
  readonly limit: number;
}

export type IdleRuntimesEvent =
  | { type: "went-idle"; thread: string; limit: number }
  | { type: "left-idle"; thread: string };

/** Keeps at most `threads.maxIdleRuntimes` runtimes idle, and releases those that have been idle the longest. */
export const idleRuntimesMachine = setup({
  types: { context: {} as Context, events: {} as IdleRuntimesEvent },
  actions: { release: action<string>() },
  guards: { hasTooMany: ({ context }) => context.idle.length > context.limit },
}).createMachine({
  id: "idleRuntimes",
  context: { idle: [], limit: 0 },
  initial: "withinLimit",
  on: {
    "went-idle": {
      actions: assign(({ context, event }) => ({ idle: [...context.idle, event.thread], limit: event.limit })),
    },
    "left-idle": {
      actions: assign({ idle: ({ context, event }) => context.idle.filter((id) => id !== event.thread) }),
    },
  },
  states: {
    withinLimit: { always: { guard: "hasTooMany", target: "overLimit" } },
    overLimit: {
      entry: [
        { type: "release", params: ({ context }) => required(context.idle[0]) },
        assign({ idle: ({ context }) => context.idle.slice(1) }),
      ],
      always: "withinLimit",
    },
  },
});
