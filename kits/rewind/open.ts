import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import { GitContext } from "tau/kit/git";
import { type KitHost, services } from "tau/kit/host";
import { readBlob } from "../review/api.ts";
import { Attributor } from "./attributor.ts";
import { Checkouts } from "./checkouts.ts";
import type { TurnFiles } from "./protocol.ts";
import { eraseThread, pruneRecords, pruneStores } from "./prune.ts";
import { Recorder } from "./recorder.ts";
import { Records, type Turn } from "./records.ts";
import { Rewinder } from "./rewinder.ts";

const MAX_LISTED_FILES = 100;
/** One file of `--numstat -z`. A renamed file has its old path before the new one. */
const FILE_COUNTS = /(\d+|-)\t(\d+|-)\t(?:\0[^\0]+\0)?([^\0]+)\0/gy;

export interface Checkpoints {
  readonly recorder: Recorder;
  readonly attributor: Attributor;
  readonly rewinder: Rewinder;
  /** Newest first. */
  turns(thread: string): Turn[];
  diff(thread: string, turn: string): Promise<string>;
  blob(thread: string, turn: string, id: string): ReturnType<typeof readBlob>;
  files(thread: string, at: number): Promise<TurnFiles | undefined>;
  forget(thread: string): Promise<void>;
  prune(): Promise<void>;
}

/** Reads the records, and ends the turns that were left open. */
export async function openCheckpoints(host: KitHost): Promise<Checkpoints> {
  const { peer, signal, logged } = host;
  const context = new GitContext(host);
  const given = await peer.ask(services, "folders", {});
  const real = (path: string): Promise<string> => realpath(path).catch(() => path);
  const folders = { home: await real(given.home), piAgent: await real(given.piAgent), state: await real(given.state) };
  const checkouts = new Checkouts(context.git, folders);
  const records = await Records.load(
    join(folders.state, "checkpoints/threads"),
    logged("A thread's checkpoints could not be read"),
  );
  const attributor = new Attributor(peer, context.git, signal);
  const recorder = new Recorder(checkouts, records, attributor, host);
  await recorder.recover();

  const turns = (thread: string): Turn[] =>
    (records.all.get(thread)?.turns ?? []).filter(({ after, rewound }) => after && !rewound).toReversed();
  const prune = async (): Promise<void> => {
    await pruneRecords(records, recorder);
    await pruneStores(records, recorder, checkouts);
  };
  return {
    recorder,
    attributor,
    rewinder: new Rewinder(context, checkouts, records),
    turns,
    prune,
    async diff(thread, id) {
      const { root, before, after } = turns(thread).find(({ turn }) => turn === id) ?? {};
      if (!root || !before || !after) throw new Refusal("not-found", "That turn has no checkpoint.");
      return (
        await checkouts
          .at(root)
          .objects.run([
            "diff-tree",
            "-p",
            "--full-index",
            "-M",
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
            before,
            after,
          ])
      ).text;
    },
    async blob(thread, turn, id) {
      const root = turns(thread).find((found) => found.turn === turn)?.root;
      return root === undefined ? undefined : readBlob(checkouts.at(root).objects, id);
    },
    async files(thread, time) {
      const found = turns(thread).find(({ at, endedAt = 0 }) => at <= time && time <= endedAt);
      if (!found?.before || !found.after) return undefined;
      const { turn, root, before, after } = found;
      if (found.files === 0) return { turn, total: 0, files: [] };
      const { text } = await checkouts
        .at(root)
        .objects.run(["diff-tree", "-r", "--numstat", "-z", "-M", "--no-ext-diff", "--no-textconv", before, after]);
      const files = Array.from(text.matchAll(FILE_COUNTS), ([, added, removed, path = ""]) => ({
        path,
        added: Number(added) || 0,
        removed: Number(removed) || 0,
      }));
      return { turn, total: files.length, files: files.slice(0, MAX_LISTED_FILES) };
    },
    async forget(thread) {
      await eraseThread(context, records, checkouts, thread);
      await prune();
    },
  };
}
