import { listenerMachine } from "../../machines/host/network/listener.ts";
import { implies, type Model, type Step } from "./model.ts";

const listens = ({ after }: Step) => after.matches({ bound: "listening" });

export default {
  machine: listenerMachine,
  resources: ["socket", "announcement"],
  sentBy: { listening: "socket", failed: "socket" },
  events: () => [
    ...[[], ["home"], ["work"]].map((announceOn) => ({ type: "wanted", announceOn })),
    { type: "listening" },
    { type: "failed", problem: "The port is taken." },
    { type: "close" },
  ],
  invariants: {
    "being wanted again drops no connection": ({ event, now }) =>
      implies(event.type === "wanted", !now.includes("socket released")),
    "being wanted again after a failure tries at once": ({ before, event, now }) =>
      implies(before.matches("failed") && event.type === "wanted", now.includes("socket")),
    "a problem is shown from a failure until it listens": (step) =>
      implies(step.after.matches("failed"), step.after.context.problem !== undefined) &&
      implies(listens(step), step.after.context.problem === undefined),
    "a close ends it and releases its socket": ({ after, on, has }) =>
      implies(on("close"), !has("socket") && after.status === "done"),
    "a socket is bound from the start, and again after the pause that follows a failure": ({ on, did, had, has }) =>
      implies(on("init", "after retry"), did("socket")) &&
      implies(on("failed") && had("socket"), !has("socket") && has("after retry")),
    "it listens from the socket's report until the socket is released": (step) =>
      listens(step) === (step.has("socket") && step.latest("socket", "on listening") === "on listening"),
    "it is announced only while it listens, on the interfaces that were last wanted": (step) =>
      implies(step.has("announcement"), listens(step) && step.argsOf("announcement")[1]?.length > 0) &&
      implies(
        listens(step),
        String(step.has("announcement") ? step.argsOf("announcement")[1] : []) ===
          String(step.argsOf("on wanted")[0]?.announceOn ?? []),
      ),
    "an announcement that is still right is not repeated": ({ before, event, on, did, had }) =>
      implies(
        on("wanted") && had("announcement") && did("announcement"),
        String(event.announceOn) !== String(before.context.announceOn),
      ),
  },
  alwaysReachable: { "it can always be closed": (now) => now.matches("closed") },
} satisfies Model;
