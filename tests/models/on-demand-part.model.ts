import { onDemandPartMachine } from "../../machines/kit/on-demand-part.ts";
import { implies, type Model, type Step } from "./model.ts";
const hasStarted = ({ latest }: Step) => latest("part", "on started") === "on started";

export default {
  machine: onDemandPartMachine,
  inputs: [{ endsWhenIdle: true }, { endsWhenIdle: false }],
  tasks: ["findPlace"],
  resources: ["part"],
  sentBy: { started: "part", asked: "part", answered: "part" },
  events: (snapshot) => [
    { type: "needed" },
    { type: "ended", error: "It threw." },
    ...(snapshot.matches("live") ? ["started", "asked", "answered"].map((type) => ({ type })) : []),
  ],
  invariants: {
    "it starts only for a call": ({ now, event }) => implies(now.includes("findPlace"), event.type === "needed"),
    "one runs at a time": ({ trace }) => !/part,part(,|$)/.test(trace("part", "part released")),
    "a kit that stops while a window is looked for starts no part in it": ({ now, before }) =>
      implies(now.includes("part"), before.matches("placing")),
    "time ends only a worker, and only one with nothing to answer": ({ before, now, event }) =>
      implies(
        now.includes("part released") && event.type !== "ended",
        before.context.endsWhenIdle && before.matches({ live: "idle" }),
      ),
    "a start that comes to nothing says why": ({ before, after }) =>
      implies(before.hasTag("pending") && after.matches("off"), after.context.error !== undefined),
    "a failure does not count against the next start": ({ after }) =>
      implies(!after.matches("off"), after.context.error === undefined),
    "a call starts it if it is not running, and it runs once it has a place": ({ on, had, has }) =>
      implies(on("needed") && !had("findPlace", "part"), has("findPlace")) &&
      implies(on("findPlace done"), has("part")),
    "its end, a failed start or its idle time stops it": ({ on, has }) =>
      implies(on("ended", "findPlace failed", "after idle"), !has("findPlace", "part")),
    "callers wait exactly until it has started": (step) =>
      step.after.hasTag("pending") === (step.has("findPlace") || (step.has("part") && !hasStarted(step))),
    "a worker's idle time runs from its start and from its last answer, and a question stops it": (step) => {
      const { input, on, has, previous } = step;
      return (
        implies(on("started") && previous("part", "on started") === "part", has("after idle") === input.endsWhenIdle) &&
        implies(on("asked"), !has("after idle")) &&
        implies(on("answered") && hasStarted(step), has("after idle") === input.endsWhenIdle)
      );
    },
    "a call renews the idle time": ({ timerMs, on, had }) =>
      implies(on("needed") && had("after idle"), timerMs !== undefined),
  },
  alwaysReachable: {
    "it can always run again": (snapshot) => snapshot.matches("live") && !snapshot.hasTag("pending"),
    "it can always end": (snapshot) => snapshot.matches("off"),
  },
} satisfies Model;
