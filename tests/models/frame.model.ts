import { frameMachine, RELOAD_BUDGET } from "../../machines/window/frame.ts";
import { implies, type Model, type Step } from "./model.ts";
const isLinked = ({ latest }: Step) =>
  latest("window", "on page.linked", "on page.left", "on page.crashed") === "on page.linked";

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
    "a request to show opens the window, or brings it forward": ({ on, did, had }) =>
      implies(on("show"), did(had("window") ? "bringForward" : "window")),
    "a closed window is released and reported": ({ on, did, had, has }) =>
      implies(on("closed") && had("window"), !has("window") && did("windowClosed")),
    "a reload reaches the page, and ends the crash report": ({ on, did, had, has }) =>
      implies(on("reload") && had("window"), did("reloadPage") && !has("reportCrashes")),
    "the page is ready from its link until it leaves or crashes": (step) =>
      implies(step.has("window"), step.after.matches({ open: "ready" }) === isLinked(step)),
    "a request that waited for a closed window is not shown in the next one": ({ event, after, did }) =>
      implies(did("window"), after.context.waiting.length === (event.request ? 1 : 0)),
    "a page is reloaded for its first crashes in a window": ({ on, did, had, count }) =>
      implies(
        on("page.crashed") && had("window") && count("on page.crashed", "window") <= RELOAD_BUDGET.reloads,
        did("reloadPage"),
      ),
    "a page that keeps crashing is not reloaded for ever": ({ event, on, had, has, count }) =>
      implies(
        on("page.crashed") &&
          had("window") &&
          count("on page.crashed", "window", "on reload") > RELOAD_BUDGET.reloads &&
          event.at === 0,
        has("reportCrashes"),
      ),
    "a reload after the crash report restores the budget": ({ on, did, count, eventBehind }) =>
      implies(
        on("page.crashed") && did("reportCrashes"),
        eventBehind("reportCrashes released")?.type !== "reload" ||
          count("reloadPage", "reportCrashes released") >= RELOAD_BUDGET.reloads,
      ),
  },
  alwaysReachable: { "a page can always be had": (snapshot) => snapshot.matches({ open: "ready" }) },
} satisfies Model;
