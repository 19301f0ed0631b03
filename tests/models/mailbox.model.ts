import { mailboxMachine } from "../../kits/agents/machine.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: mailboxMachine,
  tasks: ["deliver"],
  resources: ["watchParent"],
  sentBy: { "parent.rested": "watchParent" },
  events: () => [{ type: "added" }, { type: "emptied" }, { type: "parent.rested" }],
  invariants: {
    "one delivery runs at a time": ({ trace }) =>
      !/deliver,deliver(,|$)/.test(trace("deliver", "deliver done", "deliver failed")),
    "a parent is watched for as long as a report waits for it": ({ after }) =>
      implies(!after.context.empty, after.matches("holding")),
    "news that comes during a delivery gets another": ({ before, now }) =>
      implies(now.includes("deliver done") && before.context.due && !before.context.empty, now.includes("deliver")),
    "nothing is tried without a cause": ({ before, event, now }) =>
      implies(now.includes("deliver") && event.type.startsWith("xstate.done"), before.context.due),
    "a delivery that fails is tried again": ({ after, now }) =>
      implies(now.includes("deliver failed"), after.matches({ holding: "undelivered" })),
  },
  alwaysReachable: { "it can always be emptied": (now) => now.matches("empty") },
} satisfies Model;
