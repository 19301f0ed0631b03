import { expect, test } from "vitest";
import { type LiveState, replayOf, sharedSession } from "../../../machines/protocol/pi-bridge.ts";
import type { RuntimeEvent } from "../../../machines/protocol/runtime.ts";
import { called, said } from "../../support/items.ts";

const START: LiveState = { base: 0, mark: 0, items: [], choice: {} };
const after = (...events: RuntimeEvent[]): LiveState => sharedSession.protocol.feed.fold(START, { events });
const turnEvents = (state: LiveState, awaited?: string): RuntimeEvent[] =>
  replayOf(state, awaited).filter(({ type }) => type.startsWith("turn-"));

test("a late watcher reads the journal up to the first unfinished item, and gets the rest in its current state", () => {
  const running = called("run", "tool", { status: "running" });
  const state = after(
    { type: "turn-started", turn: "one" },
    { type: "item-added", item: said("user", "prompt") },
    { type: "journal-reached", mark: 10 },
    { type: "item-added", item: running },
    { type: "journal-reached", mark: 20 },
    { type: "text-added", id: "tool", text: "So far" },
  );
  expect(replayOf(state).slice(0, -2)).toEqual([
    { type: "journal-reached", mark: 10 },
    { type: "branch-changed" },
    { type: "turn-started", turn: "one" },
    { type: "item-added", item: { ...running, text: "So far" } },
    { type: "journal-reached", mark: 20 },
  ]);
});

test("a snapshot ends the awaited turn with its outcome, or as interrupted if it is unknown, unless it is still running", () => {
  const ended = { type: "turn-ended", turn: "one", outcome: { kind: "completed" } } as const;
  const started = { type: "turn-started", turn: "two" } as const;
  expect(turnEvents(after(ended, started), "one")).toEqual([ended, started]);
  expect(turnEvents(after(ended, started), "two")).toEqual([]);
  expect(turnEvents(after(ended), "never heard")).toMatchObject([
    { turn: "never heard", outcome: { kind: "interrupted" } },
  ]);
});
