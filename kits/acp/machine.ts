import { messageOf, Statechart } from "tau/kit";
import { assign, setup } from "xstate";
import type { Release } from "./release.ts";

interface Context {
  /** What is to be installed. Without it, the change is a removal. */
  readonly release?: Release;
  readonly problem?: string;
}

export type PauseEvent = { type: "paused" } | { type: "busy" } | { type: "failed"; error: unknown };
type ServerEvent = PauseEvent | { type: "download"; release: Release } | { type: "remove" } | { type: "cancel" };

const success = { target: "#antigravityServer.tidying", actions: "refreshCatalogs" } as const;
const failure = { target: "#antigravityServer.tidying", actions: "noteProblem" } as const;

/** Antigravity's server on one host. Only a checked archive is unpacked, and the server changes only between turns. */
export const antigravityServerMachine = setup({
  types: { context: {} as Context, events: {} as ServerEvent },
  actors: {
    download: Statechart.task<Release>(),
    unpack: Statechart.task<Release>(),
    pause: Statechart.resource(),
    replace: Statechart.task(),
    remove: Statechart.task(),
    tidy: Statechart.task(),
  },
  actions: {
    noteProblem: assign({
      problem: ({ context, event }) => context.problem ?? ("error" in event ? messageOf(event.error) : undefined),
    }),
    refreshCatalogs: Statechart.action(),
  },
  guards: { isRemoval: ({ context }) => !context.release },
}).createMachine({
  id: "antigravityServer",
  context: { release: undefined, problem: undefined },
  initial: "tidying",
  states: {
    tidying: {
      description: "Deletes what a crash or the last change has left.",
      invoke: { src: "tidy", onDone: "idle", onError: { target: "idle", actions: "noteProblem" } },
    },
    idle: {
      on: {
        download: {
          target: "downloading",
          actions: assign(({ event }) => ({ release: event.release, problem: undefined })),
        },
        remove: { target: "changing", actions: assign({ release: undefined, problem: undefined }) },
      },
    },
    downloading: {
      description: "Done only if the size and the SHA-256 are the release's.",
      invoke: {
        src: "download",
        input: ({ context }) => Statechart.required(context.release),
        onDone: "unpacking",
        onError: failure,
      },
      on: { cancel: "tidying" },
    },
    unpacking: {
      invoke: {
        src: "unpack",
        input: ({ context }) => Statechart.required(context.release),
        onDone: "changing",
        onError: failure,
      },
      on: { cancel: "tidying" },
    },
    changing: {
      description: "Holds the runtime's turns back, from the end of those that run.",
      invoke: { src: "pause" },
      initial: "pausing",
      states: {
        pausing: {
          initial: "asking",
          states: { asking: { on: { busy: "waiting" } }, waiting: { description: "A turn runs." } },
          on: {
            paused: [{ guard: "isRemoval", target: "removing" }, { target: "replacing" }],
            failed: failure,
            cancel: "#antigravityServer.tidying",
          },
        },
        replacing: { invoke: { src: "replace", onDone: success, onError: failure } },
        removing: { invoke: { src: "remove", onDone: success, onError: failure } },
      },
    },
  },
});
