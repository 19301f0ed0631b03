import { expect, test } from "vitest";
import { foldSignals, formatMs, MAX_SIGNALS, signalsIn } from "../../../kits/signals/signals.ts";
import { foldThread, type ThreadEvent, type ThreadInfo, type ThreadView } from "../../../machines/protocol/thread.ts";
import type { ItemOf } from "../../../machines/protocol/transcript.ts";

const EMPTY: ThreadView = { items: [], older: null, queue: [], questions: [], info: {} as ThreadInfo };
const info = (fields: Partial<ThreadInfo>): ThreadEvent => ({ type: "info-changed", info: fields as ThreadInfo });
const call = (id: string, more: object = {}): ItemOf<"tool"> => ({
  kind: "tool",
  id,
  call: id,
  name: id,
  at: 0,
  text: "",
  action: "run",
  subject: "",
  input: "",
  status: "running",
  ...more,
});

/** An event arrives every 100 ms. */
function after(events: ThreadEvent[]): string[] {
  let [view, signals] = [EMPTY, signalsIn(EMPTY, 0)];
  for (const [index, event] of events.entries()) {
    const before = view;
    view = foldThread(view, event);
    signals = foldSignals(signals, event, before, view, index * 100);
  }
  return signals.map(({ name, state, ms }) => [name, state, ms].filter((part) => part !== undefined).join(" "));
}

test("phases, questions and the turn are timed", () => {
  expect(
    after([
      info({ phase: "starting", startedAt: 0 }),
      info({ phase: "working", startedAt: 0 }),
      { type: "questions-changed", questions: [{ id: "q", kind: "confirm", title: "Sure?" }] },
      { type: "questions-changed", questions: [] },
      info({ outcome: { kind: "limited" } }),
    ]),
  ).toEqual(["Starting 100", "Working 300", "Question 100", "Turn limited failed 400"]);
});

test("reloading the history adds no duplicate tool calls and closes the missing ones", () => {
  const stored = call("kept", { id: "entry", status: "done", endedAt: 9000 });
  expect(
    after([
      { type: "item-added", item: call("kept") },
      { type: "item-changed", id: "kept", patch: { status: "done", endedAt: 42 } },
      { type: "item-added", item: call("lost") },
      { type: "history-reread", page: { items: [stored], older: null } },
    ]),
  ).toEqual(["kept 42", "lost failed"]);
});

test("the oldest signals are dropped when the list is full", () => {
  const signals = after(
    Array.from({ length: MAX_SIGNALS + 2 }, (_, at) => ({ type: "item-added", item: call(`c${at}`) })),
  );
  expect([signals.length, signals[0]]).toEqual([MAX_SIGNALS, "c2 running"]);
});

test("a duration is shown in a suitable unit", () => {
  expect([42, 1250, 59_990, 134_000].map(formatMs)).toEqual(["42 ms", "1.3 s", "1 min 0 s", "2 min 14 s"]);
});
