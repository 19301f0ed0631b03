import { expect, test } from "vitest";
import { arrange, type Sources } from "../../../kits/thread-rail/arrange.ts";
import { isObsolete, shelfOf, snoozeChoices } from "../../../kits/thread-rail/marks.ts";
import type { Mark } from "../../../kits/thread-rail/protocol.ts";
import type { ThreadRow } from "../../../machines/protocol/thread.ts";

const row = (id: string, updatedAt: number, more: Partial<ThreadRow> = {}): ThreadRow => ({
  id,
  title: id,
  cwd: id[0]!,
  runtime: "pi",
  status: "idle",
  queued: 0,
  updatedAt,
  ...more,
});
const many = (project: string, count: number, newest: number) =>
  Array.from({ length: count }, (_, age) => row(`${project}${age}`, newest - age));

function listed(rows: ThreadRow[], byThread: Record<string, Mark> = {}, more: Partial<Sources> = {}): string {
  const usual = { listing: "projects" as const, projects: [], folded: [], lengths: new Map(), onScreen: "", now: 1000 };
  return arrange({ ...usual, rows, marks: { since: 500, byThread }, ...more })
    .map((entry) => {
      if (entry.kind === "thread") return entry.row.id + (entry.unread ? "*" : "");
      if (entry.kind === "project") return `[${entry.cwd}${entry.open ? "" : ` folded ${entry.calling}`}]`;
      return entry.kind === "heading" ? `${entry.title}:` : "…";
    })
    .join(" ");
}

test("projects are ordered by their newest thread, after all pinned threads", () => {
  const rows = [row("a1", 10), row("b1", 30), row("a2", 20), row("b2", 5)];
  expect(listed(rows)).toBe("[b] b1 b2 [a] a2 a1");
  expect(listed(rows, { a1: { pinned: true } })).toBe("Pinned: a1 [b] b1 b2 [a] a2");
  expect(listed(rows, { a1: { pinned: true } }, { listing: "recent" })).toBe("Pinned: a1 Recent: b1 a2 b2");
});

test("a long group is truncated, but keeps the newest threads, the one on screen and those that need attention", () => {
  const rows = [...many("a", 14, 400), ...many("b", 9, 100), row("b-asks", 1, { status: "waiting" })];
  expect(listed(rows, { b7: { seen: 0 } }, { onScreen: "a12" })).toBe(
    "[a] a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a12 … [b] b0 b1 b2 b3 b4 b7* b-asks …",
  );
  expect(listed(rows, { b7: { seen: 0 } }, { folded: ["a", "b"] })).toBe("[a folded 0] [b folded 2]");
  expect(listed(many("a", 12, 400))).toMatch(/a11$/);
});

test("a project offers to load its threads that are not loaded yet", () => {
  const projects = [
    { path: "a", threads: 2 },
    { path: "z", threads: 1 },
  ];
  expect(listed([row("a1", 1)], {}, { projects })).toBe("[a] a1 … [z folded 0]");
});

test("a thread that changed since it was last seen is unread, unless it is still running", () => {
  const rows = [row("a1", 900), row("a2", 800), row("a3", 700, { status: "running" }), row("a4", 400)];
  expect(listed(rows, { a2: { seen: 800 } })).toBe("[a] a1* a2 a3 a4");
});

test("when a snooze ends, the thread is at the top and unread", () => {
  const rows = [row("a1", 400), row("a2", 1)];
  const marks = { a2: { shelf: { kind: "snoozed" as const, at: 1, status: "idle", until: 2000 } } };
  expect(listed(rows, marks)).toBe("[a] a1");
  expect(listed(rows, marks, { listing: "snoozed" })).toBe("a2");
  expect(listed(rows, marks, { now: 2000 })).toBe("[a] a2* a1");
});

test.each([
  ["settled", "idle", "idle", 1, true],
  ["settled", "idle", "idle", 2, false],
  ["settled", "failed", "failed", 1, true],
  ["settled", "running", "waiting", 1, false],
  ["snoozed", "running", "idle", 2, true],
  ["snoozed", "running", "waiting", 1, false],
  ["snoozed", "waiting", "waiting", 1, true],
  ["snoozed", "failed", "failed", 2, false],
  ["archived", "idle", "waiting", 2, true],
] as const)(
  "a thread %s at time 1 while %s, and then %s at time %i, stays hidden: %s",
  (kind, was, status, at, stays) => {
    expect(shelfOf(row("a", at, { status }), { shelf: { kind, at: 1, status: was } }, 10) !== undefined).toBe(stays);
  },
);

test("only marks that no longer have any effect are dropped", () => {
  const shelf = { kind: "archived" as const, at: 1, status: "idle" };
  const spent: Mark[] = [
    { seen: 5 },
    { pinned: false, shelf: null },
    { shelf: { ...shelf, kind: "snoozed", until: 5 } },
  ];
  const kept: Mark[] = [{ seen: 11 }, { seen: 0 }, { pinned: true, seen: 5 }, { shelf, seen: 5 }];
  expect([...spent, ...kept].filter((mark) => isObsolete(mark, 10))).toEqual(spent);
});

test.each([
  [1, 4],
  [3, 4],
  [4, 11],
])("on January %i, 2027, next week starts on the %ith at nine", (day, monday) => {
  expect(snoozeChoices(new Date(2027, 0, day, 15).getTime()).at(-1)!.until).toBe(
    new Date(2027, 0, monday, 9).getTime(),
  );
});

const checking = (state: "running" | "failed") => ({ check: { state, label: "Check 2 of 10", at: 1, kit: "k" } });

test("grouping by status puts blocked threads first, and counts a running check as work", () => {
  const rows = [
    row("idle", 400),
    row("unread", 900),
    row("checks", 800, { statuses: checking("running") }),
    row("red", 300, { statuses: checking("failed") }),
    row("asks", 1, { status: "waiting" }),
  ];
  expect(listed(rows, {}, { listing: "status" })).toBe(
    "Needs you: asks Failed or interrupted: red Working: checks* Unread: unread* Idle: idle",
  );
});

test("a filter needs every word in the title, project or status, and looks into folded projects", () => {
  const rows = [
    row("a1", 3, { title: "Fix the Login (v2)", cwd: "/work/shop" }),
    row("a2", 2, { title: "Fix the cart", cwd: "/work/shop", status: "failed" }),
    row("b1", 1, { title: "Login page", statuses: checking("running") }),
  ];
  const found = (filter: string) => listed(rows, {}, { filter, folded: ["/work/shop"] });
  expect([" login ", "shop failed", "(v2", "check 2", "work/"].map(found)).toEqual(["a1 b1", "a2", "a1", "b1", ""]);
});
