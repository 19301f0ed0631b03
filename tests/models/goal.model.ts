import { goalMachine, MAX_RESUMES, MAX_RETRIES } from "../../kits/goals/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const TASKS = ["awaitTurn", "resumeTurn", "runRound", "handBack", "takeBack"];
const ENDS = ["passed", "failed", "stopped", "skipped"];
const GOES_ON_WITH: Record<string, string> = {
  working: "awaitTurn",
  checking: "runRound",
  handingBack: "handBack",
  stopping: "takeBack",
};

const shown = ({ argsOf }: Step) => argsOf("show")[0] ?? {};
const turnWas = ({ on, event }: Step, end: string) => on("awaitTurn done") && event.output === end;
const verdictWas = ({ on, event }: Step, kind: string) => on("runRound done") && event.output.kind === kind;
const stepFailed = ({ on }: Step) => on("awaitTurn failed", "resumeTurn failed", "runRound failed", "handBack failed");
/** How often something has happened in this round, counting from what the last host left. */
const inRound = ({ events }: Step, start: number, counts: (event: any) => boolean) =>
  events.reduce((sum, event) => (event.output?.kind === "again" ? 0 : sum + Number(counts(event))), start);

const interruptionsOf = (step: Step) => inRound(step, step.input.resumes, ({ output }) => output === "interrupted");
const errorsOf = (step: Step) => inRound(step, step.input.retries ?? 0, (event) => "error" in event);

export default {
  machine: goalMachine,
  inputs: [
    { stage: "working", round: 1, resumes: 0 },
    { stage: "working", round: 2, resumes: MAX_RESUMES - 1, retries: MAX_RETRIES - 1 },
    { stage: "checking", round: 0, resumes: 0 },
    { stage: "working", round: 1, resumes: 0, retries: MAX_RETRIES },
    { stage: "checking", round: 1, resumes: 0, retries: MAX_RETRIES },
    { stage: "handingBack", round: 2, resumes: 0, retries: MAX_RETRIES },
    ...["handingBack", "paused", "stopping"].map((stage) => ({ stage, round: 2, resumes: 0 })),
  ],
  tasks: TASKS,
  resources: ["countMinutes"],
  outputs: {
    awaitTurn: ["completed", "stopped", "interrupted", "unfinished"],
    runRound: [
      ...["passed", "skipped", "outdated", "again"].map((kind) => ({ kind })),
      { kind: "given-up", reason: "No rounds are left." },
    ],
  },
  events: () => [{ type: "turn-began" }, { type: "stop" }, { type: "limit-reached", reason: "No time is left." }],
  abstract: ({ stage, round }: any, step) => [
    stage,
    Math.min(round, 2),
    Math.min(interruptionsOf(step), MAX_RESUMES),
    Math.max(errorsOf(step), MAX_RETRIES - 2),
  ],
  invariants: {
    "it does one thing at a time": ({ has }) => [...TASKS, "after retry"].filter((name) => has(name)).length <= 1,
    "after a restart it goes on where it was left": (step) =>
      implies(
        step.on("init"),
        shown(step).stage === step.input.stage &&
          (step.input.stage === "paused" || step.has(GOES_ON_WITH[step.input.stage]!)),
      ),
    "the stage that is stored is the one that a restart needs": (step) =>
      Object.entries(GOES_ON_WITH).every(([stage, task]) => implies(step.has(task), shown(step).stage === stage)),
    "it has ended exactly if it shows an end": (step) => step.ended === ENDS.includes(shown(step).stage),
    "a completed turn is checked": (step) => implies(turnWas(step, "completed"), step.did("runRound")),
    "a turn that begins ends a running check, and is waited for": (step) =>
      implies(
        (step.on("turn-began") && step.had("runRound")) || verdictWas(step, "outdated"),
        step.did("awaitTurn") && shown(step).round >= 1,
      ),
    "it passes, or is skipped, exactly on that verdict": (step) =>
      ["passed", "skipped"].every((kind) => (shown(step).stage === kind) === verdictWas(step, kind)),
    "a failure is handed back, and its turn is then waited for": (step) =>
      implies(verdictWas(step, "again"), step.did("handBack")) &&
      implies(step.on("handBack done", "resumeTurn done"), step.did("awaitTurn")),
    "each failure that is handed back begins exactly one round": ({ input, events, trace, argsOf }) => {
      const hadFirstTurn = input.round === 0 && trace("awaitTurn", "handBack").startsWith("awaitTurn");
      const handedBack = events.filter(({ output }) => output?.kind === "again").length;
      return argsOf("show")[0].round === input.round + Number(hadFirstTurn) + handedBack;
    },
    "giving up says why": (step) =>
      implies(
        verdictWas(step, "given-up"),
        shown(step).stage === "failed" && shown(step).reason === "No rounds are left.",
      ),
    "a limit stops a running turn and gives up, but lets a running check end": (step) =>
      step.did("stopTurn") === (step.on("limit-reached") && step.had("awaitTurn")) &&
      implies(step.did("stopTurn"), shown(step).stage === "failed" && shown(step).reason === "No time is left."),
    "an interrupted turn is resumed, but only a few times in a round": (step) =>
      step.did("resumeTurn") === (turnWas(step, "interrupted") && interruptionsOf(step) <= MAX_RESUMES),
    "a turn that does not complete pauses it until the next turn": (step) =>
      implies(
        turnWas(step, "unfinished") || (turnWas(step, "interrupted") && !step.did("resumeTurn")),
        shown(step).stage === "paused",
      ) && implies(step.on("turn-began") && !step.had(...TASKS, "after retry"), step.did("awaitTurn")),
    "time counts exactly while it works": (step) =>
      step.has("countMinutes") === step.has("awaitTurn", "resumeTurn", "runRound", "handBack", "after retry"),
    "a step that fails is tried again a few times in a round, and then fails the goal": (step) =>
      implies(
        stepFailed(step),
        errorsOf(step) <= MAX_RETRIES
          ? step.has("after retry")
          : shown(step).stage === "failed" && shown(step).reason === "It went wrong.",
      ),
    "a retry repeats the step that failed": ({ on, did, previous }) =>
      implies(on("after retry"), did((previous(...TASKS) ?? "awaitTurn").replace("resumeTurn", "awaitTurn"))),
    "a stop takes back the round's prompt": (step) =>
      implies(step.on("stop") || turnWas(step, "stopped"), step.has("takeBack")),
    "nothing starts after a stop, and it ends as stopped": (step) =>
      implies(step.had("takeBack"), step.has("takeBack") ? !step.did(...TASKS) : shown(step).stage === "stopped"),
    "a prompt that cannot be taken back is logged": ({ on, did }) => did("logFailure") === on("takeBack failed"),
  },
  alwaysReachable: { "it can always end": (now) => now.status === "done" },
} satisfies Model;
