import { landingMachine, MAX_ROUNDS, stageOf } from "../../kits/landing/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const problem = { reason: "check", text: "The check fails." };
const outcomes = (...names: string[]) =>
  names.map((is) => ({
    is,
    ...{ fault: { problem }, obstacle: { problem: { reason: "failed", text: "It is in the way." } } }[is],
  }));
const TASKS = ["merge", "check", "advance", "pause", "request", "follow", "mend"];
const fresh = { stage: "waiting", round: 0, canMend: true };

/** Whether the step is the end of that task with that outcome. */
const gave = ({ on, event }: Step, task: string, is: string) => on(`${task} done`) && event.output?.is === is;
const isCancelled = ({ trace }: Step) => trace("on cancel") !== "";
const isLate = ({ trace }: Step) => trace("on expired") !== "";
const goesOn = (step: Step) => !isCancelled(step) && !isLate(step);
const isFault = (step: Step) => gave(step, "merge", "fault") || gave(step, "check", "fault");

export default {
  machine: landingMachine,
  inputs: [
    fresh,
    { ...fresh, canMend: false },
    { ...fresh, stage: "advancing" },
    { ...fresh, stage: "requesting" },
    { ...fresh, stage: "mending", round: MAX_ROUNDS, problem },
  ],
  tasks: TASKS,
  resources: ["placeInLine", "deadline"],
  sentBy: { "turn-came": "placeInLine", expired: "deadline" },
  outputs: {
    merge: outcomes("merged", "done", "working", "fault", "obstacle"),
    check: outcomes("passed", "protected", "fault", "obstacle"),
    advance: outcomes("done", "moved", "busy", "obstacle"),
    request: outcomes("done", "moved", "obstacle"),
    follow: outcomes("done", "obstacle"),
    mend: outcomes("done", "obstacle"),
  },
  events: (now) => [
    { type: "turn-came" },
    { type: "cancel" },
    ...(now.matches({ open: { inLine: "trying" } }) ? [{ type: "expired" }] : []),
  ],
  shows: (snapshot) => ({ stage: stageOf(snapshot), round: snapshot.context.round, problem: snapshot.context.problem }),
  abstract: (context, step) => [context, isCancelled(step), isLate(step)],
  invariants: {
    "the base moves only after a check has passed, or after a wait that followed it": (step) =>
      step.did("advance") === ((gave(step, "check", "passed") || step.on("pause done")) && goesOn(step)),
    "it waits and tries again exactly when the base's checkout is busy": (step) =>
      step.did("pause") === (gave(step, "advance", "busy") && goesOn(step)),
    "every merge is checked": (step) => step.did("check") === gave(step, "merge", "merged"),
    "it merges when its turn comes, and again when the base has moved": (step) =>
      step.did("merge") ===
      ((step.on("turn-came") && step.wasShown.stage === "waiting") || (gave(step, "advance", "moved") && goesOn(step))),
    "a protected base gets a request, which a restart takes up again": (step) =>
      step.did("request") ===
      (gave(step, "check", "protected") || (step.on("init") && step.input.stage === "requesting")),
    "it keeps the others waiting unless it is over or waits for its thread or its request": ({ has, ended }) =>
      has("placeInLine") === !(ended || has("follow", "mend", "request")),
    "a thread that is working is waited for": (step) => step.did("follow") === gave(step, "merge", "working"),
    "once its thread has succeeded or its request is outdated, it waits for a new turn without the old problem": (
      step,
    ) =>
      implies(
        gave(step, "follow", "done") || gave(step, "mend", "done") || gave(step, "request", "moved"),
        step.shown.stage === "waiting" && step.shown.problem === undefined,
      ),
    "a fault goes back to its thread while rounds are left, and a restart takes that up again": (step) =>
      step.did("mend") ===
      ((isFault(step) && step.input.canMend && step.wasShown.round < MAX_ROUNDS) ||
        (step.on("init") && step.input.stage === "mending")),
    "each round has the next number, and names its problem": (step) =>
      implies(
        step.did("mend") && !step.on("init"),
        step.argsOf("mend")[0]?.round === step.wasShown.round + 1 && step.argsOf("mend")[0].problem === problem,
      ),
    "it has landed exactly when the base has its work": (step) =>
      (step.shown.stage === "landed") === ["merge", "advance", "request"].some((task) => gave(step, task, "done")),
    "a failure, an obstacle or a fault that cannot go back leaves it out": (step) =>
      implies(
        TASKS.some((task) => step.on(`${task} failed`) || gave(step, task, "obstacle")) ||
          (isFault(step) && !step.did("mend")),
        step.shown.stage === "left-out",
      ),
    "a thread that could not mend it gives the reason": ({ on, shown }) =>
      implies(on("mend done", "mend failed") && shown.stage === "left-out", shown.problem !== problem),
    "one that is left out says why": ({ shown }) => implies(shown.stage === "left-out", shown.problem !== undefined),
    "a cancel or the deadline ends it, but lets an advance finish": (step) =>
      implies(!goesOn(step), step.ended || (step.has("advance") && !step.did("advance"))) &&
      implies(step.on("cancel", "expired") && step.had("advance"), step.has("advance")),
    "it is shown as cancelled exactly after a cancel, unless an advance has settled it": (step) =>
      (step.shown.stage === "cancelled") ===
      (isCancelled(step) &&
        ((step.on("cancel") && !step.had("advance")) ||
          gave(step, "advance", "moved") ||
          gave(step, "advance", "busy"))),
    "one that is late is left out": (step) =>
      implies(step.on("expired") && !step.had("advance"), step.shown.stage === "left-out"),
    "a try has a deadline": (step) => implies(step.has("merge", "check", "pause"), step.has("deadline")),
    "a cancel stops the work that the landing has given its thread, and no other": ({ on, had, did }) =>
      did("stopThread") === (on("cancel") && had("mend")),
    "one that ends without landing withdraws its request": ({ did, shown }) =>
      did("withdrawRequest") === ["left-out", "cancelled"].includes(shown.stage),
  },
  alwaysReachable: { "it can always end": (now) => now.status === "done" },
} satisfies Model;
