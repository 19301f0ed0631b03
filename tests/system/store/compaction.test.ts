import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compactionIsDue } from "../../../actors/host/store/compact.ts";
import { StoreKeeper } from "../../../actors/host/store/keeper.ts";
import { Ledger } from "../../../actors/host/store/ledger.ts";
import { openStore } from "../../../actors/host/store/open.ts";
import { ThreadTable } from "../../../actors/host/store/thread-table.ts";
import { journey } from "../../support/journey.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { filesHolding, scratchFolder } from "../../support/scratch.ts";

const SECRET = "zqsecret";

journey("a large store loses its stray copies of deleted text as soon as no turn runs", async ({ box }) => {
  const { id } = box.session((session) => session.turns(1));
  await box.tau("delete", id);
  await box.tau("quit");
  const store = join(box.state, "store.sqlite");
  const database = openStore(store);
  database.exec(`
    PRAGMA secure_delete = OFF;
    CREATE TABLE padding AS SELECT zeroblob(40000000);
    CREATE TABLE strays AS SELECT replace(hex(zeroblob(200000)), '00', '${SECRET}');
    DROP TABLE strays`);
  database.close();

  const release = box.model.hold("Long");
  const long = await box.send("Long");
  await expect.poll(() => box.model.prompts).toEqual(["Long"]);
  await box.tau("trash", "purge", id);
  expect(readFileSync(store).includes(SECRET)).toBe(true);
  release();
  await expect.poll(() => box.status(long)).toBe("idle");
  await expect.poll(() => filesHolding(box.state, SECRET)).toEqual([]);
  expect(await box.tau("run", "--thread", long, "Afterwards")).toContain("You said: Afterwards");
});

test("a prompt is stored although a compaction locks the store for longer than a write usually waits", async () => {
  const folder = scratchFolder();
  const [path, script, locked] = ["store.sqlite", "worker.cjs", "locked"].map((name) => join(folder, name)) as any;
  // It stands in for the worker on a store of several gigabytes.
  writeFileSync(
    script,
    `const fs = require("node:fs");
    if (JSON.parse(fs.readFileSync(0)).kind === "compact") {
      const store = new (require("node:sqlite").DatabaseSync)(${JSON.stringify(path)});
      store.exec("BEGIN IMMEDIATE");
      fs.writeFileSync(${JSON.stringify(locked)}, "");
      setTimeout(() => store.exec("COMMIT"), 7000);
    }`,
  );
  const [database, clock] = [openStore(path), new ManualClock()];
  new ThreadTable(database).add({ id: "t", runtime: "pi", journal: "t", cwd: "/", title: "t", updatedAt: 1 });
  compactionIsDue(database).write(true);
  const keeper = new StoreKeeper({ path, database, script, clock, tag: "", isTurnRunning: () => false } as never);
  const scrubbed = keeper.scrub([]);
  await expect.poll(() => existsSync(locked)).toBe(true);
  const ledger = new Ledger(database, clock, "t");
  ledger.accept({ id: "prompt", text: "Meanwhile" });
  await scrubbed;
  expect(ledger.queue()).toMatchObject([{ text: "Meanwhile" }]);
});
