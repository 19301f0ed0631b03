import { previewBrowserMachine } from "../../kits/preview/machine.ts";
import { implies, type Model } from "./model.ts";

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
  invariants: {
    "it is launched only when it is asked for, and holding it opens nothing": ({ event, now }) =>
      implies(now.includes("launch"), event.type === "open"),
    "each launch is closed once before the next, also one that failed or was abandoned": ({ after, trace }) =>
      (after.matches("launching") || after.matches("open")
        ? /^(launch,close,)*launch$/
        : /^(launch,close(,|$))*$/
      ).test(trace("launch", "close")),
    "nothing is closed while its launch is under way": ({ before, now }) =>
      implies(
        before.matches("launching") && now.includes("close"),
        now.some((name) => name.startsWith("launch ")),
      ),
    "time alone never closes what is in use": ({ before, event, now }) =>
      implies(event.type.startsWith("xstate.after") && now.includes("close"), before.context.users === 0),
    "its time runs as soon as nobody holds it": ({ after }) =>
      implies(after.matches("open"), after.matches({ open: "unused" }) === (after.context.users === 0)),
    "what was ended as it launched never opens": ({ before, after }) =>
      implies(before.matches({ launching: "abandoned" }), !after.matches("open")),
  },
  alwaysReachable: {
    "it can always close": (now) => now.matches("closed"),
    "it can always open again": (now) => now.matches("open"),
  },
} satisfies Model;
