import { assign, enqueueActions, setup } from "xstate";
import { action, resource } from "../effects.ts";
import type { PageRequest } from "../protocol/window.ts";

export const RELOAD_BUDGET = { reloads: 3, withinMs: 60_000 };

interface Context {
  /** What the page is to show once it is there. */
  readonly waiting: readonly PageRequest[];
  readonly crashes: readonly number[];
}

export type FrameEvent =
  | { type: "show"; request?: PageRequest }
  | { type: "page.linked" }
  | { type: "page.left" }
  | { type: "page.crashed"; at: number }
  | { type: "reload" }
  | { type: "closed" };

const recent = ({ crashes }: Context, now: number): number[] =>
  crashes.filter((at) => now - at < RELOAD_BUDGET.withinMs);

/** The one window and its page. Nothing here reaches the host, so nothing here can stop a turn. */
export const frameMachine = setup({
  types: { context: {} as Context, events: {} as FrameEvent },
  actors: { window: resource(), reportCrashes: resource() },
  actions: {
    bringForward: action(),
    reloadPage: action(),
    deliver: action<PageRequest>(),
    windowClosed: action(),
    keep: assign({
      waiting: ({ context, event }) =>
        event.type === "show" && event.request ? [...context.waiting, event.request] : context.waiting,
    }),
  },
}).createMachine({
  id: "frame",
  context: { waiting: [], crashes: [] },
  initial: "closed",
  states: {
    closed: { on: { show: { target: "open", actions: "keep" } } },
    open: {
      invoke: { src: "window" },
      initial: "loading",
      on: {
        show: { actions: ["keep", "bringForward"] },
        reload: { target: ".loading", actions: [assign({ crashes: [] }), "reloadPage"] },
        closed: { target: "closed", actions: [assign({ waiting: [], crashes: [] }), "windowClosed"] },
        "page.linked": ".ready",
        "page.crashed": [
          {
            guard: ({ context, event }) => recent(context, event.at).length < RELOAD_BUDGET.reloads,
            target: ".loading",
            actions: [
              assign({ crashes: ({ context, event }) => [...recent(context, event.at), event.at] }),
              "reloadPage",
            ],
          },
          { target: ".broken" },
        ],
      },
      states: {
        loading: {},
        ready: {
          always: {
            guard: ({ context }) => context.waiting.length > 0,
            actions: enqueueActions(({ context, enqueue }) => {
              for (const request of context.waiting) enqueue({ type: "deliver", params: request });
              enqueue.assign({ waiting: [] });
            }),
          },
          on: {
            "page.left": "loading",
            // A page with unsaved work may refuse to go, and then stays linked.
            reload: { actions: "reloadPage" },
          },
        },
        broken: { invoke: { src: "reportCrashes" } },
      },
    },
  },
});
