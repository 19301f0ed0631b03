// Folds a thread's events into the list that the panel shows.
import type { threadAt, Transcript } from "tau/kit";
import type * as z from "zod/mini";
import type { ThreadInfo, ThreadView } from "../common/api.ts";

type ThreadEvent = z.infer<ReturnType<typeof threadAt>["protocol"]["feed"]["event"]>;

export const MAX_SIGNALS = 500;
const MAX_DETAIL_LENGTH = 300;

export interface Signal {
  readonly key: string;
  readonly source: "runtime" | "tool" | "message";
  readonly name: string;
  readonly detail: string;
  readonly at: number;
  readonly state?: "running" | "failed";
  readonly ms?: number;
  /** A tool's call keeps this name when the history is read again, which its item does not. */
  readonly call?: string;
}
type Signals = readonly Signal[];

const PHASES = {
  slot: "Waiting for another thread to finish",
  starting: "Starting",
  working: "Working",
  stopping: "Stopping",
  saving: "Saving",
};
const MESSAGES = { user: "Prompt", assistant: "Reply", thinking: "Thinking" };

const brief = (text = ""): string => text.slice(0, MAX_DETAIL_LENGTH).replaceAll(/\s+/g, " ").trim().toWellFormed();

function ofItem(item: Transcript.Item): Signal {
  const { id: key, at } = item;
  if (item.kind === "tool") {
    const { name, subject, status, endedAt, call } = item;
    const state = status === "done" ? undefined : status === "running" ? "running" : "failed";
    return {
      key,
      at,
      name,
      call,
      state,
      source: "tool",
      detail: brief(subject),
      ms: endedAt === undefined ? undefined : endedAt - at,
    };
  }
  const detail = brief(item.text);
  if (item.kind === "notice")
    return { key, at, detail, source: "runtime", name: "Notice", state: item.level === "error" ? "failed" : undefined };
  const state = item.kind !== "user" && item.streaming ? "running" : undefined;
  return { key, at, detail, state, source: "message", name: MESSAGES[item.kind] };
}

/** Ends what is running and fits. */
function ended(signals: Signals, fits: (signal: Signal) => boolean, now: number): Signals {
  return signals.map((signal) =>
    signal.state === "running" && fits(signal)
      ? { ...signal, state: undefined, ms: Math.max(0, now - signal.at) }
      : signal,
  );
}

function withItem(signals: Signals, item: Transcript.Item, now: number): Signals {
  const signal = ofItem(item);
  const at = signals.findLastIndex(({ key, call }) => key === signal.key || (call && call === signal.call));
  const before = signals[at];
  if (!before) return [...signals, signal];
  const hasJustEnded = before.state === "running" && signal.state !== "running";
  // A stored call has only the time of the message that made it, so what was measured live stays.
  if (before.ms !== undefined) return signals;
  return signals.with(at, { ...signal, ms: signal.ms ?? (hasJustEnded ? Math.max(0, now - before.at) : undefined) });
}

function withInfo(signals: Signals, before: ThreadInfo, info: ThreadInfo, now: number): Signals {
  let next = signals;
  const add = (kind: string, name: string, detail?: string, more?: Partial<Signal>): void => {
    next = [
      ...next,
      { key: `${kind} ${crypto.randomUUID()}`, source: "runtime", at: now, name, detail: brief(detail), ...more },
    ];
  };
  const span = (kind: "phase" | "activity", name: string | undefined, detail?: string): void => {
    if (info[kind] === before[kind]) return;
    next = ended(next, ({ key }) => key.startsWith(`${kind} `), now);
    if (name !== undefined) add(kind, name, detail, { state: "running" });
  };
  span("phase", info.phase && PHASES[info.phase]);
  span("activity", info.activity && "Activity", info.activity);
  if (info.model !== before.model && info.model) add("model", "Model", info.model);
  if (before.phase && !info.phase) {
    const { kind = "ended", reason } = info.outcome ?? {};
    const ms = before.startedAt === undefined ? undefined : Math.max(0, now - before.startedAt);
    const isOk = ["completed", "stopped", "ended"].includes(kind);
    next = ended(next, ({ source }) => source === "message", now);
    add("turn", `Turn ${kind}`, reason, { ms, state: isOk ? undefined : "failed" });
  }
  return next;
}

function withQuestions(signals: Signals, { questions }: ThreadView, now: number): Signals {
  const open = new Map(questions.map(({ id, title }) => [`question ${id}`, title]));
  const asked = [...open]
    .filter(([key]) => !signals.some((signal) => signal.key === key))
    .map(([key, title]): Signal => ({
      key,
      source: "runtime",
      name: "Question",
      detail: brief(title),
      at: now,
      state: "running",
    }));
  return [...ended(signals, ({ key }) => key.startsWith("question ") && !open.has(key), now), ...asked];
}

/** A fresh read holds the calls that were missed, and no longer those that never finished. */
function withHistory(signals: Signals, { items }: ThreadView, now: number): Signals {
  const calls = items.filter((item) => item.kind === "tool").slice(-MAX_SIGNALS);
  const since = signals[0]?.at ?? 0;
  const isGone = ({ source, state, call }: Signal): boolean =>
    source === "tool" && state === "running" && !calls.some((item) => item.call === call);
  const left = signals.map((signal): Signal => (isGone(signal) ? { ...signal, state: "failed" } : signal));
  return calls.filter(({ at }) => at >= since).reduce<Signals>((all, item) => withItem(all, item, now), left);
}

/** What the transcript tells of the time before the panel opened. */
export function signalsIn(view: ThreadView, now: number): Signals {
  const idleInfo = { ...view.info, phase: undefined, activity: undefined };
  const told = withInfo(view.items.slice(-MAX_SIGNALS).map(ofItem), idleInfo, view.info, now);
  return withQuestions(told, view, now).slice(-MAX_SIGNALS);
}

/** `event` led from `before` to `view`; without one, `view` is a fresh snapshot. */
export function foldSignals(
  signals: Signals,
  event: ThreadEvent | undefined,
  before: ThreadView,
  view: ThreadView,
  now: number,
): Signals {
  let next = signals;
  if (event?.type === "item-added") next = withItem(next, event.item, now);
  if (event?.type === "item-changed" && signals.some(({ key }) => key === event.id)) {
    const item = view.items.findLast(({ id }) => id === event.id);
    if (item) next = withItem(next, item, now);
  }
  if (!event || event.type === "history-reread") next = withHistory(next, view, now);
  if (view.questions !== before.questions) next = withQuestions(next, view, now);
  if (view.info !== before.info) next = withInfo(next, before.info, view.info, now);
  return next.length > MAX_SIGNALS ? next.slice(-MAX_SIGNALS) : next;
}

export function formatMs(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
