import { describe, expect, test } from "vitest";
import { JobTable } from "../../../actors/host/store/job-table.ts";
import { Ledger } from "../../../actors/host/store/ledger.ts";
import { Receipts } from "../../../actors/host/store/receipts.ts";
import { memoryStore } from "../../support/memory-store.ts";

const ids = (records: { id: string }[]) => records.map(({ id }) => id);

describe("the thread table", () => {
  function threads() {
    const store = memoryStore();
    store.addThread("old");
    store.addThread("inner", { cwd: "/project/inner", updatedAt: 2 });
    store.addThread("child", { parent: "old", updatedAt: 3 });
    store.addThread("namesake", { cwd: "/project2", updatedAt: 4 });
    store.addThread("trashed", { updatedAt: 5 });
    store.table.setTrashed("trashed", 9);
    return { ...store, ledgerOf: (id: string) => new Ledger(store.database, store.clock, id) };
  }

  test("a new thread is at rest, and adding it again after the indexer keeps its journal", () => {
    const { table, addThread } = threads();
    const fresh = { turnMark: null, unfinished: false, resumeAtReset: false, trashedAt: null, queued: 0, held: 0 };
    expect(table.get("old")).toMatchObject({ ...fresh, access: "default", priority: "normal", parent: null });
    addThread("old", { journal: "other", title: "New", access: "ask", priority: "low" });
    expect(table.get("old")).toMatchObject({ journal: "old", title: "New", access: "ask", priority: "low" });
    table.rename("old", "Renamed");
    table.setJournal("old", "repaired");
    expect([table.get("old"), table.get("x")]).toMatchObject([{ title: "Renamed", journal: "repaired" }, undefined]);
  });

  test("lists are newest first, without the trash, and without sub-agents unless asked", () => {
    const { table } = threads();
    expect(ids(table.newestFirst(9))).toEqual(["namesake", "inner", "old"]);
    expect(ids(table.newestFirst(1, table.get("namesake")))).toEqual(["inner"]);
    expect(ids(table.newestFirst(9, undefined, ["/project"], true))).toEqual(["child", "old"]);
    expect([ids(table.trashed()), ids(table.journals()).toSorted()]).toEqual([
      ["trashed"],
      ["child", "inner", "namesake", "old"],
    ]);
    expect(table.projects().map(({ path, threads }) => `${path} ${threads}`)).toEqual([
      "/project2 1",
      "/project 1",
      "/project/inner 1",
    ]);
  });

  test("a folder includes its subfolders, but not a sibling with a similar name", () => {
    const { table } = threads();
    table.remove("child");
    expect(["/project", "/nowhere"].map((folder) => table.latestIn(folder))).toEqual(["inner", undefined]);
    expect(table.relocate("/project", "/new", "/").toSorted()).toEqual(["inner", "old", "trashed"]);
    expect(table.get("inner")?.cwd).toBe("/new/inner");
  });

  test("open work is a turn, a waiting prompt or a wait for a reset, but no held prompt", () => {
    const { table, ledgerOf } = threads();
    ledgerOf("old").beginTurn(0);
    ledgerOf("inner").setResumeAtReset(true);
    const attachments = [{ id: "file", name: "", mime: "", size: 0 }];
    ledgerOf("child").accept({ id: "A", text: "A" }, "host");
    ledgerOf("namesake").accept({ id: "B", text: "B", attachments }, "phone");
    expect([table.withPromptsFrom("phone"), table.workingFor("phone")]).toEqual([["namesake"], ["namesake"]]);
    ledgerOf("namesake").holdFrom("phone");
    expect([table.withOpenWork().toSorted(), table.queuedAttachments()]).toEqual([
      ["child", "inner", "old"],
      new Set(["file"]),
    ]);
  });

  test("removing a thread removes its prompts, and its sub-agents become threads of their own", () => {
    const { table, ledgerOf } = threads();
    ledgerOf("old").accept({ id: "A", text: "A" });
    table.remove("old");
    expect([table.withOpenWork(), ids(table.newestFirst(9))]).toEqual([[], ["namesake", "child", "inner"]]);
  });
});

describe("receipts", () => {
  function commands() {
    const store = memoryStore();
    const logged: string[] = [];
    const receipts = new Receipts(store.database, store.clock, (message) => logged.push(message));
    return { ...store, receipts, logged, ask: (id: string, answer: unknown) => receipts.once(id, async () => answer) };
  }

  test.each([[{ files: 2 }], [undefined], [null]])(
    "a repeat gets the first answer, %j, during and after its run",
    async (first) => {
      const { ask } = commands();
      expect([...(await Promise.all([ask("a", first), ask("a", 2)])), await ask("a", 3)]).toEqual([
        first,
        first,
        first,
      ]);
      expect(await ask("b", 4)).toBe(4);
    },
  );

  test("a command that was refused can be tried again", async () => {
    const { receipts, ask } = commands();
    await expect(receipts.once("a", () => Promise.reject(new Error("No.")))).rejects.toThrow("No.");
    expect(await ask("a", 2)).toBe(2);
  });

  test("a command succeeds even if its receipt cannot be stored", async () => {
    const { ask, setFull, logged } = commands();
    setFull(true);
    expect([await ask("a", 1), logged]).toEqual([1, ["A command's receipt could not be stored"]]);
  });

  test.each([
    [0, 1, "A B"],
    [1, 2, "B"],
  ])("90 days and %i ms later, a repeat gets answer %i and the known prompts are %s", async (ms, answer, known) => {
    const { receipts, ask, clock, database, addThread } = commands();
    addThread("t");
    const ledger = new Ledger(database, clock, "t");
    for (const id of "AB") ledger.accept({ id, text: id });
    ledger.withdraw("A");
    await ask("a", 1);
    clock.advance(90 * 86_400_000 + ms);
    receipts.prune();
    expect([await ask("a", 2), ["A", "B"].filter((id) => ledger.recall(id, false)).join(" ")]).toEqual([answer, known]);
  });
});

describe("the job table", () => {
  const job = (id: string, answer?: string) => ({
    id,
    doing: id,
    kind: "",
    undoable: [],
    plan: "",
    startedAt: 0,
    answer,
  });

  test("jobs are kept oldest first with their positions, without those that a later one replaced", () => {
    const table = new JobTable(memoryStore().database);
    for (const id of "cb") table.add(job(id), []);
    table.add(job("a"), ["b"]);
    table.move("a", { step: 2, undoing: true });
    expect(table.all()).toEqual([
      { ...job("c"), position: { step: 0, undoing: false } },
      { ...job("a"), position: { step: 2, undoing: true } },
    ]);
  });

  test("a finished job leaves only its answer, apart from the receipt of the command with its id", async () => {
    const { database, clock } = memoryStore();
    const table = new JobTable(database);
    for (const finished of [job("a", "1"), job("b")]) {
      table.add(finished, []);
      table.finish(finished, 0);
    }
    expect([table.all(), ...["a", "b", "c"].map((id) => table.receipt(id))]).toStrictEqual([
      [],
      { answer: "1" },
      { answer: undefined },
      undefined,
    ]);
    expect(await new Receipts(database, clock, () => {}).once("a", async () => "own")).toBe("own");
  });
});
