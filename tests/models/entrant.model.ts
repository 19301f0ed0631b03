import { entrantMachine } from "../../kits/race/machine.ts";
import { implies, type Model } from "./model.ts";

const recovered = ["working", "checking", "judged"].map((stage) => ({ stage, hasCheck: true }));

export default {
  machine: entrantMachine,
  inputs: [
    { stage: "starting", hasCheck: true },
    { stage: "starting", hasCheck: false },
    { stage: "failed", hasCheck: true, problem: "It went wrong." },
    ...recovered,
  ],
  tasks: ["startThread", "awaitTurn", "recordWork", "runCheck"],
  resources: ["holdSlot"],
  sentBy: { "slot.granted": "holdSlot" },
  events: () => [{ type: "again" }, { type: "stop" }, { type: "slot.granted" }],
  invariants: {
    "its thread is started at most once": ({ trace }) => !trace("startThread").includes(","),
    "a check runs only in its slot": ({ event, now }) =>
      implies(now.includes("runCheck"), event.type === "slot.granted"),
    "only recorded work of a completed turn is checked": ({ now, trace }) =>
      implies(
        now.includes("holdSlot"),
        trace("awaitTurn done", "awaitTurn failed", "recordWork done").endsWith("awaitTurn done,recordWork done"),
      ),
    "it passes only by a check that has ended well": ({ before, after, now }) =>
      implies(after.context.verdict === "passed" && before.context.verdict !== "passed", now.includes("runCheck done")),
    "no verdict outlives the work that it was about": ({ after }) =>
      implies(after.context.verdict !== undefined, after.matches("judged")),
    "a failure says why": ({ after }) =>
      implies(after.matches("failed") || after.context.verdict === "failed", after.context.problem !== undefined),
    "a stop reaches a thread that was still starting": ({ before, now }) =>
      implies(before.matches({ starting: "unwanted" }) && now.includes("startThread done"), now.includes("stopThread")),
  },
  alwaysReachable: { "it can always be judged": (now) => now.matches("judged") },
} satisfies Model;
