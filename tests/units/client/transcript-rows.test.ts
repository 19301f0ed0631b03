import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  holdsEntry,
  keysHeldOpen,
  messageBeside,
  type RowOptions,
  rowsOfSettled,
  rowsOfTurn,
} from "../../../machines/client/transcript/rows.ts";
import type { Item } from "../../../machines/protocol/transcript.ts";
import { called, said } from "../../support/items.ts";

const focused: RowOptions = { detail: "focused", toggles: new Map(), hasCard: (tool) => tool === "plan" };
const opened = (...keys: string[]) => ({ toggles: new Map(keys.map((key) => [key, true])) });
/** The rows' keys, with a plus on those that are open. */
const outline = (items: Item[], options: Partial<RowOptions> = {}, running = false) =>
  rowsOfTurn(items, running, { ...focused, ...options })
    .map((row) => `${row.key}${"open" in row && row.open ? "+" : ""}`)
    .join(" ");

const [ask, answer] = [said("user", "ask", { at: 1000 }), said("assistant", "answer", { at: 135_000 })];
const work = [said("thinking", "hm"), called("read", "read"), called("edit", "edit", { diff: "+1 a" })];
const turn = [ask, ...work, said("thinking", "so"), answer];

test("each detail level shows more of a finished turn", () => {
  expect(outline(turn)).toBe("ask fold:ask so answer");
  expect(outline(turn, opened("fold:ask"))).toBe("ask fold:ask+ hm group:read so answer");
  expect(outline(turn, { detail: "detailed" })).toBe("ask hm+ group:read+ read edit+ so+ answer");
  expect(outline(turn, { detail: "everything" })).toBe("ask hm+ group:read+ read+ edit+ so+ answer");
  expect(rowsOfTurn(turn, false, focused)[1]).toMatchObject({ durationMs: 134_000 });
});

test("a failed call keeps its row in the focused view, and opens by itself only at the other levels", () => {
  const failing = [ask, called("read", "read"), called("run", "test", { status: "failed" }), answer];
  expect(outline(failing)).toBe("ask fold:ask test answer");
  expect(outline(failing, opened("test"))).toBe("ask fold:ask test+ answer");
  expect(outline(failing, { detail: "detailed" })).toBe("ask read test+ answer");
});

test("a turn without tool calls has no fold, and calls after the last text stay outside the fold", () => {
  expect(outline([ask, said("thinking", "hm"), answer])).toBe("ask hm answer");
  expect(outline([ask, called("run", "first"), answer, called("run", "last")])).toBe("ask fold:ask answer last");
});

test("the live status line replaces the latest tool calls until it is expanded", () => {
  const running = [ask, called("read", "old"), answer, called("read", "a"), called("run", "b", { status: "running" })];
  expect(outline(running, {}, true)).toBe("ask old answer");
  expect(outline(running, opened("live"), true)).toBe("ask old answer a b+");
  expect(outline(running, { revealed: "a" }, true)).toBe("ask old answer a+ b+");
});

test("thinking is ongoing only until something follows it", () => {
  const thinking = said("thinking", "hm", { streaming: true });
  expect(rowsOfTurn([thinking], true, focused)[0]).toMatchObject({ ongoing: true });
  expect(rowsOfTurn([thinking, answer], true, focused)[0]).toMatchObject({ ongoing: false });
});

test("consecutive calls of a tool that has a card make one card, outside the fold", () => {
  const plans = [called("other", "p1", { name: "plan" }), called("other", "p2", { name: "plan" })];
  expect(outline([ask, ...work, ...plans, answer])).toBe("ask fold:ask p1 answer");
  expect(rowsOfTurn([ask, ...plans], true, focused)[1]).toEqual({ kind: "card", key: "p1", items: plans });
});

test("revealing an entry expands only the folds that contain it", () => {
  const items = [said("user", "before"), called("run", "x"), said("assistant", "y"), ...turn, said("user", "after")];
  expect(keysHeldOpen(items, { ...focused, revealed: "edit" })).toEqual(["fold:ask", "group:read", "edit"]);
  expect(keysHeldOpen(items, { ...focused, revealed: "answer" })).toEqual([]);
});

test("moving between messages skips tool calls, and stops at the first and last message", () => {
  const rows = rowsOfSettled(turn, { ...focused, detail: "detailed" });
  const step = (key: string, direction: -1 | 1) => messageBeside(rows, key, direction)?.key;
  expect([step("ask", 1), step("edit", -1), step("ask", -1), step("answer", 1)]).toEqual([
    "answer",
    "ask",
    undefined,
    undefined,
  ]);
});

test("at any detail level, keys are unique, and failures, cards, prompts and the revealed entry each have a row", async () => {
  const makers: ((id: string) => Item)[] = [
    (id) => said("user", `shown ${id}`),
    (id) => called("run", `shown ${id}`, { status: "failed" }),
    (id) => called("run", `shown ${id}`, { status: "unfinished" }),
    (id) => called("run", `shown ${id}`, { byUser: true }),
    (id) => called("other", `shown ${id}`, { name: "plan" }),
    (id) => said("assistant", id),
    (id) => said("thinking", id),
    (id) => called("read", id),
    (id) => called("edit", id),
  ];
  const threads = fc
    .array(fc.constantFrom(...makers))
    .map((chosen) => chosen.map((make, index) => make(String(index))));
  const details = fc.constantFrom("focused", "detailed", "everything");
  await fc.assert(
    fc.property(threads, details, fc.nat(9), fc.boolean(), (items, detail, sought, running) => {
      const options = { ...focused, detail, revealed: items[sought]?.entry };
      const rows = running ? rowsOfTurn(items, true, options) : rowsOfSettled(items, options);
      const wanted = items.filter(({ id }) => id.startsWith("shown") || id === options.revealed);
      expect(wanted.filter(({ id }) => !rows.some((row) => holdsEntry(row, id)))).toEqual([]);
      expect(new Set(rows.map(({ key }) => key)).size).toBe(rows.length);
    }),
    { seed: 4, numRuns: 500 },
  );
});

test("a footer ends each turn that may have changed files, after the prompts that steered it", () => {
  const items = [
    [said("user", "looks"), called("read", "r"), said("assistant", "a")],
    [said("user", "edits"), called("edit", "e", { at: 5 })],
    [said("user", "steers", { steered: true }), said("assistant", "b", { at: 9 })],
    [said("user", "rewound", { forgotten: true }), called("run", "c", { forgotten: true })],
  ].flat();
  const rows = rowsOfSettled(items, { detail: "focused", toggles: new Map(), hasCard: () => false, hasFooter: true });
  expect(rows.filter(({ kind }) => kind === "footer")).toEqual([{ kind: "footer", key: "footer:steers", at: 9 }]);
});
