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
const START_AND_CRASH = [
  { type: "lost", quit: false, at: 0 },
  { type: "xstate.done.startHost", task: "startHost" },
];
const isGreeting = ({ previous }: Step) => previous("link", "on welcomed") === "link";
/** Whether a missing host is only waited for, because it was a service or was told to quit. */
const isFollowed = ({ input, fold }: Step) =>
  fold<{ follows: boolean; online?: boolean; watching?: boolean }>(
    { follows: input.follows },
    {
      link: ({ follows }) => ({ follows }),
      watchForHost: ({ follows }) => ({ follows, watching: true }),
      "on welcomed": (_, { service }) => ({ follows: service, online: true }),
      "on lost": ({ follows, online }, { quit }) => ({ follows: follows || (online === true && quit) }),
      "on start": (state) => (state.watching ? { follows: false } : state),
    },
  ).follows;
/** How many hosts were started within the budget's time, since the user's start or a replacement renewed it. */
const recentStarts = ({ event, foldBefore }: Step) =>
  foldBefore<{ starts: number[]; lostAt?: number; watching?: boolean }>(
    { starts: [] },
    {
      link: ({ starts }) => ({ starts }),
      watchForHost: ({ starts }) => ({ starts, watching: true }),
      "on lost": ({ starts }, { at }) => ({ starts, lostAt: at }),
      startHost: ({ starts, lostAt }) => ({ starts: [...starts, lostAt!] }),
      stopHost: () => ({ starts: [] }),
      "on start": (state) => (state.watching ? { starts: [] } : state),
    },
  ).starts.filter((at) => event.at - at < START_BUDGET.withinMs).length;
const isMissing = (step: Step) => step.on("lost") && isGreeting(step);

export default {
  machine: hostKeeperMachine,
  inputs: [{ follows: false }, { follows: true }],
  tasks: ["startHost", "stopHost"],
  resources: ["link", "watchForHost"],
  paths: [Array.from({ length: START_BUDGET.starts + 1 }, () => START_AND_CRASH).flat()],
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
  shows: (snapshot) => ({
    failed: snapshot.matches("failed") || snapshot.matches("foreign"),
    away: snapshot.matches("away"),
    online: snapshot.matches({ linked: "online" }),
    reason: snapshot.context.reason,
  }),
  invariants: {
    "a host is started only if none answers, none is followed, and the budget allows it": (step) =>
      step.did("startHost") === (isMissing(step) && !isFollowed(step) && recentStarts(step) < START_BUDGET.starts),
    "a service, or a host that was told to quit, is waited for instead of being started again": (step) =>
      implies(isMissing(step) && isFollowed(step), step.shown.away && step.has("watchForHost")),
    "without the user's request, it stops only an idle host of another version that is not a service, and only once": (
      step,
    ) =>
      implies(
        step.now.includes("stopHost") && step.event.type !== "start",
        step.event.otherVersion && !step.event.working && !step.event.service && step.trace("stopHost") === "stopHost",
      ),
    "a failure has a reason": ({ shown }) => implies(shown.failed, Boolean(shown.reason)),
    "leaving ends it at any time": ({ ended, on }) => implies(on("leave"), ended),
    "an idle host of another version is replaced, and any other host is adopted": ({
      event,
      shown,
      on,
      has,
      previous,
    }) =>
      implies(
        on("welcomed"),
        event.otherVersion && !event.service && !event.working && previous("stopHost") === undefined
          ? has("stopHost")
          : shown.online,
      ),
    "a host with another protocol version is reported as a failure, with its version": ({ event, shown, on }) =>
      implies(on("unintelligible"), shown.failed && shown.reason?.includes(event.version)),
    "a lost link or a failed start is followed by a pause": (step) =>
      implies((step.on("lost") && !isGreeting(step)) || step.on("startHost failed"), step.has("after pause")),
    "it dials after a pause, a start or a replacement, and when a host appears": ({ on, did, had }) =>
      implies(
        on("after pause", "startHost done", "stopHost done", "stopHost failed") ||
          (on("appeared") && had("watchForHost")),
        did("link"),
      ),
    "the user's start replaces an incompatible host that is not a service, and otherwise dials": ({
      on,
      did,
      had,
      eventBehind,
    }) => {
      const cause = eventBehind("watchForHost");
      return implies(
        on("start") && had("watchForHost"),
        did(cause?.type === "unintelligible" && !cause.service ? "stopHost" : "link"),
      );
    },
    "a failed start's error is shown to the user": ({ shown, on }) =>
      implies(on("startHost failed"), shown.reason === "It went wrong."),
    "a missing host is reported as a failure once the budget is used up": (step) =>
      implies(isMissing(step) && !isFollowed(step) && !step.did("startHost"), step.shown.failed),
  },
  alwaysReachable: {
    "it can always reach a host, unless it has ended": (snapshot) =>
      snapshot.matches({ linked: "online" }) || snapshot.matches("left"),
  },
} satisfies Model;
