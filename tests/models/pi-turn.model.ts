import { piTurnMachine } from "../../machines/pi/turn.ts";
import { implies, type Model, type Step } from "./model.ts";

const prompt = { id: "asked", text: "Go", images: [] };
const isQuiet = ({ count, latest }: Step) =>
  count("callPi") === count("on call.returned") &&
  latest("on agent.started", "on agent.settled") !== "on agent.started";
const wasBusy = ({ previous }: Step) =>
  (previous("callPi", "reportStarted", "reportEnded") ?? "reportEnded") !== "reportEnded";
const wasStopped = ({ previous }: Step) => previous("abort", "on run", "reportEnded") === "abort";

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
    "a turn ends exactly when no call is open and the agent has settled": (step) =>
      step.did("reportEnded") === (wasBusy(step) && isQuiet(step)),
    "a prompt always reaches Pi, and names the turn": ({ event, now, after }) =>
      implies(event.type === "run", now.includes("callPi") && after.context.turn === "asked"),
    "steering for another turn, or a stopped one, stays with the host": ({ event, now, before }) =>
      implies(
        event.type === "steer",
        now.includes("callPi") === (before.matches({ busy: "working" }) && event.turn === before.context.turn),
      ),
    "a run that starts after a stop is aborted too": ({ before, event, now }) =>
      implies(before.matches({ busy: "stopping" }) && event.type === "agent.started", now.includes("abort")),
    "a stopped turn ends as stopped": (step) =>
      implies(step.did("reportEnded"), step.argsOf("reportEnded")[0]?.stopped === wasStopped(step)),
    "a run that nobody prompted is announced": ({ before, event, now }) =>
      now.includes("reportStarted") === (before.matches("idle") && event.type === "agent.started"),
    "a stop aborts a turn once": (step) =>
      implies(step.on("stop"), step.did("abort") === (wasBusy(step) && !wasStopped(step))),
    "a turn ends under the name that it began with": ({ did, previous, argsOf }) =>
      implies(
        did("reportEnded"),
        argsOf("reportEnded")[0]?.turn === (previous("on run", "reportStarted") === "on run" ? "asked" : "own"),
      ),
  },
  alwaysReachable: { "idle can always be reached": (snapshot) => snapshot.matches("idle") },
} satisfies Model;
