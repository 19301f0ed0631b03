import { closeSync, existsSync, openSync, readdirSync, writeSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Database } from "../../../actors/host/store/database.ts";
import { journey } from "../../support/journey.ts";

function damage(store: string, name: string) {
  const database = new Database(store);
  const { rootpage } = database.get<{ rootpage: number }>("SELECT rootpage FROM sqlite_schema WHERE name = ?", name)!;
  // A write makes the host drop the pages that it has in memory.
  database.exec("INSERT OR REPLACE INTO memos VALUES ('touched', '1')");
  database.emptyWal();
  database.close();
  const file = openSync(store, "r+");
  writeSync(file, Buffer.alloc(4096), 0, 4096, (rootpage - 1) * 4096);
  closeSync(file);
}

journey(
  "store damage that a command runs into is repaired while the host runs, and the next command says so",
  async ({ box }) => {
    const id = await box.send("Before");
    await expect.poll(() => box.transcript(id)).toHaveLength(2);
    damage(join(box.state, "store.sqlite"), "sqlite_autoindex_receipts_1");
    expect((await box.attempt("rename", id, "After")).stderr).toContain("Tau's database is damaged");
    await expect.poll(() => existsSync(join(box.state, "store.repair-notice"))).toBe(true);
    await expect.poll(async () => (await box.attempt("rename", id, "After")).stderr).toContain("has been repaired");
    expect(await box.attempt("threads")).toMatchObject({ stdout: expect.stringContaining("After"), stderr: "" });
    expect((await box.attempt("doctor")).stdout).toContain("Nothing was lost.");
  },
);

journey("a backup restores a thread's row, and the page says that the thread is read-only", async ({ box, visit }) => {
  const id = await box.send("Before");
  await expect
    .poll(() => readdirSync(join(box.state, "backups")), { timeout: 60_000 })
    .toContainEqual(expect.stringMatching(/sqlite$/));
  damage(join(box.state, "store.sqlite"), "threads");
  await box.attempt("doctor");
  await expect.poll(() => existsSync(join(box.state, "store.repair-notice"))).toBe(true);
  const tau = await visit(id);
  await tau.says("1 restored from an older copy");
  await tau.says("read-only, because their access level is unknown: “Before”");
});
