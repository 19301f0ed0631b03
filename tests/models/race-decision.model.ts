import { decisionMachine } from "../../kits/race/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const TASKS = ["recordKeep", "storeDecision", "remove"];
const wasResting = ({ had }: Step) => !had(...TASKS);
const isDecided = ({ input, latest }: Step) => input.decided || latest("storeDecision") !== undefined;

export default {
  machine: decisionMachine,
  inputs: [{ decided: false }, { decided: true }],
  tasks: TASKS,
  events: () => [
    ...["first", "second"].map((thread) => ({ type: "keep", kept: { thread, commit: thread } })),
    { type: "discard" },
  ],
  invariants: {
    "a Keep records its own entrant, also after an earlier Keep or a discard": (step) =>
      step.did("recordKeep") === (step.on("keep") && wasResting(step)) &&
      implies(step.did("recordKeep") && isDecided(step), step.argsOf("recordKeep")[0] === step.event.kept),
    "a decision is stored after a discard or a recorded Keep, and not after a Keep that failed": (step) =>
      step.did("storeDecision") === (step.on("recordKeep done") || (step.on("discard") && wasResting(step))),
    "every decision stops the entrants": ({ did }) => did("stopEntrants") === did("storeDecision"),
    "a decision is answered once it is stored, or with why it failed": ({ event, on, did, argsOf }) =>
      did("replied emitted") === on("recordKeep failed", "storeDecision done", "storeDecision failed") &&
      implies(did("replied emitted"), argsOf("replied emitted")[0]?.error === event.error),
    "a decided race waits for its expiry, also after a restart, and an undecided one never expires": (step) =>
      implies(step.on("init") || step.did("replied emitted"), step.has("after expiry") === isDecided(step)),
    "a race does not expire while a decision is being made": ({ has }) =>
      implies(has("recordKeep", "storeDecision"), !has("after expiry", "remove")),
    "a race is removed exactly when it expires": ({ on, did }) => did("remove") === on("after expiry"),
    "a race is forgotten once its work is removed, and then takes no decision": ({ on, did, ended }) =>
      did("forget") === on("remove done") && did("forget") === ended,
    "a removal that fails is logged, and is not repeated at once": ({ on, did, has }) =>
      did("logFailure") === on("remove failed") && implies(on("remove failed"), !has("after expiry", ...TASKS)),
  },
  alwaysReachable: { "every race can be removed": (now) => now.matches("removed") },
} satisfies Model;
