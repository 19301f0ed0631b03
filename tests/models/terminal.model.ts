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
    "a close or a clean exit takes it off the list": ({ event, on, trace, previous }) =>
      implies(
        on("close") || (on("exited") && event.failure === undefined && previous("showFailure") === undefined),
        trace("unlist") === "unlist",
      ),
    "a failure is shown only if there was one, and the terminal stays listed": ({ event, did }) =>
      implies(did("showFailure"), event.failure !== undefined && !did("unlist")),
    "what it started is killed when the grace time ends": ({ on, did, has }) =>
      implies(did("unlist"), has("after grace")) && implies(on("after grace"), did("killAll")),
    "a failure is shown once, and a shell that has failed is not hung up on": ({ did, previous }) =>
      implies(previous("showFailure") !== undefined, !did("showFailure", "hangUp")),
  },
  alwaysReachable: { "a terminal can always end": (now) => now.matches("gone") },
} satisfies Model;
