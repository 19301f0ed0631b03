import { turnMachine } from "../../machines/host/turn.ts";
import { implies, type Model, type Step } from "./model.ts";

const terminal = { name: "terminal" };
const [OPEN, RUN, STEER, INTERRUPT] = ["open", "run", "steer", "interrupt"].map((type) => `${type} to backend`) as [
  string,
  string,
  string,
  string,
];
const [ADDED, REMOVED, PHASE] = ["job-added to lifecycle", "job-removed to lifecycle", "phase-changed to parent"];
const deliveries = (id: string) => [false, true].map((bypassesGate) => ({ prompt: { id }, bypassesGate }));

type Stage =
  | "slot"
  | "folder"
  | "queued"
  | "checking"
  | "asking"
  | "loading"
  | "marking"
  | "live"
  | "stopping"
  | "ended"
  | "withdrawn";
const BEFORE_MARKING: Stage[] = ["slot", "folder", "queued", "checking", "asking", "loading"];

/** What the events and effects so far say of the turn. */
function replay(input: Step["input"], history: Step["history"]) {
  const turn = {
    stage: (input.cutShort ? "ended" : input.unprompted ? "live" : "slot") as Stage,
    outcome: input.cutShort ? { kind: "interrupted", reason: input.cutShort } : (undefined as any),
    needsMending: input.cutShort !== undefined,
    failure: undefined as string | undefined,
    owner: undefined as unknown,
    waits: 0,
    hasSlot: false,
    steering: undefined as any,
    isSettling: false,
    isUnsaved: false,
    stop: undefined as any,
    lateStop: undefined as any,
  };
  const end = (kind: string, reason?: string) => Object.assign(turn, { stage: "ended", outcome: { kind, reason } });
  for (const { name, args } of history) {
    const [event] = args;
    const is = (...stages: Stage[]) => stages.includes(turn.stage);
    if (name === "on stop") {
      turn[turn.isSettling ? "lateStop" : "stop"] = event;
      if (is(...BEFORE_MARKING, "marking")) end("stopped");
      if (is("live")) turn.stage = "stopping";
    } else if (name === "on facts-changed") {
      if (is(...BEFORE_MARKING) && !event.facts.waiting) turn.stage = "withdrawn";
      if (is("live")) turn.steering = event.steering;
    } else if (name === "on turn-started" && is(...BEFORE_MARKING)) turn.stage = "live";
    else if (name === "on turn-ended" && is("live", "stopping")) end(is("live") ? event.outcome.kind : "stopped");
    else if (name === "on runtime-closed") {
      turn.needsMending ||= is("live", "stopping");
      if (is("loading")) turn.failure = event.reason;
      if (is("asking", "loading")) turn.stage = "checking";
      else if (is("stopping")) end("stopped");
      else if (is("marking", "live")) end(is("live") ? "interrupted" : "unavailable", event.reason);
    } else if (name === "on slot-granted") {
      turn.hasSlot = turn.waits === 0;
      if (is("slot") && turn.hasSlot) turn.stage = "folder";
    } else if (name === "on wait-started") Object.assign(turn, { waits: turn.waits + 1, hasSlot: false });
    else if (name === "on wait-ended") turn.waits--;
    else if (name === "prepareFolder done") turn.stage = "queued";
    else if (name === "on job-started" && is("queued") && event.job === "open") turn.stage = "checking";
    else if (name === "on checkThread done") {
      if (turn.failure && turn.owner === event.output) end("unavailable", turn.failure);
      else Object.assign(turn, { stage: "asking", owner: event.output, failure: undefined });
    } else if (name === "on runtime-opening" && is("asking")) turn.stage = "loading";
    else if (name === "on runtime-ready" && is("loading")) turn.stage = "marking";
    else if (name === "prepareFolder failed" || name === "checkThread failed") end("unavailable", "It went wrong.");
    else if (name === "markPrompt failed") end("failed", "It went wrong.");
    else if (name === RUN) turn.stage = "live";
    else if (name === "markSteering failed") turn.steering = undefined;
    else if (name === "mendJournal done" || name === "mendJournal failed") turn.needsMending = false;
    if (name === "settle failed") Object.assign(turn, { stop: turn.lateStop ?? turn.stop, lateStop: undefined });
    // What no longer matters is forgotten, to keep the graph small.
    if (!is("live")) turn.steering = undefined;
    if (!is(...BEFORE_MARKING)) turn.owner = turn.failure = undefined;
    if (is("ended")) Object.assign(turn, { waits: 0, hasSlot: false });
    turn.isUnsaved = name === "settle failed" || (turn.isUnsaved && name !== "on after saveRetry");
    turn.isSettling = is("ended") && !turn.needsMending && !turn.isUnsaved;
  }
  return turn;
}

type Turn = ReturnType<typeof replay>;
const replayed = new WeakMap<Step, [after: Turn, before: Turn]>();

function statesAround(step: Step): [after: Turn, before: Turn] {
  const { input, history, now } = step;
  if (!replayed.has(step))
    replayed.set(step, [replay(input, history), replay(input, history.slice(0, -1 - now.length))]);
  return replayed.get(step)!;
}

/** Gives an invariant the turn as it must be after the step, and as it was before. */
const given = (holds: (step: Step, turn: Turn, before: Turn) => boolean) => (step: Step) =>
  holds(step, ...statesAround(step));
const isOver = ({ after }: Step) => after.status === "done";
const hooksAreReady = ({ count }: Step) => count("beginHooks done") + count("beginHooks failed") > 0;
const hooksHaveEnded = ({ count }: Step) =>
  count("endHooks done") + count("endHooks failed") + count("endHooksUnawaited") > 0;
const markedPrompt = ({ argsOf }: Step) => argsOf("on markPrompt done")[0]?.output;

export default {
  machine: turnMachine,
  inputs: [{ unprompted: false }, { unprompted: true }, { unprompted: false, cutShort: "The host stopped." }],
  siblings: ["backend", "lifecycle"],
  tasks: [
    "prepareFolder",
    "checkThread",
    "markPrompt",
    "markUnprompted",
    "markSteering",
    "beginHooks",
    "endHooks",
    "mendJournal",
    "settle",
  ],
  outputs: { checkThread: [undefined, terminal], markPrompt: deliveries("opener"), markSteering: [{ id: "steering" }] },
  resources: ["runSlot"],
  sentBy: { "slot-granted": "runSlot", "slot-refused": "runSlot" },
  abstract: ({ opener }: any, step) => ({ ...statesAround(step)[0], opener, outcome: undefined }),
  events: (snapshot) => {
    const { waits } = snapshot.context;
    const isIn = (work: unknown) => snapshot.matches({ open: { work } });
    // A tool call can outlast its turn, so the next one may see a wait before it has a slot.
    const mayWait = isIn({ live: "running" }) || isIn({ starting: "waitingForSlot" });
    return [
      ...[true, false].map((waiting) => ({ type: "facts-changed", facts: { waiting } })),
      ...(isIn("live") ? deliveries("steering") : []).map((steering) => ({
        type: "facts-changed",
        facts: { waiting: true },
        steering,
      })),
      ...["open", "rename"].map((job) => ({ type: "job-started", job })),
      ...["runtime-opening", "runtime-ready", "turn-started", "tool-called"].map((type) => ({ type })),
      ...(snapshot.hasTag("needsSlot") ? [{ type: "slot-granted" }, { type: "slot-refused" }] : []),
      ...(mayWait && waits < 2 ? [{ type: "wait-started" }] : []),
      ...(mayWait && waits > 0 ? [{ type: "wait-ended" }] : []),
      { type: "turn-ended", outcome: { kind: "completed" } },
      { type: "runtime-closed", reason: "It died." },
      { type: "stop", queued: isIn({ live: "stopping" }) ? ["queued", "sent since"] : ["queued"] },
    ];
  },
  invariants: {
    "kits are told of a turn once, unless it was cut short": ({ on, did, input }) =>
      did("announce") === (on("init") && !input.cutShort),
    "a turn wants a run slot until it ends, except while its calls wait for other threads": given(
      (step, { stage, waits }) => step.has("runSlot") === (stage !== "ended" && stage !== "withdrawn" && waits === 0),
    ),
    "a turn that has lent its slot is first in line for the next, and its calls go on once it has one": given(
      ({ on, did, has, argsOf, after }, { hasSlot }) =>
        implies(did("runSlot"), argsOf("runSlot")[1]?.first === on("wait-ended")) &&
        after.hasTag("needsSlot") === (has("runSlot") && !hasSlot),
    ),
    "with a slot, the folder is prepared, and then the thread is checked when the lifecycle queue allows": given(
      ({ has }, { stage }) =>
        has("prepareFolder") === (stage === "folder") && has("checkThread") === (stage === "checking"),
    ),
    "the turn has a place in the lifecycle queue exactly while it opens the runtime": given(
      ({ latest }, { stage }) =>
        (latest(ADDED, REMOVED) === ADDED) === ["queued", "checking", "asking", "loading"].includes(stage),
    ),
    "the runtime is opened for the session's present owner, and after a failure only if that has changed": given(
      ({ event, on, did, argsOf }, { stage }) =>
        did(OPEN) === (on("checkThread done") && stage === "asking") &&
        implies(did(OPEN), argsOf(OPEN)[0]?.owner === event.output),
    ),
    "the marker is stored as soon as the runtime is ready": given(
      ({ did }, { stage }, before) => did("markPrompt") === (before.stage === "loading" && stage === "marking"),
    ),
    "the prompt is delivered once, after its marker, and after the turn hooks if it bypasses the gate": given(
      (step, _, before) => {
        const opener = markedPrompt(step);
        const isDue =
          step.on("markPrompt done", "beginHooks done", "beginHooks failed") &&
          (!opener?.bypassesGate || hooksAreReady(step));
        return (
          step.did(RUN) === (before.stage === "marking" && isDue) &&
          implies(step.did(RUN), step.argsOf(RUN)[0]?.prompt === opener?.prompt)
        );
      },
    ),
    "a turn that the runtime has begun by itself gets a marker, and the prompt stays queued": given(
      ({ on, did, input }, { stage }, before) =>
        did("markUnprompted") === (on("init") ? input.unprompted : on("turn-started") && stage !== before.stage),
    ),
    "steering is marked as sent while the turn runs, after the turn hooks if it bypasses the gate": given(
      (step, { stage, steering }) => {
        const isDue =
          stage === "live" &&
          !step.has("markUnprompted") &&
          steering !== undefined &&
          (!steering.bypassesGate || hooksAreReady(step));
        return implies(isDue, step.has("markSteering")) && implies(step.did("markSteering"), isDue);
      },
    ),
    "steering reaches the runtime exactly when it has been marked as sent": ({ on, did }) =>
      did(STEER) === on("markSteering done"),
    "the runtime is interrupted once by a stop, and when the prompt that it was opened for will not come": given(
      ({ on, did }, { stage }, before) =>
        did(INTERRUPT) === ((on("stop", "facts-changed") && stage !== before.stage) || on("markPrompt failed")),
    ),
    "the turn hooks begin once: at once if something waits for them, and otherwise after a head start": given(
      (step, { stage, isSettling }) => {
        const { on, did, had, has, count } = step;
        const isUrgent = did("markUnprompted") || (on("markPrompt done") && markedPrompt(step).bypassesGate);
        const isHurried = had("after hooksHeadStart") && (on("tool-called", "after hooksHeadStart") || isSettling);
        return (
          did("beginHooks") === (isUrgent || isHurried) &&
          has("after hooksHeadStart") === (count(RUN) > 0 && count("beginHooks") === 0 && stage !== "withdrawn")
        );
      },
    ),
    "tool calls are held until the turn hooks have begun, and again while the turn settles": given(
      (step, { isSettling }) =>
        step.after.hasTag("holdsCalls") ===
        (!isOver(step) && (isSettling || step.has("beginHooks", "after hooksHeadStart"))),
    ),
    "kits are told of the end once, and are waited for only if they were told of the beginning": given(
      (step, { isSettling }, before) => {
        const { did, has, count } = step;
        const beginsLate = did("beginHooks") || (has("beginHooks") && before.isSettling);
        const told = count("endHooks") + count("endHooksUnawaited");
        return (
          implies(isSettling && !beginsLate, told === 1) &&
          implies(did("endHooks"), isSettling && count("beginHooks") === 1) &&
          implies(did("endHooksUnawaited"), isSettling && count("beginHooks") === 0)
        );
      },
    ),
    "the journal is mended if the runtime died during the turn": given(
      ({ did, has, argsOf }, { needsMending, outcome }) =>
        has("mendJournal") === needsMending &&
        implies(did("mendJournal"), argsOf("mendJournal")[0]?.kind === outcome?.kind),
    ),
    "the end is stored after the turn hooks, with the outcome that ended the turn": given(
      (step, { isSettling, outcome }) => {
        const stored = step.argsOf("settle")[0]?.outcome;
        return (
          step.has("settle") === (isSettling && hooksHaveEnded(step) && !isOver(step)) &&
          implies(step.did("settle"), stored?.kind === outcome?.kind && stored?.reason === outcome?.reason)
        );
      },
    ),
    "a stop holds the prompts that were queued when it came": given(({ did, argsOf }, turn) =>
      implies(did("settle"), argsOf("settle")[0]?.queuedAtStop === turn.stop?.queued),
    ),
    "the end is tried again until it is stored": ({ on, has }) =>
      implies(on("settle failed"), has("after saveRetry")) && implies(on("after saveRetry"), has("settle")),
    "a turn is over only once its end is stored or its prompt is withdrawn, and it hands a late stop on": given(
      (step, { stage, lateStop }) =>
        isOver(step) === (step.on("settle done") || stage === "withdrawn") &&
        implies(isOver(step), step.after.output?.lateStop === lateStop),
    ),
    "the thread is told of each phase": given((step, { stage }, before) => {
      const { on, has, argsOf } = step;
      const phase = argsOf(PHASE)[0]?.phase;
      if (on("slot-refused") && stage === "slot") return phase === "slot";
      if (has("after saveRetry")) return phase === "saving";
      const expected = { folder: "starting", live: "working", stopping: "stopping", ended: "working" }[stage as string];
      return implies(expected !== undefined && (stage !== before.stage || on("init")), phase === expected);
    }),
  },
  alwaysReachable: { "a turn can always end": (snapshot) => snapshot.status === "done" },
} satisfies Model;
