import { entrantMachine } from "../../kits/race/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const recovered = ["working", "checking", "judged"].map((stage) => ({ stage, hasCheck: true }));
const RESUMES_WITH: Record<string, string> = { starting: "startThread", working: "awaitTurn", checking: "holdSlot" };
const isSpoilt = ({ count }: Step) => count("awaitTurn failed", "awaitTurn") + count("on stop", "recordWork") > 0;

export default {
  machine: entrantMachine,
  inputs: [
    { stage: "starting", hasCheck: true },
    { stage: "starting", hasCheck: false },
    { stage: "failed", hasCheck: true, problem: "It went wrong." },
    ...recovered,
  ],
  tasks: ["startThread", "awaitTurn", "recordWork", "runCheck"],
  resources: ["holdSlot"],
  sentBy: { "slot.granted": "holdSlot" },
  events: () => [{ type: "again" }, { type: "stop" }, { type: "slot.granted" }],
  invariants: {
    "its thread is started at most once": ({ trace }) => !trace("startThread").includes(","),
    "a check runs only in its slot": ({ event, now }) =>
      implies(now.includes("runCheck"), event.type === "slot.granted"),
    "only recorded work of a completed turn is checked": ({ on, now, trace }) =>
      implies(
        now.includes("holdSlot") && !on("init"),
        trace("awaitTurn done", "awaitTurn failed", "recordWork done").endsWith("awaitTurn done,recordWork done"),
      ),
    "it passes only by a check that has ended well": ({ before, after, now }) =>
      implies(after.context.verdict === "passed" && before.context.verdict !== "passed", now.includes("runCheck done")),
    "no verdict outlives the work that it was about": ({ after }) =>
      implies(after.context.verdict !== undefined, after.matches("judged")),
    "a failure says why": ({ after }) =>
      implies(after.matches("failed") || after.context.verdict === "failed", after.context.problem !== undefined),
    "after a restart it goes on where it was left": ({ input, after, on, has }) =>
      implies(on("init"), input.stage in RESUMES_WITH ? has(RESUMES_WITH[input.stage]!) : after.matches(input.stage)),
    "a turn is awaited once the thread has started, and again for each later turn": ({ input, on, did, had }) =>
      did("awaitTurn") ===
      (on("startThread done") ||
        (on("init") && input.stage === "working") ||
        (on("again") && !had("startThread", "awaitTurn"))),
    "the work of every turn is recorded, even if the turn failed": ({ on, did }) =>
      did("recordWork") === on("awaitTurn done", "awaitTurn failed"),
    "a stop reaches a thread that works or is still starting, and no thread is stopped without one": ({
      on,
      did,
      had,
      trace,
    }) =>
      did("stopThread") === ((on("stop") && had("awaitTurn")) || (on("startThread done") && trace("on stop") !== "")),
    "it fails if its start, its turn or its recording fails or is stopped": (step) =>
      implies(
        step.on("startThread failed", "recordWork failed") || (step.on("recordWork done") && isSpoilt(step)),
        step.after.matches("failed"),
      ),
    "good work is checked if there is a check, and judged at once otherwise": (step) => {
      const { input, after, on, has } = step;
      return implies(
        on("recordWork done") && !isSpoilt(step),
        input.hasCheck ? has("holdSlot") : after.matches("judged"),
      );
    },
    "a check starts when it gets its slot, and has a deadline": ({ on, had, has }) =>
      implies(on("slot.granted") && had("holdSlot"), has("runCheck") && has("after checkDeadline")),
    "the end of a check gives the verdict": ({ after, on }) =>
      implies(
        on("runCheck done", "runCheck failed", "after checkDeadline"),
        after.matches("judged") && after.context.verdict === (on("runCheck done") ? "passed" : "failed"),
      ),
    "a stopped check ends without a verdict, and says so": ({ after, on, had }) =>
      implies(
        on("stop") && had("holdSlot"),
        after.matches("judged") && after.context.problem === "The check was stopped.",
      ),
  },
  alwaysReachable: { "it can always be judged": (now) => now.matches("judged") },
} satisfies Model;
