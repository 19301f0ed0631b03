import { listenerMachine } from "../../machines/host/network/listener.ts";
import { implies, type Model, type Step } from "./model.ts";

const listens = ({ has, latest }: Step) => has("socket") && latest("socket", "on listening") === "on listening";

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
  shows: (snapshot) => ({ listening: snapshot.matches({ bound: "listening" }), problem: snapshot.context.problem }),
  invariants: {
    "a repeated request to listen does not close the socket": ({ event, now }) =>
      implies(event.type === "wanted", !now.includes("socket released")),
    "a repeated request to listen after a failure retries at once": ({ on, did, had }) =>
      implies(had("after retry") && on("wanted"), did("socket")),
    "a problem is shown from a failure until it listens": (step) =>
      implies(step.has("after retry"), step.shown.problem !== undefined) &&
      implies(listens(step), step.shown.problem === undefined),
    "a close ends it and releases its socket": ({ ended, on, has }) => implies(on("close"), !has("socket") && ended),
    "a socket is bound from the start, and again after the pause that follows a failure": ({ on, did, had, has }) =>
      implies(on("init", "after retry"), did("socket")) &&
      implies(on("failed") && had("socket"), !has("socket") && has("after retry")),
    "it is shown as listening from the socket's report until the socket is released": (step) =>
      step.shown.listening === listens(step),
    "it is announced only while it listens, on the interfaces that were last wanted": (step) =>
      implies(step.has("announcement"), listens(step) && step.argsOf("announcement")[1]?.length > 0) &&
      implies(
        listens(step),
        String(step.has("announcement") ? step.argsOf("announcement")[1] : []) ===
          String(step.argsOf("on wanted")[0]?.announceOn ?? []),
      ),
    "an announcement is not restarted if its interfaces are unchanged": ({ event, on, did, had, foldBefore }) =>
      implies(
        on("wanted") && had("announcement") && did("announcement"),
        String(event.announceOn) !== foldBefore("", { announcement: (_, _send, interfaces) => String(interfaces) }),
      ),
  },
  alwaysReachable: { "it can always be closed": (now) => now.matches("closed") },
} satisfies Model;
