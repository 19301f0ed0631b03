import { realpath } from "node:fs/promises";
import { basename, join } from "node:path";
import { Refusal, threads } from "tau/kit";
import { GitContext } from "tau/kit/git";
import { Folder, services } from "tau/kit/host";
import type { KitHost } from "../common/host-api.ts";
import { readBlob } from "../review/api.ts";
import { Attributor } from "./attributor.ts";
import { Checkouts, type Place } from "./checkouts.ts";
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
  /** Those in the repository of `cwd` if that is an added folder, and else those in the thread's own. Newest first. */
  turns(thread: string, cwd?: string): Promise<Turn[]>;
  diff(thread: string, turn: string, cwd?: string): Promise<string>;
  blob(thread: string, turn: string, id: string, cwd?: string): ReturnType<typeof readBlob>;
  /** One list for each repository in which the turn changed something. */
  files(thread: string, at: number): Promise<TurnFiles[] | undefined>;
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

  const finished = (thread: string): Turn[] =>
    (records.all.get(thread)?.turns ?? []).filter(({ after, rewound }) => after && !rewound).toReversed();
  const placesOf = async (thread: string): Promise<{ added: readonly string[]; places: Place[] }> => {
    const [row] = await peer.ask(threads, "rows", { ids: [thread] });
    return { added: row?.addedFolders ?? [], places: row ? await checkouts.placesOf(row) : [] };
  };
  const turns: Checkpoints["turns"] = async (thread, cwd) => {
    if (cwd === undefined || !(await placesOf(thread)).added.includes(cwd))
      return finished(thread).filter(({ added }) => !added);
    const { root } = await checkouts.locate(cwd);
    return finished(thread).filter((turn) => turn.root === root);
  };
  const filesOf = async ({ turn, root, before = "", after = "" }: Turn): Promise<TurnFiles> => {
    const { text } = await checkouts
      .at(root)
      .objects.run(["diff-tree", "-r", "--numstat", "-z", "-M", "--no-ext-diff", "--no-textconv", before, after]);
    const files = Array.from(text.matchAll(FILE_COUNTS), ([, added, removed, path = ""]) => ({
      path,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    }));
    return { turn, total: files.length, files: files.slice(0, MAX_LISTED_FILES) };
  };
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
    async diff(thread, id, cwd) {
      const { root, before, after } = (await turns(thread, cwd)).find(({ turn }) => turn === id) ?? {};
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
    async blob(thread, turn, id, cwd) {
      const root = (await turns(thread, cwd)).find((found) => found.turn === turn)?.root;
      return root === undefined ? undefined : readBlob(checkouts.at(root).objects, id);
    },
    async files(thread, time) {
      const all = finished(thread);
      const found = all.find(({ at, endedAt = 0 }) => at <= time && time <= endedAt);
      if (!found) return undefined;
      // A prompt that is tried again keeps its id, so the times tell its turns apart.
      const parts = all.filter(
        ({ turn, at, endedAt = 0 }) => turn === found.turn && at < (found.endedAt ?? 0) && found.at < endedAt,
      );
      const { places } = parts.some(({ added }) => added) ? await placesOf(thread) : { places: [] };
      const changed = parts
        .filter(({ files }) => files > 0)
        .toSorted((a, b) => Number(a.added ?? 0) - Number(b.added ?? 0));
      const lists = changed.map(async (part) => {
        const folder = places.find(({ root, added }) => added && root === part.root)?.folder;
        if (part.added && folder === undefined) return [];
        return {
          ...(await filesOf(part)),
          folder,
          repository: parts.length > 1 ? basename(Folder.projectOf(part.root)) : undefined,
        };
      });
      return (await Promise.all(lists)).flat();
    },
    async forget(thread) {
      await eraseThread(context, records, checkouts, thread);
      await prune();
    },
  };
}
