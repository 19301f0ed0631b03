import { onDemandPartMachine } from "../../machines/kit/on-demand-part.ts";
import { implies, type Model } from "./model.ts";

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
  },
  alwaysReachable: {
    "it can always run again": (snapshot) => snapshot.matches("live") && !snapshot.hasTag("pending"),
    "it can always end": (snapshot) => snapshot.matches("off"),
  },
} satisfies Model;
