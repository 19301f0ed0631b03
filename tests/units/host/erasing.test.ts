import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { AttachmentStore } from "../../../actors/host/attachments.ts";
import { removeThreadFiles } from "../../../actors/host/erase/thread-files.ts";
import { Database } from "../../../actors/host/store/database.ts";
import { Deletions } from "../../../actors/host/store/deletions.ts";
import { Ledger } from "../../../actors/host/store/ledger.ts";
import { openStore } from "../../../actors/host/store/open.ts";
import { runStoreTask } from "../../../actors/host/store/tasks.ts";
import { ThreadTable } from "../../../actors/host/store/thread-table.ts";
import { SearchIndex } from "../../../actors/indexer/search-index.ts";
import { sweepLeftovers } from "../../../actors/system/leftovers.ts";
import { scrubLog } from "../../../actors/system/log.ts";
import { statePaths } from "../../../actors/system/state-folder.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { filesHolding, scratchFolder } from "../../support/scratch.ts";

function write(path: string, text = "") {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

function storeWith(...threads: string[]) {
  const folder = scratchFolder();
  const store = join(folder, "store.sqlite");
  const database = openStore(store);
  for (const id of threads)
    new ThreadTable(database).add({ id, runtime: "pi", journal: id, cwd: "/", title: id, updatedAt: 1 });
  return { folder, store, database };
}

test("a scrub and its compaction remove text that an earlier release left in free pages, and in a command's answer", () => {
  const { folder, store, database } = storeWith("gone");
  database.exec("PRAGMA secure_delete = OFF");
  const ledger = new Ledger(database, new ManualClock(), "gone");
  ledger.accept({ id: "prompt", text: "zqsecret ".repeat(5000) });
  ledger.withdraw("prompt");
  database.run(`INSERT INTO receipts VALUES ('fork', '{"text":"zqsecret"}', 1)`);
  new ThreadTable(database).setTrashed("gone", 2);
  new Deletions(database).removeThread("gone");
  database.emptyWal();
  expect(readFileSync(store).includes("zqsecret")).toBe(true);
  runStoreTask({ store, now: 3, kind: "scrub", deleted: ["gone"] });
  runStoreTask({ store, now: 3, kind: "compact" });
  expect(filesHolding(folder, "zqsecret")).toEqual([]);
  expect(database.all("SELECT id FROM receipts")).toHaveLength(1);
});

test("the search index keeps not even a trigram of a thread that was erased", () => {
  const folder = scratchFolder();
  const index = new SearchIndex(join(folder, "search"));
  const source = (thread: string, title: string) => ({
    thread,
    title,
    size: 0,
    fingerprintAt: () => "",
    passagesAfter: () => [],
  });
  index.add([source("gone", "жщю"), source("kept", "innocent")]);
  index.remove("gone");
  index.scrub();
  expect(filesHolding(folder, "щю")).toEqual([]);
  expect(index.search("innocent").toArray()).toHaveLength(1);
});

test("erasing a thread deletes its files, except those that it shares, copied from its origin, or only mentions", async () => {
  const { folder, database } = storeWith("gone", "kept");
  const attachments = new AttachmentStore(join(folder, "attachments"));
  const upload = async (name: string) => {
    const attachment = { id: crypto.randomUUID(), name, mime: "text/plain", size: 1 };
    await attachments.store(attachment, Buffer.from(name));
    return attachment;
  };
  const [own, shared, answer] = [await upload("own"), await upload("shared"), await upload("answer")];
  await upload("unrecorded image");
  new Ledger(database, new ManualClock(), "gone").accept({ id: "a", text: "a", attachments: [own, shared] });
  new Ledger(database, new ManualClock(), "kept").accept({ id: "b", text: "b", attachments: [shared] });
  const logs = [`pi-bash-${"1".repeat(16)}.log`, `pi-bash-${"2".repeat(16)}.log`, "pi-notes.txt"].map((name) =>
    write(join(folder, name)),
  );
  const entry = (year: string, message: object) => ({ type: "message", id: year, timestamp: year, message });
  const lines = [
    { type: "session", id: "gone", timestamp: "2020" },
    ...logs.map((fullOutputPath, at) => entry(at === 0 ? "2019" : "2021", { role: "bashExecution", fullOutputPath })),
    entry("2021", { role: "toolResult", content: attachments.named("Yes", [answer]) }),
    entry("2021", { role: "user", content: [{ type: "image", data: btoa("unrecorded image") }] }),
  ];
  const session = write(join(folder, "gone.jsonl"), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  await removeThreadFiles(database, attachments, { id: "gone", session });
  expect(await attachments.ids()).toEqual([shared.id]);
  expect(logs.map((log) => existsSync(log))).toEqual([true, false, true]);
});

test("erasing removes log entries that may quote the thread, and keeps Tau's own messages and all later entries", () => {
  const lines = [
    { time: "2020", message: "zqsecret", worker: 1 },
    { time: "2020", message: "A request failed", error: "Error: zqsecret\n    at run (/tau/cli.js:1:2)" },
    { time: "2022", message: "Thread gone could not be recovered" },
    { time: "2022", message: "Printed later", worker: 2 },
  ];
  const log = write(join(scratchFolder(), "host.log"), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  write(`${log}.1`, '{"message":"zqsec');
  scrubLog(log, ["gone"], Date.parse("2021"));
  const kept = [{ ...lines[1], error: "    at run (/tau/cli.js:1:2)" }, lines[3]];
  expect(readFileSync(log, "utf8").trimEnd().split("\n")).toEqual(kept.map((line) => JSON.stringify(line)));
  expect(readFileSync(`${log}.1`, "utf8")).toBe("");
});

test("the sweep removes files left by killed operations, but none that is in use or belongs to the user", async () => {
  const home = scratchFolder();
  for (const [name, value] of [
    ["HOME", home],
    ["TAU_USER_DATA", join(home, ".tau/state")],
  ] as const)
    vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const now = Date.now();
  const inHome = (...paths: string[]) => paths.map((path) => write(join(home, path)));
  const left = inHome(
    ".tau/state/tmp/index-1/index",
    ".tau/state/host.json.3912345678",
    ".tau/state/store.sqlite.part",
    ".tau/state/trash/a.jsonl.part",
    `.tau/state/kits/a.b/0123abcd.${crypto.randomUUID()}/host.mjs`,
    ".tau/config.json.3912345678",
    ".tau/kits/.fetching-a1/kit/host.ts",
    "sessions/--project--/a.jsonl.part",
  );
  const kept = inHome(
    ".tau/state/host.log.1",
    ".tau/state/attachments/id/video.part",
    ".tau/state/kits/a.b/0123abcd/host.mjs",
    ".tau/config.json.20260131",
    `.tau/config.json.${Math.floor(now / 1000)}`,
    ".tau/worktrees/a/b.part",
    "sessions/--project--/a.jsonl",
  );
  const sweep = (at: number) =>
    sweepLeftovers({
      paths: statePaths(),
      sessionRoots: [join(home, "sessions")],
      startedAt: at,
      now: at,
      failed: (path) => expect.fail(path),
    });
  await sweep(now - 1000);
  expect(left.filter((path) => !existsSync(path))).toEqual([]);
  await sweep(now + 3_600_000);
  expect([...left, ...kept].filter((path) => existsSync(path))).toEqual(kept);
});

test("a compaction that fails gives back the space that the log has taken", () => {
  const { store, database } = storeWith("kept");
  const exec = vi.spyOn(Database.prototype, "exec").mockImplementationOnce(() => {
    database.run("CREATE TABLE padding AS SELECT zeroblob(1000000)");
    throw new Error("database or disk is full");
  });
  onTestFinished(() => exec.mockRestore());
  expect(() => runStoreTask({ store, now: 1, kind: "compact" })).toThrow("disk is full");
  expect(readFileSync(`${store}-wal`)).toHaveLength(0);
});
