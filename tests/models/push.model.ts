import { pushMachine } from "../../kits/notifications/machine.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: pushMachine,
  tasks: ["deliver"],
  events: () => [{ type: "settled" }],
  invariants: {
    "nothing is pushed before a page has had time to say that it shows the thread": ({ event, now }) =>
      implies(now.includes("deliver"), event.type.startsWith("xstate.after")),
    "a notification that is no longer needed is never pushed": ({ ended, on }) => implies(on("settled"), ended),
    "a delivery is repeated only after it failed, and three times at most": ({ trace }) =>
      /^(deliver(,deliver failed,deliver){0,3}(,deliver failed)?)?$/.test(trace("deliver", "deliver failed")),
    "it is delivered after the grace time, and after each pause": ({ on, has }) =>
      implies(on("init"), has("after grace")) && implies(on("after grace", "after retry"), has("deliver")),
    "a failed delivery is repeated three times, and then it ends": ({ ended, on, has, count }) =>
      implies(on("deliver failed"), count("deliver failed") <= 3 ? has("after retry") : ended),
    "a successful delivery ends it": ({ ended, on }) => implies(on("deliver done"), ended),
  },
  alwaysReachable: { "it always ends": (snapshot) => snapshot.status === "done" },
} satisfies Model;
