import { frameMachine, RELOAD_BUDGET } from "../../machines/window/frame.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: frameMachine,
  resources: ["window", "reportCrashes"],
  events: ({ context }) => [
    { type: "show" },
    ...(context.waiting.length < 2 ? [{ type: "show", request: { project: `/${context.waiting.length}` } }] : []),
    ...["page.linked", "page.left", "reload", "closed"].map((type) => ({ type })),
    { type: "page.crashed", at: context.crashes.at(-1) ?? 0 },
    ...(context.crashes.length === RELOAD_BUDGET.reloads ? [{ type: "page.crashed", at: RELOAD_BUDGET.withinMs }] : []),
  ],
  invariants: {
    "there is never a second window": ({ trace }) => !/window,window(,|$)/.test(trace("window", "window released")),
    "a request is delivered once, and only to a page that is there": ({ before, event, after, now }) =>
      now.filter((name) => name === "deliver").length ===
      (after.matches({ open: "ready" }) ? before.context.waiting.length + (event.request ? 1 : 0) : 0),
    "a request waits for the page": ({ event, after }) =>
      implies(event.request && !after.matches({ open: "ready" }), after.context.waiting.at(-1) === event.request),
    "a crashed page is reloaded within the budget, and reported past it": ({ before, event, after, now }) =>
      implies(
        event.type === "page.crashed" && before.matches("open"),
        now.includes("reloadPage") !== after.matches({ open: "broken" }) &&
          after.context.crashes.length <= RELOAD_BUDGET.reloads,
      ),
  },
  alwaysReachable: { "a page can always be had": (snapshot) => snapshot.matches({ open: "ready" }) },
} satisfies Model;
