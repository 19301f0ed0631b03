import { hostKeeperMachine, START_BUDGET } from "../../machines/window/host-keeper.ts";
import { implies, type Model, type Step } from "./model.ts";

const LATER = START_BUDGET.withinMs;
const welcomed = (differences: object) => ({
  type: "welcomed",
  service: false,
  otherVersion: false,
  working: false,
  ...differences,
});
const isGreeting = ({ previous }: Step) => previous("link", "on welcomed") === "link";

export default {
  machine: hostKeeperMachine,
  inputs: [{ follows: false }, { follows: true }],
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
    "leaving ends it at any time": ({ after, on }) => implies(on("leave"), after.status === "done"),
    "an idle host of another version is replaced, and any other host is adopted": ({
      event,
      after,
      on,
      has,
      previous,
    }) =>
      implies(
        on("welcomed"),
        event.otherVersion && !event.service && !event.working && previous("stopHost") === undefined
          ? has("stopHost")
          : after.matches({ linked: "online" }),
      ),
    "a host that cannot be talked to is reported, as a failure if it is a service": ({ event, after, on }) =>
      implies(
        on("unintelligible"),
        after.matches(event.service ? "failed" : "foreign") && after.context.reason?.includes(event.version),
      ),
    "a lost link or a failed start is followed by a pause": (step) =>
      implies((step.on("lost") && !isGreeting(step)) || step.on("startHost failed"), step.has("after pause")),
    "it dials after a pause, a start or a replacement, and when a host appears": ({ on, did, had }) =>
      implies(
        on("after pause", "startHost done", "stopHost done", "stopHost failed") ||
          (on("appeared") && had("watchForHost")),
        did("link"),
      ),
    "a missing host is waited for if it is followed, and otherwise started within the budget": (step) => {
      const { before, after, on, has, count } = step;
      return (
        implies(on("lost") && isGreeting(step) && before.context.follows, after.matches("away")) &&
        implies(
          on("lost") && isGreeting(step) && !before.context.follows && count("startHost") < START_BUDGET.starts,
          has("startHost"),
        )
      );
    },
    "each start counts against the budget": ({ event, after, did }) =>
      implies(did("startHost"), after.context.starts.at(-1) === event.at),
    "the user's start replaces a foreign host, and otherwise dials with a new budget": ({
      before,
      after,
      on,
      did,
      had,
    }) =>
      implies(
        on("start") && had("watchForHost"),
        did(before.matches("foreign") ? "stopHost" : "link") &&
          after.context.starts.length === 0 &&
          !after.context.follows,
      ),
    "a failed start keeps its error for the user": ({ after, on }) =>
      implies(on("startHost failed"), after.context.reason === "It went wrong."),
    "a host that cannot be started any more is reported as a failure": (step) => {
      const { before, after, on, has } = step;
      return implies(
        on("lost") && isGreeting(step) && !before.context.follows,
        has("startHost") || after.matches("failed"),
      );
    },
  },
  alwaysReachable: {
    "until it is left, it can get a host": (snapshot) =>
      snapshot.matches({ linked: "online" }) || snapshot.matches("left"),
  },
} satisfies Model;
