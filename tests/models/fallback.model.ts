import { fallbackMachine } from "../../kits/limits/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const STEPS = [{ kind: "model" }, { kind: "runtime" }, { kind: "reset" }];
const TAKES: Record<string, string> = { model: "switchModel", runtime: "handOver", reset: "awaitReset" };
const WORK = ["choose", ...Object.values(TAKES)];
const TASKS = [...WORK, "cancel", "end"];
const stepOf = ({ input, eventBehind }: Step) => (eventBehind("choose done") ?? { output: input.step }).output;

export default {
  machine: fallbackMachine,
  inputs: [{}, ...STEPS.map((step) => ({ step }))],
  tasks: TASKS,
  outputs: { choose: [...STEPS, undefined], handOver: [true, false] },
  events: () => [{ type: "stop" }],
  invariants: {
    "a step that was stored before a crash is taken, and no other is chosen": ({ on, input, has }) =>
      implies(on("init"), has(TAKES[input.step?.kind] ?? "choose")),
    "the chosen step is taken, and without one the limit is left to the user": ({ on, event, has }) =>
      implies(on("choose done"), has(TAKES[event.output?.kind] ?? "end")),
    "a fallback that fails, or leaves work to do, leads to the next choice": ({ on, event, did }) =>
      implies(on("switchModel failed", "handOver failed") || (on("handOver done") && !event.output), did("choose")),
    "the handling ends once the work has gone on, or cannot": ({ on, event, did }) =>
      implies(
        on(
          "switchModel done",
          "awaitReset done",
          "awaitReset failed",
          "choose failed",
          "cancel done",
          "cancel failed",
        ) ||
          (on("handOver done") && event.output),
        did("end"),
      ),
    "a stop cancels the step that is being taken": (step) =>
      step.did("cancel") === (step.on("stop") && step.had(...WORK)) &&
      implies(step.did("cancel"), step.argsOf("cancel")[0] === stepOf(step)),
    "nothing goes on after a stop": ({ trace, has }) => implies(trace("on stop") !== "", !has(...WORK)),
    "it is over exactly when its end is stored, which is tried until it succeeds": ({ on, has, did, ended, trace }) =>
      ended === (trace("end done") !== "") &&
      implies(on("end failed"), has("after retry")) &&
      implies(on("after retry"), did("end")),
    "every failure is logged": ({ on, did }) => did("logFailure") === on(...TASKS.map((task) => `${task} failed`)),
  },
  alwaysReachable: { "the handling can always end": (now) => now.matches("over") },
} satisfies Model;
