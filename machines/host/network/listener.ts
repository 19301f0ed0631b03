import { assign, setup } from "xstate";
import { resource } from "../../effects.ts";

export type ListenerEvent =
  /** It is still wanted. `announceOn` has the addresses of the interfaces to announce it on. */
  | { type: "wanted"; announceOn: readonly string[] }
  | { type: "listening" }
  | { type: "failed"; problem: string }
  | { type: "close" };

interface Context {
  readonly announceOn: readonly string[];
  readonly problem?: string;
}

const keep = assign<Context, ListenerEvent & { type: "wanted" }, undefined, ListenerEvent, never>({
  announceOn: ({ event }) => event.announceOn,
});

/** One address and port: bound for as long as it is wanted, and announced only while it listens. */
export const listenerMachine = setup({
  types: { context: {} as Context, events: {} as ListenerEvent },
  actors: { socket: resource(), announcement: resource<readonly string[]>() },
  guards: {
    announces: ({ context }) => context.announceOn.length > 0,
    announcesElsewhere: ({ context, event }) =>
      event.type === "wanted" && event.announceOn.join() !== context.announceOn.join(),
  },
  delays: { retry: 5000 },
}).createMachine({
  id: "listener",
  context: { announceOn: [] },
  initial: "bound",
  on: { close: ".closed" },
  states: {
    bound: {
      invoke: { src: "socket" },
      initial: "binding",
      on: { failed: { target: "failed", actions: assign({ problem: ({ event }) => event.problem }) } },
      states: {
        binding: { on: { wanted: { actions: keep }, listening: "listening" } },
        listening: {
          entry: assign({ problem: undefined }),
          initial: "quiet",
          on: { wanted: { guard: "announcesElsewhere", target: ".quiet", actions: keep } },
          states: {
            quiet: { always: { guard: "announces", target: "announced" } },
            announced: { invoke: { src: "announcement", input: ({ context }) => context.announceOn } },
          },
        },
      },
    },
    failed: { after: { retry: "bound" }, on: { wanted: { target: "bound", actions: keep } } },
    closed: { type: "final" },
  },
});
