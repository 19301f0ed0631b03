import { backendMachine } from "../../machines/host/backend.ts";
import { implies, type Model, type Step } from "./model.ts";

const prompt = { id: "asked", text: "Go" };
const lastStep = ({ previous }: Step) =>
  previous(
    "launch",
    "prepare",
    "prepare done",
    "run",
    "reportStarted",
    "interrupt",
    "reportEnded",
    "close",
    "kill",
    "reportGone",
  );
const isClosed = (step: Step) => (lastStep(step) ?? "reportGone") === "reportGone";
const isAlive = (step: Step) => !isClosed(step) && !step.had("close", "kill");
const isIdle = (step: Step) => lastStep(step) === "launch" || lastStep(step) === "reportEnded";
const hasTurn = (step: Step) => lastStep(step) === "run" || lastStep(step) === "reportStarted";
/** A prompt has opened it, or is about to join a turn that the runtime began by itself. */
const isReserved = (step: Step) =>
  lastStep(step) === "prepare done" ||
  (hasTurn(step) && step.previous("run", "reportStarted", "on open") === "on open");
const isWorking = (step: Step) => hasTurn(step) && !isReserved(step);
const currentTurn = ({ previous }: Step) => (previous("run", "reportStarted") === "run" ? "asked" : "own");
const REASONS: Record<string, string> = {
  "process.died": "It died.",
  "xstate.error.prepare": "It went wrong.",
  "xstate.after.startDeadline": "The runtime did not start within five minutes.",
};

export default {
  machine: backendMachine,
  delays: { idleTimeout: 60_000 },
  tasks: ["prepare", "close", "kill"],
  events: () => [
    ...["open", "join", "stop", "release", "close", "question.asked", "question.closed"].map((type) => ({ type })),
    { type: "run", prompt },
    { type: "steer", prompt },
    { type: "turn.started", turn: "own" },
    ...["asked", "own"].map((turn) => ({ type: "turn.ended", turn, outcome: { kind: "completed" } })),
    { type: "process.died", reason: "It died." },
  ],
  invariants: {
    "a thread never has two processes, and each is killed before it is reported gone": ({ trace }) =>
      /^(launch,kill (done|failed),reportGone,?)*(launch)?$/.test(
        trace("launch", "kill done", "kill failed", "reportGone"),
      ),
    "only the end of the current turn is reported": (step) => {
      const { event, on, did } = step;
      return (
        did("reportEnded") ===
        (on("turn.ended") && (isWorking(step) || lastStep(step) === "interrupt") && event.turn === currentTurn(step))
      );
    },
    "a start has a deadline, which a question suspends": ({ has, latest }) =>
      implies(
        has("prepare"),
        has("after startDeadline") ===
          (latest("prepare", "on question.asked", "on question.closed") !== "on question.asked"),
      ),
    "an open or a join starts a process if none runs": (step) =>
      step.did("launch") === (step.on("open", "join") && isClosed(step)),
    "a runtime is prepared for each prompt that opens it": (step) =>
      step.did("prepare") === (step.on("open") && (isClosed(step) || isIdle(step))),
    "a prompt runs exactly when the runtime was opened for it": (step) =>
      step.did("run") === (step.on("run") && isReserved(step)),
    "a turn that an idle runtime begins by itself is reported": (step) =>
      step.did("reportStarted") === (step.on("turn.started") && isIdle(step)),
    "steering reaches a working turn, and names it": (step) => {
      const { on, did, argsOf } = step;
      return (
        did("steer") === (on("steer") && isWorking(step)) &&
        implies(did("steer"), argsOf("steer")[0]?.turn === currentTurn(step))
      );
    },
    "a stop interrupts a working turn, and sets a deadline": (step) => {
      const { on, did, has } = step;
      return (
        did("interrupt") === (on("stop") && isWorking(step)) && implies(did("interrupt"), has("after stopDeadline"))
      );
    },
    "a runtime is closed on request, when it is idle and not needed, or when its prompt is withdrawn": (step) =>
      step.did("close") ===
      ((step.on("close") && isAlive(step)) ||
        (step.on("release", "after idleTimeout") && isIdle(step)) ||
        (step.on("stop") && isReserved(step))),
    "a process is killed after a close, a failure, a missed deadline or a stop during its start": (step) => {
      const { on, did, had } = step;
      return (
        did("kill") ===
        (on(
          "close done",
          "close failed",
          "prepare failed",
          "after startDeadline",
          "after stopDeadline",
          "after closeDeadline",
        ) ||
          (on("process.died") && isAlive(step)) ||
          (on("stop") && had("prepare")))
      );
    },
    "a close has a deadline, and an idle runtime has a timeout": ({ has, latest }) =>
      has("close") === has("after closeDeadline") &&
      has("after idleTimeout") ===
        /^(launch|reportEnded)$/.test(
          latest("launch", "reportEnded", "prepare", "reportStarted", "close", "kill") ?? "",
        ),
    "the end of a process is reported with its cause": ({ on, did, argsOf, eventBehind }) =>
      implies(
        on("kill done", "kill failed"),
        did("reportGone") &&
          argsOf("reportGone")[0] === (REASONS[eventBehind("kill")!.type] ?? "The runtime was closed."),
      ),
  },
  alwaysReachable: {
    "closed can always be reached": (snapshot) => snapshot.matches("closed"),
    "a prompt can always get a runtime": (snapshot) => snapshot.matches({ alive: "ready" }),
  },
} satisfies Model;
