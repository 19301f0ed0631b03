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
const facts = ({ argsOf, input }: Step) => argsOf("on facts.changed")[0]?.facts ?? input.facts;
const isAtRest = (isActive: Step["has"]) => !isActive("runSlot", "mendJournal", "settle", "after saveRetry");
const lastOfTurn = ({ previous }: Step) => previous("runSlot", "deliverPrompt", "markUnprompted");
const wasLive = (step: Step) => step.had("runSlot") && lastOfTurn(step) !== "runSlot";
const wasStopping = (step: Step) =>
  wasLive(step) && step.previous("deliverPrompt", "markUnprompted", "stopRuntime") === "stopRuntime";
const wasRunning = (step: Step) => wasLive(step) && !wasStopping(step) && !step.had("markUnprompted");
const wasWaitingForSlot = (step: Step) =>
  step.had("runSlot") && !wasLive(step) && !step.had("openRuntime", "markPrompt");
/** How the turn ends, if this step ends it. */
const endingOf = (step: Step): string | undefined => {
  const { on, had } = step;
  if (on("runtime.ended", "runtime.gone") && wasStopping(step)) return "stopped";
  if (on("runtime.ended") && wasLive(step)) return "completed";
  if ((on("runtime.gone") && wasLive(step)) || (on("init") && step.input.cutShort)) return "interrupted";
  if (on("stop") && had("runSlot") && !wasLive(step)) return "stopped";
  if (on("openRuntime failed") || (on("runtime.gone") && had("markPrompt"))) return "unavailable";
  return on("markPrompt failed") ? "failed" : undefined;
};

export default {
  machine: threadMachine,
  inputs: [{ facts: quiet }, { facts: { ...quiet, waiting: true } }, { facts: quiet, cutShort: "The host stopped." }],
  walks: 200,
  tasks: ["openRuntime", "markPrompt", "markUnprompted", "mendJournal", "settle"],
  resources: ["runSlot", "resetAlarm"],
  sentBy: { "slot.granted": "runSlot", "reset.reached": "resetAlarm" },
  events: (snapshot) => [
    ...[...(snapshot.matches("resting") ? resting : [quiet]), { ...quiet, waiting: true }].map((facts) => ({
      type: "facts.changed",
      facts,
    })),
    { type: "stop" },
    { type: "slot.granted" },
    { type: "reset.reached" },
    { type: "runtime.started" },
    { type: "runtime.ended", outcome: { kind: "completed" } },
    { type: "runtime.gone", reason: "It died." },
  ],
  invariants: {
    "a prompt is delivered only right after its own marker is stored, and so at most once": ({ now }) =>
      implies(
        now.includes("deliverPrompt"),
        now[0] === "markPrompt done" && now.indexOf("deliverPrompt") === now.lastIndexOf("deliverPrompt"),
      ),
    "no prompt is delivered until the turn before it is settled": ({ trace }) =>
      !trace("deliverPrompt", "settle done").includes("deliverPrompt,deliverPrompt"),
    "a thread does not rest until the end of its turn is stored": ({ after, trace }) =>
      implies(
        after.matches("resting"),
        /^$|settle done$/.test(trace("markPrompt", "markUnprompted", "mendJournal", "settle", "settle done")),
      ),
    "a thread does not rest while a prompt waits, and waits for a slot only while one does": (step) => {
      const { event, on, did, had, has } = step;
      return (
        implies(isAtRest(has), !facts(step).waiting) &&
        implies(did("runSlot") && !did("markUnprompted"), facts(step).waiting) &&
        implies(
          on("facts.changed") && !event.facts.waiting && (wasWaitingForSlot(step) || had("openRuntime")),
          did("runSlot released") && !has("mendJournal", "settle"),
        )
      );
    },
    "a runtime is opened as soon as a waiting prompt has its slot": (step) =>
      step.did("openRuntime") === (step.on("slot.granted") && wasWaitingForSlot(step)),
    "an open runtime gets the prompt once its marker is stored": ({ on, did, has }) =>
      implies(on("openRuntime done"), has("markPrompt")) && implies(on("markPrompt done"), did("deliverPrompt")),
    "steering is offered when a turn begins to run and at each change while it runs, and at no other time": (step) =>
      step.did("deliverSteering") ===
      (step.on("markPrompt done", "markUnprompted done", "markUnprompted failed") ||
        (step.on("facts.changed") && wasRunning(step))),
    "the runtime is stopped once on request, and when the prompt that it was opened for will not come": (step) => {
      const { event, on, did, had } = step;
      return (
        did("stopRuntime") ===
        ((on("stop") && had("runSlot") && !wasStopping(step)) ||
          on("markPrompt failed") ||
          (on("facts.changed") && !event.facts.waiting && had("openRuntime")))
      );
    },
    "a turn that the runtime begins by itself is adopted, at once or when the last turn is settled": (step) => {
      const { on, did, had, has, latest } = step;
      return (
        implies(on("runtime.started") && (isAtRest(had) || wasWaitingForSlot(step)), has("markUnprompted")) &&
        implies(
          on("settle done"),
          has("markUnprompted") ===
            (latest("on runtime.started", "on runtime.ended", "on runtime.gone", "runSlot released") ===
              "on runtime.started"),
        ) &&
        implies(
          did("markUnprompted"),
          latest("on runtime.started", "on runtime.ended", "on runtime.gone") === "on runtime.started",
        )
      );
    },
    "a turn is settled with the outcome that ended it, after mending the journal if its runtime died": (step) => {
      const { on, has, argsOf } = step;
      return implies(
        endingOf(step) !== undefined,
        on("init") || (on("runtime.gone") && wasLive(step))
          ? has("mendJournal") && argsOf("mendJournal")[0].kind === endingOf(step)
          : has("settle") && argsOf("settle")[0].kind === endingOf(step),
      );
    },
    "nothing is mended or settled while the turn goes on": (step) =>
      implies(
        step.did("mendJournal", "settle"),
        endingOf(step) !== undefined || step.on("mendJournal done", "mendJournal failed", "after saveRetry"),
      ),
    "a turn is settled even if its journal could not be mended": ({ on, has, argsOf }) =>
      implies(
        on("mendJournal done", "mendJournal failed"),
        has("settle") && argsOf("settle")[0] === argsOf("mendJournal")[0],
      ),
    "the end of a turn is tried again until it is stored": ({ on, has }) =>
      implies(on("settle failed"), has("after saveRetry")) && implies(on("after saveRetry"), has("settle")),
    "a resting thread shows how its last turn ended": (step) =>
      implies(
        isAtRest(step.has),
        step.after.matches({ resting: facts(step).resumeAtReset ? "awaitingReset" : statusAfter(facts(step).outcome) }),
      ),
    "it resumes by itself exactly at a reset that the user asked for": (step) => {
      const { on, did, had } = step;
      return did("resume") === (on("reset.reached") && isAtRest(had) && facts(step).resumeAtReset);
    },
    "no turn is adopted while another is live": (step) => implies(step.did("markUnprompted"), !wasLive(step)),
  },
  alwaysReachable: { "idle can always be reached": (snapshot) => snapshot.matches({ resting: "idle" }) },
} satisfies Model;
