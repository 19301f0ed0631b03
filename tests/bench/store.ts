// The store at two sizes: a start, a backup beside the host's writes, deleting for good, and a repair.
import { closeSync, openSync, rmSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findHost } from "../../actors/cli/reach-host.ts";
import { backupsOf } from "../../actors/host/store/backup-files.ts";
import { openStore } from "../../actors/host/store/open.ts";
import { ThreadTable } from "../../actors/host/store/thread-table.ts";
import { host } from "../../machines/protocol/host.ts";
import { Random } from "../support/random.ts";
import { Sandbox } from "../support/sandbox.ts";
import { median } from "./measuring.ts";
import { scaled } from "./scale.ts";

const random = new Random(1);
const word = (): string =>
  Array.from({ length: 2 + random.below(8) }, () => random.pick(Array.from("eeettaaooiinnsshrdlucmfwypvbgk"))).join("");
const WORDS = Array.from({ length: 5000 }, word);
const prose = (words: number): string =>
  Array.from({ length: words }, () => WORDS[Math.floor(WORDS.length * random.next() ** 4)]).join(" ");

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

/** Each thread has 25 replies, which the search index reads, and 25 tool outputs of about 8 KB, which it does not. */
function fill(store: string, count: number, cwd: string): void {
  const database = openStore(store);
  const outputs = Array.from({ length: 100 }, () => prose(1200));
  database.transaction(() => {
    for (let n = 0; n < count; n++) {
      const id = `thread-${n}`;
      new ThreadTable(database).add({ id, runtime: "codex", journal: id, cwd, title: prose(5), updatedAt: n });
      for (let number = 1; number <= 25; number++) {
        const item = JSON.stringify({
          kind: "assistant",
          id: `item-${number}`,
          entry: `${number}`,
          at: 1,
          text: prose(130),
        });
        database.run("INSERT INTO transcript_items VALUES (?, ?, 0, ?, ?)", id, number, item, random.pick(outputs));
      }
    }
  });
  database.close();
}

/** The longest that a write to the store takes until `isOver`. */
async function slowestWrite(box: Sandbox, isOver: () => boolean): Promise<number> {
  const { peer, hangUp } = (await findHost({ paths: { hostFile: join(box.state, "host.json") } } as never))!;
  let slowest = 0;
  for (; !isOver(); await sleep(20)) slowest = Math.max(slowest, await timed(() => peer.ask(host, "sign-in-code", {})));
  hangUp();
  return slowest;
}

async function measure(count: number): Promise<Record<string, string>> {
  const box = await Sandbox.create();
  const store = join(box.state, "store.sqlite");
  try {
    box.write(store, "");
    fill(store, count, box.project);
    await box.tau("search", "anything");
    const megabytes = (path: string): string => `${(statSync(path).size / 1e6).toFixed(0)} MB`;
    const starts: number[] = [];
    for (let run = 0; run < 5; run++) starts.push(await box.tau("quit").then(() => timed(() => box.tau("link"))));
    await box.tau("quit");
    const size = `a store of ${megabytes(store)} with a search index of ${megabytes(join(box.state, "search.sqlite"))}`;
    for (const { path } of backupsOf(store)) rmSync(path);

    await box.tau("link");
    await sleep(29_000);
    const duringBackup = await slowestWrite(box, () => backupsOf(store).length > 0);
    const backupMs = Date.now() - backupsOf(store)[0]!.at;

    await box.tau("delete", "thread-1");
    let purgeMs = 0;
    const purging = timed(() => box.tau("trash", "purge", "thread-1")).then((ms) => (purgeMs = ms));
    const [duringPurge] = await Promise.all([slowestWrite(box, () => purgeMs > 0), purging]);
    const quitMs = await timed(() => box.tau("quit"));

    const file = openSync(store, "r+");
    writeSync(file, Buffer.alloc(8192), 0, 8192, 0);
    closeSync(file);
    const repairMs = await timed(() => box.tau("link"));
    return {
      [`${size}: a start`]: `${median(starts)} ms`,
      [`${size}: a backup, the slowest write meanwhile`]: `${backupMs} ms, ${duringBackup} ms`,
      [`${size}: deleting for good, the slowest write meanwhile, the next quit`]: `${purgeMs} ms, ${duringPurge} ms, ${quitMs} ms`,
      [`${size}: a start with a repair`]: `${repairMs} ms`,
    };
  } finally {
    await box.close();
  }
}

export async function storeFigures(): Promise<Record<string, string>> {
  return { ...(await measure(scaled(20))), ...(await measure(scaled(2000))) };
}
