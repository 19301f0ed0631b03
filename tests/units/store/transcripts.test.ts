import { describe, expect, test } from "vitest";
import { spendingSince, Transcript } from "../../../actors/host/store/transcripts.ts";
import { memoryStore } from "../../support/memory-store.ts";

function stored() {
  const store = memoryStore();
  store.addThread("t", { runtime: "agent" });
  const transcript = new Transcript(store.database, "t");
  const add = (fields: object = {}, whole?: string) =>
    transcript.put({ kind: "user", at: 0, text: "", ...transcript.next(), ...fields } as never, whole);
  return { ...store, transcript, add };
}
const notFound = (message: string) => expect.objectContaining({ code: "not-found", message });

test("facts are merged, and each conversation that the runtime names leads to its thread", () => {
  const { transcript, database } = stored();
  expect(transcript.facts).toEqual({});
  for (const facts of [{ conversation: "z" }, { model: "m" }, { conversation: "a" }]) transcript.note(facts);
  expect([transcript.facts, transcript.conversations]).toEqual([{ conversation: "a", model: "m" }, ["z", "a"]]);
  expect(["a", "z", "other"].map((id) => Transcript.threadOf(database, id))).toEqual(["t", "t", undefined]);
});

test("items are numbered from one, and can be read in both directions across batches", () => {
  const { transcript, add, database } = stored();
  expect([transcript.end, transcript.next()]).toEqual([0, { id: "item-1", entry: "1" }]);
  for (let count = 0; count < 60; count++) add({ kind: count % 2 ? "assistant" : "user" });
  const numbers = (items: Iterable<{ entry?: string }>) => Array.from(items, ({ entry }) => Number(entry));
  expect(numbers(transcript.before(60))).toEqual(Array.from({ length: 59 }, (_, index) => 59 - index));
  expect([numbers(transcript.after(58)), transcript.prompts]).toEqual([[59, 60], 30]);
  expect(new Transcript(database, "other").after(0)).toEqual([]);
});

test("forgetting marks only the given items, and can be undone", () => {
  const { transcript, add } = stored();
  for (let count = 0; count < 3; count++) add();
  transcript.setForgotten([2, 3], true);
  transcript.setForgotten([3], false);
  expect(transcript.after(0).map(({ forgotten }) => forgotten)).toEqual([undefined, true, undefined]);
});

test("what a dead runtime left open is closed, and nothing else changes", () => {
  const { transcript, add } = stored();
  add({ kind: "tool", status: "done" });
  add({ kind: "tool", status: "running" });
  add({ kind: "assistant", streaming: true });
  transcript.closeOpen();
  expect(transcript.after(0)).toMatchObject([{ status: "done" }, { status: "unfinished" }, { streaming: false }]);
});

test("a call's whole output is what was stored beside it, or else its diff or its text", () => {
  const { transcript, add } = stored();
  add({ text: "tail" }, "whole");
  add({ text: "text", diff: "diff" });
  add({ text: "text" });
  expect(["1", "2", "3"].map((entry) => transcript.wholeOf(entry))).toEqual(["whole", "diff", "text"]);
  expect(() => transcript.wholeOf("no number")).toThrow(notFound("That tool call has no stored output."));
});

test("an image is stored as bytes", () => {
  const { transcript } = stored();
  transcript.putImage("one", { mime: "image/png", data: "AQI=" });
  expect(transcript.image("one")).toEqual({ mime: "image/png", bytes: Uint8Array.of(1, 2) });
  expect(() => transcript.image("two")).toThrow(notFound("The thread has no such image."));
});

describe("spending", () => {
  const spent = (input: number, cost = 0) => ({ input, output: 0, cacheRead: 0, cacheWrite: 0, cost });

  test.each([
    ["single requests add up", undefined, [spent(1, 2), spent(1, 2)], spent(2, 4)],
    ["a running total counts once", "constructor", [spent(1, 2), spent(1, 2), spent(3, 2)], spent(3, 2)],
    ["a total that shrinks in any part has started again", "total", [spent(5, 1), spent(2, 1)], spent(7, 2)],
    ["nothing spent leaves no row", undefined, [spent(0)], undefined],
  ])("%s", (_, total, reports, sum) => {
    const { transcript } = stored();
    transcript.spend(0, "other", spent(1), "undefined");
    for (const report of reports) transcript.spend(0, "model", report, total);
    transcript.spend(0, "other", spent(1), "undefined");
    expect(Object.fromEntries(transcript.spending())).toEqual({ other: spent(1), model: sum });
  });

  test("an imported conversation's totals are its past, while a single request is new", () => {
    const { transcript } = stored();
    transcript.note({ imported: true });
    for (const total of ["a", "b", undefined]) transcript.spend(0, "model", spent(100), total);
    transcript.note({ imported: false });
    for (const total of ["a", "b"]) transcript.spend(0, "model", spent(101), total);
    expect(transcript.spending().get("model")).toEqual(spent(102));
  });

  test("is summed by quarter of an hour since a time, for threads that are not in the trash", () => {
    const { transcript, database, table } = stored();
    for (const at of [1, 2, 899_999, 900_000]) transcript.spend(at, "model", spent(1));
    const row = (at: number, input: number) => ({
      runtime: "agent",
      cwd: "/project",
      model: "model",
      at,
      spent: spent(input),
    });
    expect(spendingSince(database, 2)).toEqual([row(2, 2), row(900_000, 1)]);
    table.setTrashed("t", 1);
    expect(spendingSince(database, 2)).toEqual([]);
  });
});
