import { scheduleMachine } from "../../kits/schedules/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const TASKS = ["storeRun", "startThread", "awaitEnd", "removeUnchanged", "report", "storeEnd"];
const RUN = { dueAt: 1, threadId: "thread", state: "running" };
const runOf = ({ input, eventBehind }: Step) => (eventBehind("storeRun done") ?? { output: input.run }).output;
const isOpen = (step: Step) =>
  runOf(step) !== undefined && step.latest("storeRun done", "storeEnd done") !== "storeEnd done";
const hasGivenUp = (step: Step) =>
  step.on("startThread failed") && (runOf(step).askedBy !== undefined || step.count("startThread", "alarm") >= 3);

export default {
  machine: scheduleMachine,
  inputs: [{}, { run: RUN }],
  tasks: TASKS,
  resources: ["alarm"],
  outputs: {
    storeRun: [RUN, { ...RUN, askedBy: "command" }, undefined],
    awaitEnd: [{ state: "succeeded" }, { state: "failed", reason: "No." }],
    removeUnchanged: [true, false],
  },
  events: () => [{ type: "due" }, { type: "due", askedBy: "command" }, { type: "changed" }],
  abstract: ({ run, attempts, ending }: any) => [run, Math.min(attempts, 4), ending],
  invariants: {
    "a run is stored exactly when one is due while none is open": ({ on, had, did, argsOf, event }) =>
      did("storeRun") === (on("due") && had("alarm")) &&
      implies(did("storeRun"), argsOf("storeRun")[0]?.askedBy === event.askedBy),
    "runs never overlap": (step) => implies(isOpen(step), !step.has("alarm", "storeRun")),
    "only a stored run gets a thread, and one that a crash left open gets it too": (step) =>
      implies(step.did("startThread"), isOpen(step) && step.argsOf("startThread")[0] === runOf(step)) &&
      implies(step.on("init", "storeRun done"), step.has(isOpen(step) ? "startThread" : "alarm")),
    "a change sets the alarm again": ({ on, had, did }) => implies(on("changed") && had("alarm"), did("alarm")),
    "a run is followed once its thread has started": ({ on, did }) => did("awaitEnd") === on("startThread done"),
    "a start is tried three times, or once if the user waits for it, and its failure is reported": (step) =>
      implies(hasGivenUp(step), step.did("report") && step.argsOf("report")[0].state === "not-started") &&
      implies(step.on("startThread failed") && !hasGivenUp(step), step.has("after retry")),
    "a failed step is repeated after a pause": ({ on, has, did, previous }) => {
      const again = { "storeRun failed": "alarm", "storeEnd failed": "storeEnd" } as Record<string, string>;
      const failed = previous("storeRun failed", "startThread failed", "awaitEnd failed", "storeEnd failed") ?? "";
      return (
        implies(on("storeRun failed", "awaitEnd failed", "storeEnd failed"), has("after retry")) &&
        implies(on("after retry"), did(again[failed] ?? "startThread"))
      );
    },
    "only a run that succeeded can lose its worktree": ({ on, did, event }) =>
      did("removeUnchanged") === (on("awaitEnd done") && event.output.state === "succeeded"),
    "every end is reported as it was": ({ on, did, event, argsOf }) =>
      implies(
        on("awaitEnd done") && event.output.state === "failed",
        did("report") && argsOf("report")[0].reason === "No.",
      ) &&
      implies(on("removeUnchanged done"), did("report") && argsOf("report")[0].worktreeRemoved === event.output) &&
      implies(on("removeUnchanged failed"), did("report") && argsOf("report")[0].state === "succeeded"),
    "the end is stored even if it could not be reported, and the next run can then start": ({ on, did, argsOf }) =>
      implies(
        on("report done", "report failed"),
        did("storeEnd") && argsOf("storeEnd")[0].state === argsOf("report")[0].state,
      ) && implies(on("storeEnd done"), did("alarm")),
    "a failure that the run does not show is logged": ({ on, did }) =>
      did("logFailure") === on(...TASKS.filter((task) => task !== "startThread").map((task) => `${task} failed`)),
  },
  alwaysReachable: { "the next run can always start": (now) => now.matches("waiting") },
} satisfies Model;
