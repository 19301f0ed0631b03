import { turnMachine } from "../../machines/host/turn.ts";
import { type Fold, implies, type Model, type Step } from "./model.ts";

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
function replay(input: Step["input"], fold: Fold) {
  const turn = {
    stage: (input.cutShort ? "ended" : input.unprompted ? "live" : "slot") as Stage,
    outcome: input.cutShort ? { kind: "interrupted", reason: input.cutShort } : (undefined as any),
    needsMending: input.cutShort !== undefined,
    failure: undefined as string | undefined,
    owner: undefined as unknown,
    waits: 0,
    hasSlot: false,
    steering: undefined as any,
    isUnsaved: false,
    stop: undefined as any,
    lateStop: undefined as any,
  };
  const is = (...stages: Stage[]) => stages.includes(turn.stage);
  const set = (changes: Partial<typeof turn>) => void Object.assign(turn, changes);
  const move = (from: Stage[], stage: Stage) => is(...from) && set({ stage });
  const end = (from: Stage[], kind: string, reason?: string) =>
    is(...from) && set({ stage: "ended", outcome: { kind, reason } });
  const isSettling = () => is("ended") && !turn.needsMending && !turn.isUnsaved;
  fold<unknown>(undefined, {
    "on stop"(_, stop) {
      set(isSettling() ? { lateStop: stop } : { stop });
      end([...BEFORE_MARKING, "marking"], "stopped");
      move(["live"], "stopping");
    },
    "on facts-changed": (_, { facts, steering }) =>
      is("live") ? set({ steering }) : facts.waiting || move(BEFORE_MARKING, "withdrawn"),
    "on turn-started": () => move(BEFORE_MARKING, "live"),
    "on turn-ended": (_, { outcome }) => end(["live", "stopping"], is("live") ? outcome.kind : "stopped"),
    "on runtime-closed"(_, { reason }) {
      turn.needsMending ||= is("live", "stopping");
      if (is("loading")) set({ failure: reason });
      move(["asking", "loading"], "checking");
      end(["marking"], "unavailable", reason);
      end(["live"], "interrupted", reason);
      end(["stopping"], "stopped");
    },
    "on slot-granted"() {
      set({ hasSlot: true });
      move(["slot"], "folder");
    },
    "on wait-started": () => set({ waits: turn.waits + 1, hasSlot: false }),
    "on wait-ended": () => set({ waits: turn.waits - 1 }),
    "prepareFolder done": () => set({ stage: "queued" }),
    "prepareFolder failed": () => end(["folder"], "unavailable", "It went wrong."),
    "on job-started": (_, { job }) => job === "open" && move(["queued"], "checking"),
    "on checkThread done": (_, { output: owner }) =>
      turn.failure && turn.owner === owner
        ? end(["checking"], "unavailable", turn.failure)
        : set({ stage: "asking", owner, failure: undefined }),
    "checkThread failed": () => end(["checking"], "unavailable", "It went wrong."),
    "on runtime-opening": () => move(["asking"], "loading"),
    "on runtime-ready": () => move(["loading"], "marking"),
    "markPrompt failed": () => end(["marking"], "failed", "It went wrong."),
    [RUN]: () => set({ stage: "live" }),
    "markSteering failed": () => set({ steering: undefined }),
    "mendJournal done": () => set({ needsMending: false }),
    "mendJournal failed": () => set({ needsMending: false }),
    "settle failed": () => set({ isUnsaved: true, stop: turn.lateStop ?? turn.stop, lateStop: undefined }),
    "on after saveRetry": () => set({ isUnsaved: false }),
  });
  // What no longer matters is forgotten, to keep the graph small.
  if (!is("live")) set({ steering: undefined });
  if (!is(...BEFORE_MARKING)) set({ owner: undefined, failure: undefined });
  if (is("ended")) set({ waits: 0, hasSlot: false });
  return { ...turn, isSettling: isSettling() };
}

type Turn = ReturnType<typeof replay>;
const replayed = new WeakMap<Step, [after: Turn, before: Turn]>();

function statesAround(step: Step): [after: Turn, before: Turn] {
  const { input, fold, foldBefore } = step;
  if (!replayed.has(step)) replayed.set(step, [replay(input, fold), replay(input, foldBefore)]);
  return replayed.get(step)!;
}

/** Gives an invariant the turn as it must be after the step, and as it was before. */
const given = (holds: (step: Step, turn: Turn, before: Turn) => boolean) => (step: Step) =>
  holds(step, ...statesAround(step));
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
  abstract: ({ opener, waits }: any, step) => [{ ...statesAround(step)[0], outcome: undefined }, opener, waits],
  shows: (snapshot) => ({
    needsSlot: snapshot.hasTag("needsSlot"),
    holdsCalls: snapshot.hasTag("holdsCalls"),
    output: snapshot.output,
  }),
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
      ({ on, did, has, argsOf, shown }, { hasSlot }) =>
        implies(did("runSlot"), argsOf("runSlot")[1]?.first === on("wait-ended")) &&
        shown.needsSlot === (has("runSlot") && !hasSlot),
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
        step.shown.holdsCalls === (!step.ended && (isSettling || step.has("beginHooks", "after hooksHeadStart"))),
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
          step.has("settle") === (isSettling && hooksHaveEnded(step) && !step.ended) &&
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
        step.ended === (step.on("settle done") || stage === "withdrawn") &&
        implies(step.ended, step.shown.output?.lateStop === lateStop),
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
