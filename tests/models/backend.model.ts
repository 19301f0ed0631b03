import { backendMachine } from "../../machines/host/backend.ts";
import { implies, type Model, type Step } from "./model.ts";

const prompt = { id: "asked", text: "Go" };
const terminal = { name: "terminal" };
const [STARTED, ENDED, CLOSED] = ["turn-started to parent", "turn-ended to parent", "runtime-closed to parent"];
const STEPS = ["launch", "prepare", "prepare done", "run", STARTED, "interrupt", ENDED, "close", "kill", CLOSED];

const lastStep = ({ previous }: Step) => previous(...STEPS) ?? CLOSED;
const isClosed = (step: Step) => lastStep(step) === CLOSED;
const isAlive = (step: Step) => !isClosed(step) && !step.had("close", "kill");
const isIdle = (step: Step) => lastStep(step) === "launch" || lastStep(step) === ENDED;
const isWorking = (step: Step) => lastStep(step) === "run" || lastStep(step) === STARTED;
const isReserved = (step: Step) => lastStep(step) === "prepare done";
const currentTurn = ({ previous }: Step) => (previous("run", STARTED) === "run" ? "asked" : "own");
const mustYield = (step: Step) =>
  ((step.on("owner-found") && isAlive(step)) || (step.on("open") && isIdle(step))) &&
  step.event.owner !== step.argsOf("launch")[0];
const REASONS: Record<string, string> = {
  "process-died": "It died.",
  "owner-found": "The session was opened in a terminal.",
  open: "The session was opened in a terminal.",
  "xstate.error.prepare": "It went wrong.",
  "xstate.after.startDeadline": "The agent did not start within five minutes.",
};

export default {
  machine: backendMachine,
  tasks: ["prepare", "close", "kill"],
  resources: ["ownerWatch", "idleListing", "commandWatch"],
  abstract: (context, { count }) => [context, count("on retire", "launch") > 0],
  events: () => [
    ...["interrupt", "release", "retire", "close", "question-asked", "question-closed"].map((type) => ({ type })),
    ...[undefined, terminal].map((owner) => ({ type: "open", owner })),
    ...[true, false].map((join) => ({ type: "owner-found", owner: terminal, join })),
    { type: "commands-found" },
    { type: "commands-ended" },
    { type: "run", prompt },
    { type: "steer", prompt },
    { type: "turn-started", turn: "own" },
    ...["asked", "own"].map((turn) => ({ type: "turn-ended", turn, outcome: { kind: "completed" } })),
    { type: "process-died", reason: "It died." },
  ],
  invariants: {
    "a thread never has two processes, and each is killed before it is reported as closed": ({ trace }) =>
      /^(launch,kill (done|failed),runtime-closed to parent,?)*(launch)?$/.test(
        trace("launch", "kill done", "kill failed", CLOSED),
      ),
    "only the end of the current turn is reported": (step) => {
      const { event, on, did } = step;
      const hasTurn = isWorking(step) || lastStep(step) === "interrupt";
      return did(ENDED) === (on("turn-ended") && hasTurn && event.turn === currentTurn(step));
    },
    "a start has a deadline, which a question suspends": ({ has, latest }) =>
      implies(
        has("prepare"),
        has("after startDeadline") ===
          (latest("prepare", "on question-asked", "on question-closed") !== "on question-asked"),
      ),
    "with no runtime, a prompt starts one, and so does an owner that is to be followed": (step) =>
      step.did("launch") === (isClosed(step) && (step.on("open") || (step.on("owner-found") && step.event.join))),
    "a session that has an owner is joined, and never opened in a process of Tau's own": ({ event, did, argsOf }) =>
      implies(did("launch"), argsOf("launch")[0] === event.owner),
    "the owner is always watched, and is looked for again after a runtime has closed": (step) => {
      const { on, did, has } = step;
      return (
        has("ownerWatch") &&
        implies(on("init") || did(CLOSED), has("after nextTask")) &&
        did("lookForOwner") === (on("after nextTask") && isClosed(step)) &&
        implies(did("lookForOwner"), !has("after nextTask"))
      );
    },
    "a runtime is prepared for each prompt that opens it, and the thread is told": (step) =>
      step.did("prepare") === (step.on("open") && (isClosed(step) || (isIdle(step) && !mustYield(step)))) &&
      step.did("runtime-opening to parent") === step.did("prepare") &&
      step.did("runtime-ready to parent") === step.on("prepare done"),
    "a prompt runs exactly when the runtime was opened for it": (step) =>
      step.did("run") === (step.on("run") && isReserved(step)),
    "a turn that an idle runtime begins by itself is reported": (step) =>
      step.did(STARTED) === (step.on("turn-started") && isIdle(step)),
    "steering reaches a working turn, and names it": (step) => {
      const { on, did, argsOf } = step;
      return (
        did("steer") === (on("steer") && isWorking(step)) &&
        implies(did("steer"), argsOf("steer")[0]?.turn === currentTurn(step))
      );
    },
    "a working turn is interrupted on request, with a deadline": (step) => {
      const { on, did, has } = step;
      return (
        did("interrupt") === (on("interrupt") && isWorking(step)) &&
        implies(did("interrupt"), has("after stopDeadline"))
      );
    },
    "a runtime is closed on request, when it is idle and not needed or outdated, or when its prompt is withdrawn": (
      step,
    ) => {
      const { on, did, count } = step;
      return (
        did("close") ===
        ((on("close") && isAlive(step)) ||
          (on("release", "retire", "after idleTimeout") && isIdle(step)) ||
          (on("after nextTask") && isIdle(step) && count("on retire", "launch") > 0) ||
          (on("interrupt") && isReserved(step)))
      );
    },
    "a process is killed after a close, a failure or a missed deadline, when its start is interrupted, and for a new owner":
      (step) => {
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
            (on("process-died") && isAlive(step)) ||
            (on("interrupt") && had("prepare")) ||
            mustYield(step))
        );
      },
    "a close has a deadline": ({ has }) => has("close") === has("after closeDeadline"),
    "an idle runtime has a timeout and, after a turn, counts against the limit, unless it holds background commands": ({
      has,
      latest,
    }) => {
      const last = latest(...STEPS, "on after nextTask");
      const staysIdle = last === "on after nextTask" && latest(...STEPS) === ENDED;
      const holds =
        staysIdle && latest("on after nextTask", "on commands-found", "on commands-ended") === "on commands-found";
      const isKept = staysIdle && !holds;
      return (
        has("commandWatch") === holds &&
        implies(last === ENDED, has("after nextTask")) &&
        has("idleListing") === isKept &&
        has("after idleTimeout") === (isKept || last === "launch")
      );
    },
    "the end of a process is reported with its cause": ({ on, did, argsOf, eventBehind }) =>
      implies(
        on("kill done", "kill failed"),
        did(CLOSED) && argsOf(CLOSED)[0].reason === (REASONS[eventBehind("kill")!.type] ?? "The agent was closed."),
      ),
  },
  alwaysReachable: {
    "the runtime can always be closed": (snapshot) => snapshot.matches("closed"),
    "a prompt can always get a runtime": (snapshot) => snapshot.matches({ alive: "ready" }),
  },
} satisfies Model;
