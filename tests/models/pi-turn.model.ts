import { piTurnMachine } from "../../machines/pi/turn.ts";
import { implies, type Model, type Step } from "./model.ts";

const prompt = { id: "asked", text: "Go", images: [] };
const isQuiet = ({ count, latest }: Step) =>
  count("callPi") === count("on call.returned") &&
  latest("on agent.started", "on agent.settled") !== "on agent.started";
const wasBusy = ({ previous }: Step) =>
  (previous("callPi", "reportTurnStarted", "reportTurnEnded") ?? "reportTurnEnded") !== "reportTurnEnded";
const wasStopped = ({ previous }: Step) => previous("abort", "on run", "reportTurnEnded") === "abort";
const turnBefore = ({ previous }: Step) => (previous("on run", "reportTurnStarted") === "on run" ? "asked" : "own");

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
      step.did("reportTurnEnded") === (wasBusy(step) && isQuiet(step)),
    "a prompt always reaches Pi": ({ on, did }) => implies(on("run"), did("callPi")),
    "steering reaches Pi only if it is for the running turn, and that turn has not been stopped": (step) =>
      implies(
        step.on("steer"),
        step.did("callPi") === (wasBusy(step) && !wasStopped(step) && step.event.turn === turnBefore(step)),
      ),
    "a run that starts after a stop is aborted too": (step) =>
      implies(wasStopped(step) && step.on("agent.started"), step.did("abort")),
    "a stopped turn ends as stopped": (step) =>
      implies(step.did("reportTurnEnded"), step.argsOf("reportTurnEnded")[0]?.stopped === wasStopped(step)),
    "a run that nobody prompted is announced": (step) =>
      step.did("reportTurnStarted") === (!wasBusy(step) && step.on("agent.started")),
    "a stop aborts a turn once": (step) =>
      implies(step.on("stop"), step.did("abort") === (wasBusy(step) && !wasStopped(step))),
    "a turn ends with the id that it began with": (step) =>
      implies(step.did("reportTurnEnded"), step.argsOf("reportTurnEnded")[0]?.turn === turnBefore(step)),
  },
  alwaysReachable: { "idle can always be reached": (snapshot) => snapshot.matches("idle") },
} satisfies Model;
