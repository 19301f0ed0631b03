import { supervisorMachine } from "../../machines/host/supervisor.ts";
import { type Fold, implies, type Model } from "./model.ts";

const restartTimes = (fold: Fold) =>
  fold<number[]>([], { restartChild: (times, id) => [...times, Number(id.slice(3))] });

export default {
  machine: supervisorMachine,
  inputs: [{ restarts: 2, withinMs: 100 }],
  tasks: ["stopChildren"],
  events: ({ context }) => [
    { type: "stop" },
    ...[0, 30, 60, 120, 300]
      .filter((at) => at > (context.failures.at(-1) ?? -1))
      .map((at) => ({ type: "child.failed", id: `at ${at}`, at })),
  ],
  invariants: {
    "a failed child is restarted or the failure escalates, never both": ({ on, did, had }) =>
      implies(on("child.failed") && !had("stopChildren"), did("restartChild") !== did("escalate")),
    "the restarts within any time window never exceed the budget": ({ input, fold }) =>
      restartTimes(fold).every(
        (at, index, times) => index < input.restarts || at - times[index - input.restarts]! >= input.withinMs,
      ),
    "old failures do not count against the budget": ({ input, event, did, fold }) =>
      implies(
        did("escalate"),
        restartTimes(fold).filter((at) => event.at - at < input.withinMs).length === input.restarts,
      ),
    "nothing is restarted once it is stopping": ({ trace }) =>
      !trace("stopChildren", "restartChild").includes("stopChildren,restartChild"),
    "no child is left when it has stopped": ({ ended, trace }) =>
      implies(ended, trace("stopChildren done", "abandonChildren") !== ""),
    "a stop or an escalation stops the children, with a deadline": ({ on, did, had, has }) =>
      implies(
        did("escalate") || (on("stop") && !had("stopChildren")),
        has("stopChildren") && has("after stopDeadline"),
      ),
    "children that fail to stop in time are abandoned": ({ on, did }) =>
      did("abandonChildren") === on("stopChildren failed", "after stopDeadline"),
    "it has stopped once its children have ended or were abandoned": ({ ended, did }) =>
      implies(did("stopChildren done", "abandonChildren"), ended),
    "a failure within the budget restarts the child": ({ input, on, did, had, count }) =>
      implies(
        on("child.failed") && !had("stopChildren") && count("on child.failed") <= input.restarts,
        did("restartChild"),
      ),
  },
  alwaysReachable: { "it can always stop": (snapshot) => snapshot.matches("stopped") },
} satisfies Model;
