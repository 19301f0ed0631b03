import { expect, test } from "vitest";
import { Ledger } from "../../../actors/host/store/ledger.ts";
import { memoryStore } from "../../support/memory-store.ts";

test("a thread's progress is kept until it is cleared, or the thread is removed", () => {
  const { database, clock, table, addThread } = memoryStore();
  for (const id of ["t", "other"]) addThread(id);
  const ledger = new Ledger(database, clock, "t");
  ledger.setProgress({ done: 1, total: 2 });
  expect([ledger.record().progress, table.get("other")!.progress]).toEqual([{ done: 1, total: 2 }, undefined]);
  ledger.setProgress(undefined);
  expect(ledger.record().progress).toBeUndefined();

  ledger.setProgress({ done: 2, total: 2 });
  table.remove("t");
  addThread("t");
  expect(ledger.record().progress).toBeUndefined();
});
