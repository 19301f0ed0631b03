import { hostKeeperMachine, START_BUDGET } from "../../machines/window/host-keeper.ts";
import { implies, type Model } from "./model.ts";

const LATER = START_BUDGET.withinMs;
const welcomed = (differences: object) => ({
  type: "welcomed",
  service: false,
  otherVersion: false,
  working: false,
  ...differences,
});

export default {
  machine: hostKeeperMachine,
  inputs: [{ follows: false }],
  tasks: ["startHost", "stopHost"],
  resources: ["link", "watchForHost"],
  abstract: ({ starts, follows, replaced }) => [starts, follows, replaced],
  events: (snapshot) => [
    ...(snapshot.matches({ linked: "greeting" })
      ? [
          welcomed({}),
          welcomed({ otherVersion: true }),
          welcomed({ otherVersion: true, working: true }),
          welcomed({ otherVersion: true, service: true }),
          ...[true, false].map((service) => ({ type: "unintelligible", service, version: "0.0.1" })),
        ]
      : []),
    ...(snapshot.matches("linked")
      ? [
          { type: "lost", quit: true, at: snapshot.context.starts.at(-1) ?? 0 },
          { type: "lost", quit: false, at: snapshot.context.starts.at(-1) ?? 0 },
          ...(snapshot.context.starts.length === START_BUDGET.starts ? [{ type: "lost", quit: false, at: LATER }] : []),
        ]
      : [{ type: "appeared" }, { type: "start" }]),
    { type: "leave" },
  ],
  invariants: {
    "a host is started only after none has answered": ({ now, before, event }) =>
      implies(now.includes("startHost"), before.matches({ linked: "greeting" }) && event.type === "lost"),
    "a service, or a host that was told to quit, is followed and not started again": ({ before, event, after }) =>
      implies(event.type === "lost" && before.matches({ linked: "online" }) && event.quit, after.context.follows) &&
      implies(event.type === "welcomed" && event.service, after.context.follows) &&
      implies(before.context.follows, !after.matches("starting")),
    "starts stay within the budget": ({ after }) => after.context.starts.length <= START_BUDGET.starts,
    "old starts do not count": ({ before, event, after }) =>
      implies(event.type === "lost" && after.matches("failed"), event.at - before.context.starts[0] < LATER),
    "unasked, it stops only an idle host of another version that is no service, and only once": (step) =>
      implies(
        step.now.includes("stopHost") && step.event.type !== "start",
        step.event.otherVersion && !step.event.working && !step.event.service && step.trace("stopHost") === "stopHost",
      ),
    "a failure has a reason": ({ after }) =>
      implies(after.matches("failed") || after.matches("foreign"), Boolean(after.context.reason)),
  },
  alwaysReachable: {
    "until it is left, it can get a host": (snapshot) =>
      snapshot.matches({ linked: "online" }) || snapshot.matches("left"),
  },
} satisfies Model;
