import { entrantMachine } from "../../kits/race/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const recovered = ["working", "checking", "judged"].map((stage) => ({ stage, hasCheck: true }));
const RESUMES_WITH: Record<string, string> = { starting: "startThread", working: "awaitTurn", checking: "holdSlot" };
const shown = ({ argsOf }: Step) => argsOf("show")[0] ?? { stage: "starting" };
const isSpoilt = ({ count }: Step) => count("awaitTurn failed", "awaitTurn") + count("on stop", "recordWork") > 0;

export default {
  machine: entrantMachine,
  inputs: [
    { stage: "starting", hasCheck: true },
    { stage: "starting", hasCheck: true, hasRounds: true },
    { stage: "starting", hasCheck: false },
    { stage: "failed", hasCheck: true, problem: "It went wrong." },
    ...recovered,
  ],
  tasks: ["startThread", "awaitTurn", "recordWork", "runCheck", "handBack"],
  outputs: { handBack: [true, false] },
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
    "it passes only by a check that has ended well": (step) =>
      implies(step.did("show") && shown(step).verdict === "passed", step.on("runCheck done")),
    "no verdict outlives the work that it was about": (step) =>
      implies(shown(step).verdict !== undefined, shown(step).stage === "judged"),
    "a failure says why": (step) =>
      implies(shown(step).stage === "failed" || shown(step).verdict === "failed", shown(step).problem !== undefined),
    "a new turn is shown as working, without the last one's problem": (step) =>
      implies(step.did("awaitTurn"), shown(step).stage === "working" && shown(step).problem === undefined),
    "a turn's failure is shown while its work is recorded": (step) =>
      implies(step.on("awaitTurn failed"), shown(step).problem === "It went wrong."),
    "it is shown as checking exactly while it waits for the slot, holds it, or hands a failure back": (step) =>
      (shown(step).stage === "checking") === step.has("holdSlot", "handBack"),
    "after a restart it goes on where it was left": (step) => {
      const { input, on, has } = step;
      return implies(
        on("init"),
        input.stage in RESUMES_WITH ? has(RESUMES_WITH[input.stage]!) : shown(step).stage === input.stage,
      );
    },
    "a turn is awaited once the thread has started, and again for each later turn": ({ input, event, on, did, had }) =>
      did("awaitTurn") ===
      (on("startThread done") ||
        (on("handBack done") && event.output) ||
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
        shown(step).stage === "failed",
      ),
    "good work is checked if there is a check, and judged at once otherwise": (step) => {
      const { input, on, has } = step;
      return implies(
        on("recordWork done") && !isSpoilt(step),
        input.hasCheck ? has("holdSlot") : shown(step).stage === "judged",
      );
    },
    "a check starts when it gets its slot, and has a deadline": ({ on, had, has }) =>
      implies(on("slot.granted") && had("holdSlot"), has("runCheck") && has("after checkDeadline")),
    "the end of a check gives the verdict": (step) =>
      implies(
        step.on("runCheck done", "after checkDeadline") || (step.on("runCheck failed") && !step.input.hasRounds),
        shown(step).verdict === (step.on("runCheck done") ? "passed" : "failed"),
      ),
    "a failure is handed back, with its problem, exactly if the race has rounds": ({ input, on, did, argsOf }) =>
      did("handBack") === (on("runCheck failed") && input.hasRounds === true) &&
      implies(did("handBack"), argsOf("handBack")[0] === "It went wrong."),
    "an entrant that gets no further round has failed its check": (step) =>
      implies(step.had("handBack") && !step.has("handBack", "awaitTurn"), shown(step).verdict === "failed"),
    "a stop takes back the round that is on its way": ({ on, had, did, has }) =>
      did("takeBack") === (on("stop") && had("handBack")) && implies(did("takeBack"), !has("handBack", "awaitTurn")),
    "a stopped check ends without a verdict, and says so": (step) => {
      const { stage, verdict, problem } = shown(step);
      return implies(
        step.on("stop") && step.had("holdSlot"),
        stage === "judged" && !verdict && problem === "The check was stopped.",
      );
    },
  },
  alwaysReachable: { "it can always be judged": (now) => now.matches("judged") },
} satisfies Model;
