import { lstat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { messageOf } from "tau/kit";
import type { KitHost } from "../common/host-api.ts";
import type { Attributor } from "./attributor.ts";
import { type Checkout, type Snapshot, statsOf } from "./checkout.ts";
import type { Checkouts } from "./checkouts.ts";
import type { Change } from "./objects.ts";
import type { Records, Turn } from "./records.ts";
import { SAMPLE_MS } from "./turn-watch.ts";

const MAX_STAGED_FILES = 1000;
/** A little under what the host waits for a hook, after which the thread goes on without it. */
const HOOK_BUDGET_MS = 55_000;

/** When a file, or the folder that it has gone from, last changed. */
async function changedAt(file: string): Promise<number> {
  return lstat(file).then(
    ({ ctimeMs }) => ctimeMs,
    () => changedAt(dirname(file)),
  );
}

async function pathsWhere(changes: readonly Change[], holds: (change: Change) => Promise<boolean>): Promise<string[]> {
  const paths: string[] = [];
  for (const change of changes) if (await holds(change)) paths.push(change.path);
  return paths;
}

/** A file that existed but is missing from one checkpoint must not count as created or deleted by the turn. */
async function leftOutOf(turn: Turn, end: Snapshot, changes: readonly Change[]): Promise<Set<string>> {
  const [apartBefore, apartAfter] = [new Map(turn.unrecorded?.apart), new Map(end.apart)];
  const unrecorded = new Set([...apartBefore.keys(), ...(turn.unrecorded?.ignored ?? [])]);
  const wasThere = async ({ path, before }: Change): Promise<boolean> => {
    if (before) return false;
    if (unrecorded.has(path)) return true;
    if (!path.matchAll(/\//g).some(({ index }) => unrecorded.has(path.slice(0, index + 1)))) return false;
    const stats = await statsOf(join(turn.root, path));
    return !stats || stats.birthtimeMs < turn.at;
  };
  const apart = [...apartBefore.keys(), ...apartAfter.keys()].filter(
    (path) => !path.endsWith("/") && apartBefore.get(path) !== apartAfter.get(path),
  );
  return new Set([...apart, ...(await pathsWhere(changes, wasThere))]);
}

/** Takes a checkpoint at each end of each turn, and notes who else may have written meanwhile. */
export class Recorder {
  readonly #checkouts: Checkouts;
  readonly #records: Records;
  readonly #attributor: Attributor;
  readonly #logged: KitHost["logged"];
  /** It is touched while a turn runs, so that the time of a crash is known afterwards. */
  readonly #heartbeatFile: string;
  readonly #steps = new Map<string, LimitFunction>();
  #beat: NodeJS.Timeout | undefined;
  #hasLoggedSample = false;

  constructor(
    checkouts: Checkouts,
    records: Records,
    attributor: Attributor,
    { signal, logged }: Pick<KitHost, "signal" | "logged">,
  ) {
    this.#attributor = attributor;
    this.#logged = logged;
    this.#checkouts = checkouts;
    this.#records = records;
    this.#heartbeatFile = join(records.folder, "alive");
    signal.addEventListener("abort", () => clearInterval(this.#beat));
  }

  /** Whether any thread's turn is beginning, running or ending. */
  get busy(): boolean {
    return this.#steps.size > 0 || this.#records.running.length > 0;
  }

  /** Ends the turns that were running when the host or the kit last stopped. */
  async recover(): Promise<void> {
    const stats = await statsOf(this.#heartbeatFile);
    for (const turn of this.#records.running)
      await this.#close(turn, Math.max(turn.at, stats?.mtimeMs ?? 0) + SAMPLE_MS);
  }

  begin({
    thread,
    turn,
    title,
    ...folders
  }: Record<"thread" | "turn" | "cwd" | "title", string> & { addedFolders?: readonly string[] }): Promise<void> {
    const due = Date.now() + HOOK_BUDGET_MS;
    return this.#inOrder(thread, async () => {
      await this.#end(thread);
      const { rewinds } = this.#records.of(thread);
      const places = await this.#checkouts.placesOf(folders);
      const wasRewound = rewinds.some(({ position }) => position !== undefined);
      for (const rewind of rewinds) rewind.position = undefined;
      const opening = places.flatMap(({ root, added }) =>
        root === undefined ? [] : this.#open({ thread, turn, title, root, ...(added && { added }) }, due),
      );
      await Promise.all(opening);
      if (opening.length > 0 || wasRewound) await this.#records.save(thread);
    });
  }

  end(thread: string): Promise<void> {
    return this.#inOrder(thread, () => this.#end(thread));
  }

  /** Tau has written these for the user. Each is real and absolute. */
  async noteSaved(files: readonly string[]): Promise<void> {
    const touched = this.#records.running.filter((turn) => {
      const inside = files.filter((file) => file.startsWith(`${turn.root}/`));
      turn.saved = [...new Set([...turn.saved, ...inside.map((file) => file.slice(turn.root.length + 1))])];
      return inside.length > 0;
    });
    for (const { thread } of touched) await this.#records.save(thread);
  }

  #sample(): void {
    Promise.all([writeFile(this.#heartbeatFile, "-"), this.#attributor.sample()]).catch((error: unknown) => {
      // It would most likely fail again several times a second.
      if (!this.#hasLoggedSample) this.#logged("A running turn could not be followed")(error);
      this.#hasLoggedSample = true;
    });
  }

  /** A turn that is stopped early ends while its baseline is still being taken. */
  async #inOrder(thread: string, step: () => Promise<void>): Promise<void> {
    const queue = this.#steps.get(thread) ?? pLimit(1);
    this.#steps.set(thread, queue);
    await queue(() => step().finally(() => queue.pendingCount === 0 && this.#steps.delete(thread)));
  }

  #open(about: Pick<Turn, "thread" | "turn" | "title" | "root" | "added">, due: number): Promise<void> {
    const checkout = this.#checkouts.at(about.root);
    return checkout.alone(async () => {
      const turn: Turn = {
        ...about,
        at: Date.now(),
        files: 0,
        leftOut: [],
        nested: [],
        saved: [],
        late: [],
        overlaps: [],
      };
      this.#records.of(about.thread).turns.push(turn);
      this.#beat ??= setInterval(() => this.#sample(), SAMPLE_MS).unref();
      try {
        await this.#attributor.begin(turn, checkout);
        const { tree, apart, ignored } = await checkout.snapshot({ listIgnored: true });
        const staged = await checkout.staged();
        if (Date.now() > due) throw new Error("It took too long, so the turn continued without it.");
        Object.assign(turn, { before: tree, unrecorded: { apart, ignored } });
        if (staged.length <= MAX_STAGED_FILES) turn.staged = staged;
      } catch (error) {
        turn.problem = messageOf(error);
      }
    });
  }

  async #end(thread: string): Promise<void> {
    const open = this.#records.all.get(thread)?.turns.filter(({ endedAt }) => endedAt === undefined) ?? [];
    await Promise.all(open.map((turn) => this.#close(turn)));
  }

  async #close(turn: Turn, cutAt?: number): Promise<void> {
    const checkout = this.#checkouts.at(turn.root);
    const overAt = cutAt ?? Date.now() + HOOK_BUDGET_MS;
    await checkout.alone(async () => {
      await this.#compare(checkout, turn, overAt).catch((error: unknown) => (turn.problem = messageOf(error)));
      Object.assign(turn, { endedAt: cutAt ?? Date.now(), unrecorded: undefined });
    });
    this.#attributor.release(turn);
    if (this.#records.running.length === 0) {
      clearInterval(this.#beat);
      this.#beat = undefined;
    }
    await this.#records.save(turn.thread);
  }

  /** What changed after `overAt` is not the turn's. */
  async #compare(checkout: Checkout, turn: Turn, overAt: number): Promise<void> {
    const { objects, root } = checkout;
    if (!turn.before) return;
    const end = await checkout.snapshot();
    const all = await objects.diffTrees(turn.before, end.tree);
    const leftOut = await leftOutOf(turn, end, all);
    const changes = all.filter(({ path }) => !leftOut.has(path));
    const changed = new Set(changes.map(({ path }) => path));

    for (const other of changes.length > 0 ? this.#records.turns : []) {
      if (other.root !== root || other.thread === turn.thread || (other.endedAt ?? Infinity) <= turn.at) continue;
      const from = (other.at > turn.at && other.before) || turn.before;
      const meanwhile = await objects.diffTrees(from, other.after ?? end.tree);
      const paths = meanwhile.map(({ path }) => path).filter((path) => changed.has(path));
      if (paths.length > 0) turn.overlaps.push({ thread: other.thread, from: other.at, to: Date.now(), paths });
    }
    if (Date.now() > overAt)
      turn.late = await pathsWhere(changes, async ({ path }) => (await changedAt(join(root, path))) > overAt);
    const origins = await this.#attributor.end(turn, checkout, { end, changes, endedAt: Math.min(overAt, Date.now()) });
    const listed = [...origins.keys()].filter((path) => origins.get(path) !== "inferred");
    turn.origins = Object.groupBy(listed, (path) => origins.get(path) ?? "inferred");
    turn.after = await objects.without(
      end.tree,
      all.filter(({ path }) => leftOut.has(path)),
    );
    turn.files = changes.length;
    turn.leftOut = [...leftOut];
    turn.nested = end.apart.map(([path]) => path).filter((path) => path.endsWith("/"));
  }
}
