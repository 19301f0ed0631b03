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
  shows: (snapshot) => ({ pending: snapshot.hasTag("pending"), error: snapshot.context.error }),
  invariants: {
    "it starts only for a call": ({ now, event }) => implies(now.includes("findPlace"), event.type === "needed"),
    "only one instance of the part runs at a time": ({ trace }) =>
      !/part,part(,|$)/.test(trace("part", "part released")),
    "the part starts only when a place has been found for it": ({ on, did }) =>
      implies(did("part"), on("findPlace done")),
    "only a worker is ended for being idle, and never while it has a request to answer": ({ input, on, did, latest }) =>
      implies(
        did("part released") && !on("ended"),
        input.endsWhenIdle && on("after idle") && latest("on started", "on asked", "on answered") !== "on asked",
      ),
    "waiting callers get the error of a start that fails": ({ shown, wasShown, has }) =>
      implies(wasShown.pending && !has("findPlace", "part"), shown.error !== undefined),
    "the next start clears the error": ({ shown, has }) => implies(has("findPlace", "part"), shown.error === undefined),
    "a call starts it if it is not running, and it runs once it has a place": ({ on, had, has }) =>
      implies(on("needed") && !had("findPlace", "part"), has("findPlace")) &&
      implies(on("findPlace done"), has("part")),
    "it stops when it ends, fails to start or has been idle too long": ({ on, has }) =>
      implies(on("ended", "findPlace failed", "after idle"), !has("findPlace", "part")),
    "callers wait exactly until it has started": (step) =>
      step.shown.pending === (step.has("findPlace") || (step.has("part") && !hasStarted(step))),
    "a worker's idle timer starts with the worker and after its last answer, and a request cancels it": (step) => {
      const { input, on, has, previous } = step;
      return (
        implies(on("started") && previous("part", "on started") === "part", has("after idle") === input.endsWhenIdle) &&
        implies(on("asked"), !has("after idle")) &&
        implies(on("answered") && hasStarted(step), has("after idle") === input.endsWhenIdle)
      );
    },
    "a call restarts the idle timer": ({ timerMs, on, had }) =>
      implies(on("needed") && had("after idle"), timerMs !== undefined),
  },
  alwaysReachable: {
    "it can always run again": (snapshot) => snapshot.matches("live") && !snapshot.hasTag("pending"),
    "it can always end": (snapshot) => snapshot.matches("off"),
  },
} satisfies Model;
