import { frameMachine, RELOAD_BUDGET } from "../../machines/window/frame.ts";
import { implies, type Model, type Step } from "./model.ts";

const isLinked = ({ latest }: Step) =>
  latest("window", "on page.linked", "on page.left", "on page.crashed") === "on page.linked";
/** The requests that were made of the current window, and those that were delivered to it. */
const requested = ({ fold }: Step) =>
  fold<unknown[]>([], {
    "on show": (list, { request }) => (request ? [...list, request] : list),
    windowClosed: () => [],
  });
const delivered = ({ fold }: Step) =>
  fold<unknown[]>([], { deliver: (list, request) => [...list, request], windowClosed: () => [] });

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
    "a request is delivered only to a page that is linked": (step) =>
      implies(step.did("deliver"), step.has("window") && isLinked(step)),
    "a linked page has received each request of its own window exactly once, in order": (step) =>
      implies(
        step.has("window") && isLinked(step),
        JSON.stringify(delivered(step)) === JSON.stringify(requested(step)),
      ),
    "a crashed page is either reloaded or reported, never both": ({ on, did, had, has }) =>
      implies(on("page.crashed") && had("window"), did("reloadPage") !== has("reportCrashes")),
    "a request to show opens the window, or brings it forward": ({ on, did, had }) =>
      implies(on("show"), did(had("window") ? "bringForward" : "window")),
    "a closed window is released and reported": ({ on, did, had, has }) =>
      implies(on("closed") && had("window"), !has("window") && did("windowClosed")),
    "a reload reaches the page, and ends the crash report": ({ on, did, had, has }) =>
      implies(on("reload") && had("window"), did("reloadPage") && !has("reportCrashes")),
    "a page is reloaded after each of its first few crashes": ({ on, did, had, count }) =>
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
  alwaysReachable: { "a page can always be loaded": (snapshot) => snapshot.matches({ open: "ready" }) },
} satisfies Model;
