import { statusAfter, threadMachine } from "../../machines/host/thread.ts";
import { implies, type Model, type Step } from "./model.ts";

const quiet = { waiting: false, resumeAtReset: false };
const resting = [
  quiet,
  { ...quiet, outcome: { kind: "failed" } },
  { ...quiet, outcome: { kind: "interrupted" } },
  { ...quiet, outcome: { kind: "limited" } },
  { ...quiet, outcome: { kind: "limited" }, resumeAtReset: true },
];
const stop = { type: "stop", queued: ["queued"] };
const REPORTS = ["turn-started", "turn-ended", "runtime-opening", "runtime-ready", "runtime-closed", "job-started"];

const facts = ({ argsOf, input }: Step) => argsOf("on facts-changed")[0]?.facts ?? input.facts;
const isShutDown = ({ count }: Step) => count("on shut-down") > 0;
const runtimeWorks = ({ latest }: Step) =>
  latest("on turn-started", "on turn-ended", "on runtime-closed") === "on turn-started";
const phaseOf = ({ latest, argsOf }: Step) => {
  if (latest("turn", "on phase-changed") !== "turn") return argsOf("on phase-changed")[0].phase;
  return argsOf("turn")[0].unprompted || argsOf("turn")[0].cutShort ? "working" : "starting";
};

export default {
  machine: threadMachine,
  inputs: [{ facts: quiet }, { facts: { ...quiet, waiting: true } }, { facts: quiet, cutShort: "The host stopped." }],
  tasks: ["turn"],
  outputs: { turn: [{}, { lateStop: stop }] },
  resources: ["resetAlarm"],
  sentBy: { "reset-reached": "resetAlarm" },
  shows: ({ context: { phase, stopping }, value }) => ({ phase, stopping, restsAs: value.resting }),
  events: (snapshot) => [
    ...[...(snapshot.matches("resting") ? resting : [quiet]), { ...quiet, waiting: true }].map((facts) => ({
      type: "facts-changed",
      facts,
    })),
    ...(snapshot.matches("turn") ? ["working", "saving"].map((phase) => ({ type: "phase-changed", phase })) : []),
    ...[...REPORTS, "reset-reached", "shut-down"].map((type) => ({ type })),
    stop,
  ],
  invariants: {
    "a thread has its backend and its lifecycle queue for as long as it lives": ({ has }) =>
      has("backend") && has("lifecycle"),
    "a turn starts as soon as a prompt waits, the runtime works by itself, or an earlier turn was left open": (
      step,
    ) => {
      const { on, did, had, input } = step;
      const hasWork = facts(step).waiting || runtimeWorks(step) || (on("init") && input.cutShort !== undefined);
      return did("turn") === (hasWork && !isShutDown(step) && (!had("turn") || on("turn done")));
    },
    "a turn is told whether the runtime began it, and only the first one is told that it was cut short": (step) => {
      const [given] = step.argsOf("turn");
      return implies(
        step.did("turn"),
        given?.unprompted === runtimeWorks(step) &&
          given.cutShort === (step.on("init") ? step.input.cutShort : undefined),
      );
    },
    "an open turn hears of every change, report and stop": ({ on, had, did }) =>
      ["facts-changed", "stop", ...REPORTS].every((type) => implies(had("turn") && on(type), did(`${type} to turn`))),
    "a stop that came too late for one turn goes to the turn that follows it at once": ({ event, on, did }) =>
      implies(on("turn done"), did("stop to turn") === (did("turn") && event.output?.lateStop !== undefined)),
    "tool calls are cancelled by a stop, and when the runtime's turn or process ends": ({ on, did }) =>
      did("cancelCalls") === (did("stop to turn") || on("turn-ended", "runtime-closed")),
    "a runtime that has closed is forgotten": ({ on, did }) => did("forgetRuntime") === on("runtime-closed"),
    "a shutdown ends the open turn without settling it": (step) => implies(isShutDown(step), !step.has("turn")),
    "the thread shows the phase of its turn, and none at rest": (step) =>
      implies(!isShutDown(step), step.shown.phase === (step.has("turn") ? phaseOf(step) : undefined)),
    "a stop is answered when its turn is over, or when the turn's end cannot be stored": (step) => {
      const { isPending } = step.fold(
        { isPending: false, isSaving: false },
        {
          turn: () => ({ isPending: false, isSaving: false }),
          "stop to turn": ({ isSaving }) => ({ isPending: !isSaving, isSaving }),
          "on phase-changed": (was, { phase }) => ({
            isPending: was.isPending && phase !== "saving",
            isSaving: phase === "saving",
          }),
        },
      );
      return implies(!isShutDown(step), step.shown.stopping === (step.has("turn") && isPending));
    },
    "a resting thread shows how its last turn ended": (step) =>
      implies(
        !step.has("turn") && !isShutDown(step),
        step.shown.restsAs === (facts(step).resumeAtReset ? "awaitingReset" : statusAfter(facts(step).outcome)),
      ),
    "it resumes by itself exactly at a reset that the user asked for": (step) =>
      step.did("resume") ===
      (step.on("reset-reached") && !step.had("turn") && !isShutDown(step) && facts(step).resumeAtReset),
  },
  alwaysReachable: {
    "a thread that has not been shut down can always come to rest": (snapshot) =>
      snapshot.matches({ resting: "idle" }) || snapshot.matches("shutDown"),
  },
} satisfies Model;
