import { kitMachine } from "../../machines/kit/lifecycle.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: kitMachine,
  tasks: ["build"],
  resources: ["hostPart"],
  sentBy: { started: "hostPart" },
  events: (snapshot) => [
    ...["one", "two"].map((version) => ({ type: "allowed", version })),
    ...["withdrawn", "needed", "restart"].map((type) => ({ type })),
    { type: "broke", reason: "It threw." },
    ...(snapshot.matches("live") ? [{ type: "started" }] : []),
  ],
  invariants: {
    "nothing is built or run unless it is allowed": ({ after, now }) =>
      implies(
        now.includes("build") || now.includes("hostPart") || after.matches("live"),
        after.context.version !== undefined,
      ),
    "a host part runs only on a finished build": ({ now, trace }) =>
      implies(
        now.includes("hostPart"),
        trace("build", "build done", "build failed", "hostPart").endsWith("build done,hostPart"),
      ),
    "another version, or a withdrawal, ends the part that runs": ({ before, after, now }) =>
      implies(
        before.matches("live") && after.context.version !== before.context.version,
        now.includes("hostPart released"),
      ),
    "one that has failed says why, and stays stopped until it is edited or restarted": ({ before, after, event }) =>
      after.matches("failed") === (after.context.reason !== undefined) &&
      implies(
        before.matches("failed") && (event.type === "needed" || event.version === before.context.version),
        after.matches("failed"),
      ),
  },
  alwaysReachable: {
    "it can always run again": (snapshot) => snapshot.matches({ live: "running" }),
    "it can always be stopped": (snapshot) => snapshot.matches("halted"),
  },
} satisfies Model;
