import { mailboxMachine } from "../../kits/agents/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const holdsReports = ({ latest }: Step) => latest("on report.added", "on mailbox.emptied") === "on report.added";

export default {
  machine: mailboxMachine,
  tasks: ["deliver"],
  resources: ["watchParent"],
  sentBy: { "parent.rested": "watchParent" },
  events: () => [{ type: "report.added", report: { id: "r" } }, { type: "mailbox.emptied" }, { type: "parent.rested" }],
  invariants: {
    "each added report is kept": ({ event, on, did, argsOf }) =>
      implies(on("report.added"), did("keep") && argsOf("keep")[0] === event.report),
    "the parent's actor is told exactly when the last report has been delivered": ({ did }) =>
      did("mailbox.emptied to parent") === did("watchParent released"),
    "one delivery runs at a time": ({ trace }) =>
      !/deliver,deliver(,|$)/.test(trace("deliver", "deliver done", "deliver failed")),
    "a parent is watched for as long as a report waits or is being delivered": (step) =>
      step.has("watchParent") === (holdsReports(step) || step.has("deliver", "after retry")),
    "an added report is delivered at once, and again when the parent comes to rest": (step) => {
      const { on, did, had } = step;
      return implies(
        on("report.added", "parent.rested") && holdsReports(step) && !had("deliver", "after retry"),
        did("deliver"),
      );
    },
    "a delivery is followed by another exactly if a report was added or the parent came to rest during it": (step) => {
      const { on, did, previous } = step;
      return implies(
        on("deliver done"),
        did("deliver") ===
          (holdsReports(step) && previous("deliver", "on report.added", "on parent.rested") !== "deliver"),
      );
    },
    "a delivery that fails is tried again after a pause": ({ on, did, has }) =>
      implies(on("deliver failed"), has("after retry")) && implies(on("after retry"), did("deliver")),
  },
  alwaysReachable: { "it can always be emptied": (now) => now.matches("empty") },
} satisfies Model;
