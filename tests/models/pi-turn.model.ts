import { piTurnMachine } from "../../machines/pi/turn.ts";
import { implies, type Model } from "./model.ts";

const prompt = { id: "asked", text: "Go", images: [] };

export default {
  machine: piTurnMachine,
  events: ({ context: { calls, agentRuns } }) => [
    ...(calls < 2
      ? [{ type: "run", prompt }, ...["asked", "earlier"].map((turn) => ({ type: "steer", turn, prompt }))]
      : []),
    ...(calls > 0 ? [{ type: "call.returned" }] : []),
    ...(agentRuns ? [{ type: "agent.settled" }] : []),
    { type: "agent.started", turn: "own" },
    { type: "stop" },
  ],
  invariants: {
    "a turn ends exactly when no call is open and the agent has settled": ({ before, after, now }) =>
      now.includes("reportEnded") === (before.matches("busy") && after.context.calls === 0 && !after.context.agentRuns),
    "a prompt always reaches Pi, and names the turn": ({ event, now, after }) =>
      implies(event.type === "run", now.includes("callPi") && after.context.turn === "asked"),
    "steering for another turn, or a stopped one, stays with the host": ({ event, now, before }) =>
      implies(
        event.type === "steer",
        now.includes("callPi") === (before.matches({ busy: "working" }) && event.turn === before.context.turn),
      ),
    "a run that starts after a stop is aborted too": ({ before, event, now }) =>
      implies(before.matches({ busy: "stopping" }) && event.type === "agent.started", now.includes("abort")),
    "a stopped turn ends as stopped": ({ before, now, all }) =>
      implies(
        now.includes("reportEnded"),
        (all.at(-1)?.args[0] as any)?.stopped === before.matches({ busy: "stopping" }),
      ),
    "a run that nobody prompted is announced": ({ before, event, now }) =>
      now.includes("reportStarted") === (before.matches("idle") && event.type === "agent.started"),
  },
  alwaysReachable: { "idle can always be reached": (snapshot) => snapshot.matches("idle") },
} satisfies Model;
