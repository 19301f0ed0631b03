import { join } from "node:path";
import { expect, test } from "vitest";
import { Database } from "../../../actors/host/store/database.ts";
import { Ledger } from "../../../actors/host/store/ledger.ts";
import { migrate, MIGRATIONS } from "../../../actors/host/store/migrations.ts";
import { openStore } from "../../../actors/host/store/open.ts";
import { ThreadTable } from "../../../actors/host/store/thread-table.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { scratchFolder } from "../../support/scratch.ts";

function newStore() {
  const path = join(scratchFolder(), "store.sqlite");
  const database = openStore(path);
  const table = new ThreadTable(database);
  const add = (id: string, cwd = "/project") =>
    table.add({ id, runtime: "pi", journal: id, cwd, title: id, updatedAt: 1 });
  add("kept");
  return { path, database, table, add };
}

test("a later migration keeps what is stored, and one that fails changes nothing", () => {
  const { database, table } = newStore();
  expect(() => migrate(database, [...MIGRATIONS, "DELETE FROM threads; NOT SQL"])).toThrow("syntax");
  expect(database.version).toBe(MIGRATIONS.length);
  migrate(database, [...MIGRATIONS, "ALTER TABLE threads ADD COLUMN later TEXT"]);
  expect([database.version, table.get("kept")?.title]).toEqual([MIGRATIONS.length + 1, "kept"]);
});

test.each([1, 2, 3])("a store of format %i opens with its threads", (format) => {
  const path = join(scratchFolder(), "store.sqlite");
  const earlier = new Database(path);
  migrate(earlier, MIGRATIONS.slice(0, format));
  earlier.run(
    "INSERT INTO threads (id, runtime, journal, cwd, title, updated_at) VALUES ('a', 'pi', 'j', '/', 'Old', 1)",
  );
  earlier.close();
  const database = openStore(path);
  expect([database.version, new ThreadTable(database).get("a")?.title]).toEqual([MIGRATIONS.length, "Old"]);
});

test("threads of the same age are each listed once across pages", () => {
  const { table, add } = newStore();
  for (const id of "abcdef") add(id);
  const first = table.newestFirst(4);
  expect([...first, ...table.newestFirst(4, first.at(-1))].map(({ id }) => id)).toEqual([
    "kept",
    "f",
    "e",
    "d",
    "c",
    "b",
    "a",
  ]);
});

test("a project's subfolders move with it, but a sibling folder with a similar name does not", () => {
  const { table, add } = newStore();
  add("inner", "/project/inner");
  add("namesake", "/project2");
  table.relocate("/project", "/new", "/");
  expect(["kept", "inner", "namesake"].map((id) => table.get(id)?.cwd)).toEqual(["/new", "/new/inner", "/project2"]);
});

test("a full queue refuses new prompts and keeps the existing ones", () => {
  const ledger = new Ledger(newStore().database, new ManualClock(), "kept");
  for (const id of "ab") ledger.accept({ id, text: "x".repeat(4_000_000) });
  expect(() => ledger.accept({ id: "c", text: "more" })).toThrow("The queue is full");
  expect(ledger.queue().map(({ id }) => id)).toEqual(["a", "b"]);
});

test.each([
  [{ text: "Fix it" }, 1],
  [{ text: "/compact" }, 0],
  [{ text: "!make", shell: true }, 0],
])("resuming after the prompt %o failed queues %i continuation prompt", (content, continuations) => {
  const ledger = new Ledger(newStore().database, new ManualClock(), "kept");
  ledger.accept({ id: "failing", ...content });
  ledger.beginTurn(0, "failing");
  ledger.settle({ outcome: { kind: "failed" }, reached: new Set(["failing"]), holds: () => true });
  ledger.resume("resume");
  expect(ledger.queue()).toHaveLength(continuations);
});
