import { previewBrowserMachine } from "../../kits/preview/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const isHeld = ({ count }: Step) => count("on held") > count("on released");
const isOpen = ({ previous }: Step) => previous("launch done", "close") === "launch done";

export default {
  machine: previewBrowserMachine,
  delays: { idle: 60_000 },
  tasks: ["launch", "close"],
  events: ({ context: { users } }) => [
    { type: "open" },
    { type: "end" },
    ...(users < 2 ? [{ type: "held" }] : []),
    ...(users > 0 ? [{ type: "released" }] : []),
  ],
  shows: (snapshot) => ({ closed: snapshot.matches("closed") }),
  invariants: {
    "it is launched only when it is asked for, and not merely because it is held": ({ event, now }) =>
      implies(now.includes("launch"), event.type === "open"),
    "each launch is closed once before the next, even one that failed or was abandoned": ({ has, trace, latest }) =>
      (has("launch") || latest("launch done", "close") === "launch done"
        ? /^(launch,close,)*launch$/
        : /^(launch,close(,|$))*$/
      ).test(trace("launch", "close")),
    "nothing is closed while its launch is under way": ({ on, did, had }) =>
      implies(had("launch") && did("close"), on("launch done", "launch failed")),
    "it is launched when it is asked for and closed": (step) => {
      const { on, had, has } = step;
      return implies(on("open") && !isOpen(step) && !had("launch", "close"), has("launch"));
    },
    "it is closed when it is ended, has been idle, or its launch fails or was abandoned": (step) => {
      const { on, did, count } = step;
      return (
        did("close") ===
        (on("launch failed", "after idle") ||
          (on("end") && isOpen(step)) ||
          (on("launch done") && count("on end", "launch") > 0))
      );
    },
    "its idle timer runs exactly while it is open and nobody holds it": (step) =>
      step.has("after idle") === (step.latest("launch done", "close") === "launch done" && !isHeld(step)),
    "a close has a deadline, and however it ends the browser counts as closed": ({ shown, on, has }) =>
      has("close") === has("after closeDeadline") &&
      implies(on("close done", "close failed", "after closeDeadline"), shown.closed),
  },
  alwaysReachable: {
    "it can always close": (now) => now.matches("closed"),
    "it can always open again": (now) => now.matches("open"),
  },
} satisfies Model;
