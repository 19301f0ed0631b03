import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Database } from "../../../actors/host/store/database.ts";
import { Ledger } from "../../../actors/host/store/ledger.ts";
import { migrate } from "../../../actors/host/store/migrations.ts";
import { ThreadTable } from "../../../actors/host/store/thread-table.ts";
import type { QueuedPrompt } from "../../../machines/protocol/prompt.ts";
import { diffQueue, patchQueue } from "../../../machines/protocol/queue-patch.ts";
import { Feed } from "../../../transports/feed.ts";
import { ManualClock } from "../../support/manual-clock.ts";

/** A thread in the middle of a turn, with these prompts queued behind it. */
function busy(...queued: string[]) {
  const database = new Database(":memory:");
  migrate(database);
  new ThreadTable(database).add({ id: "t", runtime: "pi", journal: "j", cwd: "/", title: "", updatedAt: 0 });
  const ledger = new Ledger(database, new ManualClock(), "t");
  for (const id of ["turn", ...queued]) ledger.accept({ id, text: id }, `sender of ${id}`);
  ledger.beginTurn(0, "turn");
  const end = (kind: "stopped" | "limited" = "stopped") =>
    ledger.settle({ outcome: { kind }, reached: new Set(["turn"]), holds: () => true });
  const order = () => ledger.queue().flatMap(({ id, state }) => (id === "turn" ? [] : `${id} ${state}`));
  return { database, ledger, end, order };
}

test("a steering prompt keeps its place through a stop, and then gets a turn of its own", () => {
  const { ledger, end, order } = busy("A", "B");
  ledger.accept({ id: "S", text: "S", steer: true });
  expect(order()).toEqual(["S waiting", "A waiting", "B waiting"]);
  ledger.markSent("S");
  end();
  expect(order()).toEqual(["S held", "A held", "B held"]);
  ledger.resume("resume");
  expect(order()).toEqual(["S waiting", "A waiting", "B waiting"]);
  expect(ledger.queue().filter(({ steer }) => steer)).toEqual([]);
});

test("a queue that release 0.1.0 held with a steering prompt at its end runs in the listed order", () => {
  const { database, ledger, end } = busy("A", "B", "S");
  end();
  database.run(`UPDATE prompts SET content = '{"id":"S","text":"S","steer":true}' WHERE id = 'S'`);
  const reopened = new Ledger(database, new ManualClock(), ledger.record().id);
  reopened.resume("resume");
  expect(reopened.queue().map(({ id, steer }) => [id, steer])).toEqual(
    [["A"], ["B"], ["S"]].map(([id]) => [id, undefined]),
  );
});

test("a steering prompt does not overtake the prompt that is about to start the turn", () => {
  const { ledger, end, order } = busy();
  end();
  for (const id of ["A", "B"]) ledger.accept({ id, text: id });
  ledger.accept({ id: "S", text: "S", steer: true });
  expect(order()).toEqual(["A waiting", "S waiting", "B waiting"]);
});

test("new prompts are listed before held ones, which Send now releases only when it is used on a held prompt", () => {
  const { ledger, end, order } = busy("H1", "H2");
  end();
  for (const id of ["N1", "N2", "N3"]) ledger.accept({ id, text: id }, `sender of ${id}`);
  ledger.sendNow("N3");
  expect(order()).toEqual(["N1 waiting", "N3 waiting", "N2 waiting", "H1 held", "H2 held"]);
  ledger.holdFrom("sender of N3");
  expect(order()).toEqual(["N1 waiting", "N2 waiting", "N3 held", "H1 held", "H2 held"]);
  ledger.sendNow("H2");
  expect(order()).toEqual(["N1", "H2", "N2", "N3", "H1"].map((id) => `${id} waiting`));
});

test("prompts whose turns never began are held in the order in which they were written", () => {
  const { ledger, end, order } = busy();
  end();
  for (const id of ["A", "B", "C"]) {
    ledger.accept({ id, text: id });
    ledger.settle({ outcome: { kind: "unavailable" }, reached: new Set(), holds: () => true });
  }
  expect(order()).toEqual(["A held", "B held", "C held"]);
});

test("a prompt that a revoke stops before it runs stays ahead of the queued prompts that the revoke holds", () => {
  const { ledger } = busy("A");
  ledger.holdFrom("sender of A");
  ledger.settle({ outcome: { kind: "stopped" }, reached: new Set(), holds: () => true });
  expect(ledger.queue().map(({ id }) => id)).toEqual(["turn", "A"]);
});

test("a resume runs every prompt on the chosen model, and keeps each prompt's plan mode", () => {
  const { ledger, end } = busy();
  ledger.accept({ id: "plan", text: "Think", model: "old", thinking: "low", mode: "plan" });
  ledger.accept({ id: "work", text: "Do", model: "old" });
  ledger.accept({ id: "unseen", text: "Written after the click", model: "old" });
  end("limited");
  ledger.resume("resume", undefined, { model: "new", mode: "default", held: ["plan", "work"] });
  expect(ledger.queue().map(({ id, model, thinking, mode }) => [id, model, thinking, mode])).toEqual([
    ["resume", "new", undefined, "default"],
    ["plan", "new", "low", "plan"],
    ["work", "new", undefined, "default"],
    ["unseen", "old", undefined, undefined],
  ]);
});

test("a patch turns any queue into any other", async () => {
  const prompts = "abcdefg".split("").map((id): QueuedPrompt => ({ id, text: `Text ${id}`, state: "waiting" }));
  const queues = fc.shuffledSubarray(prompts);
  const property = fc.property(queues, queues, fc.subarray(prompts), (before, order, changed) => {
    const after = order.map((prompt) => (changed.includes(prompt) ? { ...prompt, state: "held" as const } : prompt));
    expect(patchQueue(before, diffQueue(before, after) ?? { removed: [], placed: [] })).toEqual(after);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a feed keeps about a megabyte of events for watchers that reconnect", () => {
  const feed = new Feed<null, object>(() => null);
  const positions = Array.from({ length: 20 }, () => {
    const { position } = feed;
    feed.publish({ nested: [{ text: "x".repeat(50_000), bytes: new Uint8Array(50_000) }] });
    return position;
  });
  expect(positions.map((position) => feed.since(position)?.length).filter(Boolean)).toEqual([
    10, 9, 8, 7, 6, 5, 4, 3, 2, 1,
  ]);
  const { position } = feed;
  feed.publish({ text: "x".repeat(2_000_000) });
  expect([feed.since(position), feed.since(feed.position)]).toEqual([undefined, []]);
});

test.each([
  ["read-only", {}, "full", "read-only"],
  ["full", { maxAccess: "ask" }, "full", "ask"],
  ["ask", { maxAccess: "ask" }, "read-only", "read-only"],
  ["full", { access: "ask" }, "read-only", "read-only"],
  ["read-only", { access: "full" }, "ask", "ask"],
  ["default", {}, "full", "full"],
] as const)(
  "a prompt queued under %s with %j, in a thread that is then set to %s, runs with %s",
  (before, own, after, runs) => {
    const { ledger } = busy();
    ledger.setAccess(before);
    ledger.accept({ id: "A", text: "A", ...own });
    ledger.setAccess(after);
    ledger.markSent("A");
    expect(ledger.record().access).toBe(runs);
  },
);

test.each([
  ["unavailable", "default"],
  ["stopped", "ask"],
] as const)("a prompt under Ask first that is held as %s runs with %s once the access is raised", (kind, runs) => {
  const { ledger } = busy();
  ledger.accept({ id: "A", text: "A", access: "ask" });
  ledger.settle({ outcome: { kind }, reached: new Set(), holds: () => true });
  ledger.setAccess("default");
  ledger.resume("again");
  ledger.markSent("A");
  expect(ledger.record().access).toBe(runs);
});
