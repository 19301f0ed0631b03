import { supervisorMachine } from "../../machines/host/supervisor.ts";
import { implies, type Model } from "./model.ts";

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
    "a failed child is restarted or the failure escalates, never both": ({ before, event, now }) =>
      implies(
        event.type === "child.failed" && before.matches("supervising"),
        now.includes("restartChild") !== now.includes("escalate"),
      ),
    "there are never more restarts in a window than the budget": ({ all }) => {
      const times = all
        .filter(({ name }) => name === "restartChild")
        .map(({ args }) => Number(String(args[0]).slice(3)));
      return times.every((at, index) => index < 2 || at - times[index - 2]! >= 100);
    },
    "old failures do not count against the budget": ({ now, event, before }) =>
      implies(
        now.includes("escalate"),
        before.context.failures.every((at: number) => event.at - at < 100),
      ),
    "nothing is restarted once it is stopping": ({ trace }) =>
      !trace("stopChildren", "restartChild").includes("stopChildren,restartChild"),
    "no child is left when it has stopped": ({ after, trace }) =>
      implies(after.matches("stopped"), trace("stopChildren done", "abandonChildren") !== ""),
    "a stop or an escalation stops the children, with a deadline": ({ on, did, had, has }) =>
      implies(
        did("escalate") || (on("stop") && !had("stopChildren")),
        has("stopChildren") && has("after stopDeadline"),
      ),
    "children that fail to stop in time are abandoned": ({ on, did }) =>
      did("abandonChildren") === on("stopChildren failed", "after stopDeadline"),
    "it has stopped once its children have ended or were abandoned": ({ after, did }) =>
      implies(did("stopChildren done", "abandonChildren"), after.status === "done"),
    "a failure within the budget restarts the child": ({ input, on, did, had, count }) =>
      implies(
        on("child.failed") && !had("stopChildren") && count("on child.failed") <= input.restarts,
        did("restartChild"),
      ),
  },
  alwaysReachable: { "it can always stop": (snapshot) => snapshot.matches("stopped") },
} satisfies Model;
