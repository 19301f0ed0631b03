import { jobMachine } from "../../machines/host/job.ts";
import { implies, type Model, type Step } from "./model.ts";

const UNDOABLE = [true, true, false, true];
const TASKS = ["plan", "runStep", "undoStep", "savePosition", "report", "forget"];

const lastArgument = ({ argsOf }: Step, name: string) => argsOf(name)[0];
const stepsOf = ({ all }: Step, name: string) =>
  all.filter((effect) => effect.name === name).map(({ args }) => args[0] as number);
const answered = (step: Step, succeeded: boolean) =>
  step.now.includes("answer") && lastArgument(step, "answer") === succeeded;

export default {
  machine: jobMachine,
  inputs: [
    { undoable: [] },
    { undoable: UNDOABLE },
    { undoable: UNDOABLE, position: { step: 1, undoing: false } },
    { undoable: UNDOABLE, position: { step: 1, undoing: true } },
  ],
  tasks: TASKS,
  resources: ["locks"],
  sentBy: { "locks.granted": "locks" },
  events: () => [{ type: "locks.granted" }],
  invariants: {
    "the job begins when its locks are granted": ({ now, event, all }) =>
      implies(
        all.length === now.length + 1,
        now.some((name) => TASKS.includes(name)) === (event.type === "locks.granted"),
      ),
    "the locks are held until the job answers, and no longer": ({ now }) =>
      now.includes("answer") === now.includes("locks released"),
    "a new job runs no step before its plan is stored, and a stored job is not planned again": ({ input, trace }) =>
      input.position ? trace("plan") === "" : /^$|^plan done/.test(trace("plan done", "runStep", "undoStep")),
    "each later step or undo is the one whose position was just stored": (step) => {
      const name = step.now.find((effect) => effect === "runStep" || effect === "undoStep");
      const saved = lastArgument(step, "savePosition");
      return implies(
        name !== undefined && step.trace("runStep", "undoStep").includes(","),
        step.now[0] === "savePosition done" &&
          saved.step === lastArgument(step, name!) &&
          saved.undoing === (name === "undoStep"),
      );
    },
    "steps run in order, and are undone in reverse from the one that failed": (step) => {
      const [run, undone] = [stepsOf(step, "runStep"), stepsOf(step, "undoStep")];
      const first = step.input.position ? 1 : 0;
      const failed = run.at(-1) ?? first;
      return run.every((number, at) => number === first + at) && undone.every((number, at) => number === failed - at);
    },
    "a failed step is rolled back, unless a step that cannot be undone has begun": (step) =>
      implies(
        step.now.includes("runStep failed"),
        lastArgument(step, "runStep") < 2
          ? lastArgument(step, "savePosition")?.undoing === true
          : lastArgument(step, "report") === "suspended",
      ),
    "it is finished only after its last step, and undone only after the undo of its first": (step) =>
      implies(
        step.now.includes("forget"),
        lastArgument(step, "report") === lastArgument(step, "forget") &&
          (lastArgument(step, "forget") === "finished"
            ? lastArgument(step, "runStep") === 3 && step.trace("runStep failed") === ""
            : lastArgument(step, "undoStep") === 0 && step.trace("undoStep failed") === ""),
      ),
    "a job that could not be undone stays stored, and says so": (step) =>
      implies(
        step.trace("undoStep failed") !== "",
        lastArgument(step, "report") === "suspended" && step.trace("forget") === "",
      ),
    "it answers with success exactly when its end is stored as finished": (step) =>
      answered(step, true) ===
      (step.input.undoable.length === 0
        ? step.now.includes("plan done")
        : step.now.includes("forget done") && lastArgument(step, "forget") === "finished"),
    "a refused plan is answered at once": (step) => implies(step.now.includes("plan failed"), answered(step, false)),
    "a failed save is tried again after a pause": ({ on, has, previous }) =>
      implies(on("savePosition failed", "forget failed"), has("after saveRetry")) &&
      implies(on("after saveRetry"), has(previous("savePosition", "forget") ?? "forget")),
    "once a position is stored, its step or undo runs": ({ on, has, argsOf }) =>
      implies(on("savePosition done"), has(argsOf("savePosition")[0]?.undoing ? "undoStep" : "runStep")),
    "a job is deleted after its report, even a failed report, unless it is suspended": (step) => {
      const { on, has, argsOf } = step;
      return implies(
        on("report done", "report failed"),
        argsOf("report")[0] === "suspended" ? answered(step, false) : has("forget"),
      );
    },
    "a job answers once its end is stored": ({ on, did }) => implies(on("forget done"), did("answer")),
    "a stored plan starts the first step": ({ input, on, has }) =>
      implies(on("plan done") && input.undoable.length > 0, has("runStep")),
    "a stored job continues in its stored direction": ({ input, on, has, count }) =>
      implies(
        on("locks.granted") && count("on locks.granted") === 1 && input.position !== undefined,
        has(input.position?.undoing ? "undoStep" : "runStep"),
      ),
    "after a step or an undo, the next position is stored or the end is reported": ({ on, has, argsOf }) =>
      implies(on("runStep done"), has(argsOf("runStep")[0] < 3 ? "savePosition" : "report")) &&
      implies(on("undoStep done"), has(argsOf("undoStep")[0] > 0 ? "savePosition" : "report")),
  },
  alwaysReachable: { "every job can come to an end": (snapshot) => snapshot.status === "done" },
} satisfies Model;
