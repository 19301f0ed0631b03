import { terminalMachine } from "../../kits/terminal/machine.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: terminalMachine,
  events: () => [{ type: "close" }, { type: "exited" }, { type: "exited", failure: "It ended with code 1." }],
  invariants: {
    "only a shell that runs is hung up on, since its id may be another's later": ({ before, event, now }) =>
      now.includes("hangUp") === (before.matches("running") && event.type === "close"),
    "a failure stays on screen until the user closes it": ({ before, event, after, now }) =>
      implies(before.matches("running") && event.failure !== undefined, now.includes("showFailure")) &&
      implies(before.matches("failed") && event.type !== "close", after.matches("failed")),
    "it leaves the list once, and what it started is killed after that": ({ after, trace }) =>
      trace("unlist", "killAll") ===
      (after.matches("gone") ? "unlist,killAll" : after.matches("closing") ? "unlist" : ""),
    "programs get time to save before they are killed": ({ before, now }) =>
      implies(now.includes("killAll"), before.matches("closing")),
  },
  alwaysReachable: { "a terminal can always end": (now) => now.matches("gone") },
} satisfies Model;
