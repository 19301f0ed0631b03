import { existsSync, renameSync } from "node:fs";
import { readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { GitContext } from "tau/kit/git";
import { statsOf } from "./checkout.ts";
import type { Checkouts } from "./checkouts.ts";
import { releaseDeletedPacks } from "./linked-packs.ts";
import type { Recorder } from "./recorder.ts";
import { type Records, repositoriesOf } from "./records.ts";

const DAY_MS = 86_400_000;
const KEPT_DAYS = 30;
const KEPT_TURNS = 200;
const KEPT_REWINDS = 20;

/** Drops old records, and those of deleted threads. A running turn may still need others' to see who overlaps it. */
export async function pruneRecords(records: Records, recorder: Recorder, now = Date.now()): Promise<void> {
  for (const [thread, { turns, rewinds, deleted }] of records.all) {
    if (recorder.busy) return;
    const isOld = ({ at }: { at: number }): boolean => Boolean(deleted) || now - at > KEPT_DAYS * DAY_MS;
    const trim = (list: unknown[], firstKept: number): number =>
      list.splice(0, firstKept < 0 ? list.length : firstKept).length;
    // A turn's records go together, or a rewind would take it back in only some of its repositories.
    const kept = new Set([...new Set(turns.filter((turn) => !isOld(turn)).map(({ turn }) => turn))].slice(-KEPT_TURNS));
    const dropped =
      trim(
        turns,
        turns.findIndex(({ turn }) => kept.has(turn)),
      ) +
      trim(
        rewinds,
        rewinds.findIndex((rewind, at) => !isOld(rewind) && at >= rewinds.length - KEPT_REWINDS),
      );
    if (dropped > 0) await records.save(thread);
  }
}

/** The trees and files that the records lead to, by checkout. */
function neededObjects(records: Records): Map<string, string[]> {
  const needs = [...records.all.values()].flatMap(({ turns, rewinds }) => [
    ...turns.map(({ root, before, after }) => ({ root, oids: [before, after] })),
    ...rewinds
      .flatMap(repositoriesOf)
      .map(({ root, changes }) => ({ root, oids: changes.flatMap(({ before, after }) => [before?.oid, after?.oid]) })),
  ]);
  const byRoot = [...Map.groupBy(needs, ({ root }) => root)];
  return new Map(
    byRoot.map(([root, own]) => [root, own.flatMap(({ oids }) => oids.filter((oid) => oid !== undefined))]),
  );
}

/** Deletes a thread's records, its rewinds' saved copies, and every file version that only its checkpoints hold. */
export async function eraseThread(
  context: GitContext,
  records: Records,
  checkouts: Checkouts,
  thread: string,
): Promise<void> {
  const { copies, jobs, logged } = context;
  for (const copy of await copies.list(logged("A saved copy could not be read")))
    if (copy.thread === thread) await copies.remove(copy.id);
  const history = records.all.get(thread);
  if (!history) return;
  // The file goes last, so that a repeat after a crash still knows where to look.
  const roots = new Set(history.turns.filter(({ files, problem }) => files > 0 || problem).map(({ root }) => root));
  records.all.delete(thread);
  try {
    for (const root of roots) {
      const checkout = checkouts.at(root);
      await jobs.withLock(root, () =>
        checkout.alone(() => checkout.eraseAllBut(neededObjects(records).get(root) ?? [])),
      );
    }
  } catch (error) {
    records.all.set(thread, history);
    throw error;
  }
  await records.save(thread);
}

/** Removes the stores that no record needs and, once a day, the objects that none needs from the others. */
export async function pruneStores(records: Records, recorder: Recorder, checkouts: Checkouts): Promise<void> {
  const byRoot = neededObjects(records);
  if (recorder.busy) return;
  checkouts.retain(new Set(byRoot.keys()));
  const needed = new Set(byRoot.keys().map((root) => checkouts.at(root).objects.root));
  for (const name of (await statsOf(checkouts.stores)) ? await readdir(checkouts.stores) : []) {
    const folder = join(checkouts.stores, name);
    if (needed.has(folder) || recorder.busy) continue;
    // Moved at once, so that a turn which begins now makes a new one.
    const gone = join(checkouts.stores, crypto.randomUUID());
    renameSync(folder, gone);
    await rm(gone, { recursive: true, force: true });
  }
  for (const root of byRoot.keys()) {
    const { objects, alone } = checkouts.at(root);
    const marker = join(objects.root, "pruned");
    const last = await statsOf(marker);
    if (last && Date.now() - last.mtimeMs < DAY_MS) continue;
    if (!existsSync(objects.root)) continue;
    await writeFile(marker, "-");
    if (!last) continue;
    await alone(async () => {
      await objects.referTo(neededObjects(records).get(root) ?? []);
      if (!records.running.some((turn) => turn.root === root)) await releaseDeletedPacks(objects);
    });
    await objects.collectGarbage();
  }
}
