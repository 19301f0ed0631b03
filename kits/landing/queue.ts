import { Refusal, Statechart, threads } from "tau/kit";
import { GitContext } from "tau/kit/git";
import { Feed, OPEN_WORK, services } from "tau/kit/host";
import { waitFor } from "xstate";
import type { KitStatus, ThreadRow } from "../common/api.ts";
import type { JobKind, KitHost } from "../common/host-api.ts";
import { commitJob } from "../review/host-api.ts";
import { advanceJob, fetchJob, mergeJob, teardownJob } from "../workspace/host-api.ts";
import { type Dependencies, RunningLanding } from "./landing.ts";
import { Line } from "./line.ts";
import { stageOf } from "./machine.ts";
import { partsOf } from "./parts.ts";
import {
  canUndo,
  hasMovedBase,
  isOpen,
  isUndone,
  type Landing,
  type Part,
  type Preview,
  type Stage,
  STATUS,
} from "./protocol.ts";
import { LANDINGS, type StoredLanding, storedLanding } from "./records.ts";
import { Scratches } from "./scratches.ts";
import { statusOf } from "./words.ts";

/** Of the landings that are over, the oldest are forgotten. */
const KEPT_LANDINGS = 200;

/** After a restart, a landing in one of these begins with a new merge anyway. */
const PASSING_STAGES = new Set<Stage>(["merging", "checking", "advancing", "blocked"]);

type NewLanding = Pick<Landing, "id" | "thread" | "title" | "parts" | "undoes" | "viaRequest"> &
  Pick<StoredLanding, "reverts">;

/** Every landing of the host: those that are under way, and those that can still be undone or tried again. */
export class Queue {
  readonly feed = new Feed<Landing[], Landing[]>(() => this.#published);
  readonly jobs: JobKind[];
  readonly #host: KitHost;
  readonly #deps: Dependencies;
  readonly #records = new Map<string, StoredLanding>();
  readonly #running = new Map<string, RunningLanding>();
  /** Clients see that a landing is over only once that is stored. */
  #published: Landing[] = [];
  #writing: Promise<unknown> = Promise.resolve();
  #sweeping: Promise<unknown> = Promise.resolve();

  constructor(host: KitHost) {
    const context = new GitContext(host);
    const scratches = new Scratches(host, context);
    this.#host = host;
    this.#deps = {
      host,
      context,
      scratches,
      line: new Line(),
      undosOf: (root) => this.#undosOf(root),
      save: (record) => this.#save(record),
    };
    const shared = [commitJob, mergeJob, advanceJob, fetchJob, teardownJob].map((kind) => kind(context));
    this.jobs = [scratches.addJob, scratches.removeJob, ...shared];
    host.signal.addEventListener("abort", () => this.#running.forEach(({ actor }) => actor.stop()));
  }

  /** Takes up what the last host left. */
  async resume(): Promise<void> {
    const stored = [...(await this.#host.store.readAll(LANDINGS, storedLanding)).values()];
    for (const record of stored.toSorted((a, b) => a.shown.at - b.shown.at)) this.#records.set(record.shown.id, record);
    this.#published = structuredClone(this.#all);
    const sweep = await this.#deps.scratches.leftOver();
    this.#sweeping = sweep();
    const open = stored.filter(({ shown }) => isOpen(shown));
    for (const record of open.toSorted((a, b) => a.place - b.place)) this.#start(record);
    if (open.length === 0) this.#noteIdle();
  }

  async preview(ids: readonly string[]): Promise<Preview[]> {
    const previews: Preview[] = [];
    for (const id of ids) {
      const planning = this.#rowOf(id).then((row) => this.#partsOf(row));
      previews.push(
        await planning.then(
          (parts) => ({ parts }),
          (error: Error) => ({ parts: [], refusal: error.message }),
        ),
      );
    }
    return previews;
  }

  async land(ids: readonly string[], check: string | undefined, commandId: string): Promise<string[]> {
    const wanted: NewLanding[] = [];
    for (const [at, thread] of [...new Set(ids)].entries()) {
      const repeated = this.#records.get(`${commandId}-${at}`)?.shown;
      if (repeated) {
        wanted.push(repeated);
        continue;
      }
      const row = await this.#rowOf(thread);
      const found = await this.#partsOf(row, check);
      const queued = this.#all.find((one) => one.thread === thread && isOpen(one) && !one.undoes);
      if (queued && check !== undefined && queued.parts[0]?.check !== check)
        throw new Refusal("busy", `“${row.title}” is queued with another check. Cancel that landing first.`);
      const parts = found.map(({ commits: _commits, uncommitted: _uncommitted, ...part }) => part);
      wanted.push({ id: `${commandId}-${at}`, thread, title: row.title, parts });
    }
    return this.#add(wanted);
  }

  async undo(id: string, skipsCheck: boolean | undefined, commandId: string): Promise<string> {
    if (this.#records.has(commandId)) return commandId;
    const { shown } = this.#recordOf(id);
    const { thread, title, viaRequest } = shown;
    if (!canUndo(shown, this.#all)) throw new Refusal("invalid", this.#whyNotUndone(shown));
    const moved = shown.parts.filter(({ commit }) => commit !== undefined);
    const parts = moved.map((part): Part => ({
      ...part,
      commit: undefined,
      check: skipsCheck ? undefined : part.check,
    }));
    const reverts = moved.map(({ commit }) => Statechart.required(commit));
    return Statechart.required(
      (await this.#add([{ id: commandId, thread, title, parts, reverts, viaRequest, undoes: id }]))[0],
    );
  }

  async retry(id: string, commandId: string): Promise<string> {
    if (this.#records.has(commandId)) return commandId;
    const { shown, reverts } = this.#recordOf(id);
    const { thread, title, undoes, stage, viaRequest } = shown;
    if (isOpen(shown)) return id;
    if (stage === "landed") throw new Refusal("invalid", `“${title}” has landed already.`);
    const again = { id: commandId, thread, title, undoes, reverts, viaRequest, parts: structuredClone(shown.parts) };
    return Statechart.required((await this.#add([again]))[0]);
  }

  /** Resolves once it has ended. A base that has begun to move is moved all the same. */
  async cancel(id: string): Promise<void> {
    const running = this.#running.get(this.#recordOf(id).shown.id);
    if (!running) return;
    running.actor.send({ type: "cancel" });
    await waitFor(running.actor, ({ status }) => status === "done");
    await Promise.all([running.cleaned, this.#writing]);
  }

  async stopThread(thread: string): Promise<void> {
    const open = this.#all.find((found) => found.thread === thread && isOpen(found));
    if (open) await this.cancel(open.id);
  }

  async eraseThread(thread: string): Promise<void> {
    await this.stopThread(thread);
    await this.#forget(this.#all.filter((found) => found.thread === thread));
  }

  get #all(): Landing[] {
    return [...this.#records.values()].map(({ shown }) => shown);
  }

  #recordOf(id: string): StoredLanding {
    const record = this.#records.get(id);
    if (!record) throw new Refusal("not-found", "That landing is no longer listed.");
    return record;
  }

  async #rowOf(thread: string): Promise<ThreadRow> {
    const [row] = await this.#host.peer.ask(threads, "rows", { ids: [thread] });
    if (!row) throw new Refusal("not-found", `There is no thread ${thread}.`);
    return row;
  }

  async #partsOf(row: ThreadRow, check?: string): Promise<Preview["parts"]> {
    const last = this.#all.findLast(({ thread, undoes }) => thread === row.id && !undoes);
    const parts = await partsOf(this.#deps.context, row, last, check);
    // Git counts undone work as merged, but it comes back with a commit for each undo.
    return parts.map((part) => ({ ...part, commits: part.commits + this.#undosOf(part.root).length }));
  }

  #whyNotUndone(found: Landing): string {
    if (isUndone(found, this.#all)) return `The landing of “${found.title}” has been undone already.`;
    if (found.viaRequest && found.stage === "landed")
      return `The pull request of “${found.title}” changed after it was checked. Revert it on the forge.`;
    return `“${found.title}” has put nothing on its base, so there is nothing to undo.`;
  }

  #undosOf(root: string): string[] {
    const moves = this.#all.flatMap(({ undoes, parts }) =>
      parts.flatMap((part) => (part.root === root && part.commit ? { undoes, commit: part.commit } : [])),
    );
    const since = moves.slice(moves.findLastIndex(({ undoes }) => undoes === undefined) + 1);
    return since.map(({ commit }) => commit).toReversed();
  }

  /** A thread has one landing at a time. A repeat of a command, or a second click, gets the one that is there. */
  async #add(wanted: readonly NewLanding[]): Promise<string[]> {
    const knownFor = ({ id, thread }: NewLanding): Landing | undefined =>
      this.#records.get(id)?.shown ?? this.#all.find((found) => found.thread === thread && isOpen(found));
    const clash = wanted.find((one) => (knownFor(one) ?? one).undoes !== one.undoes);
    if (clash) throw new Refusal("busy", `“${clash.title}” is in the landing queue. Wait for it, or cancel it.`);
    const added: StoredLanding[] = [];
    const ids = wanted.map((one) => {
      const known = knownFor(one);
      if (known) return known.id;
      const { reverts, ...fields } = one;
      // Two landings never share a time, which is their order after a restart.
      const at = Math.max(Date.now(), (this.#all.at(-1)?.at ?? 0) + 1);
      const shown: Landing = { ...fields, at, stage: "waiting", round: 0 };
      const record = { shown, reverts, place: at, candidates: one.parts.map(() => null) };
      this.#records.set(one.id, record);
      added.push(record);
      return one.id;
    });
    try {
      if (added.length > 0) await this.#write(() => this.#host.store.write(OPEN_WORK, true));
      await Promise.all(added.map((record) => this.#save(record)));
    } finally {
      for (const record of added) this.#start(record);
    }
    await this.#prune(added.map(({ shown }) => shown));
    return ids;
  }

  #prune(added: readonly Landing[]): Promise<void> {
    const over = this.#all.filter((found) => !isOpen(found));
    const isReplaced = (found: Landing): boolean =>
      found.stage !== "landed" &&
      !hasMovedBase(found) &&
      added.some(({ thread, id }) => thread === found.thread && id !== found.id);
    return this.#forget(over.filter((found, at) => at < over.length - KEPT_LANDINGS || isReplaced(found)));
  }

  #forget(gone: readonly Landing[]): Promise<void> {
    for (const { id } of gone) this.#records.delete(id);
    return this.#write(async () => {
      for (const { id } of gone) await this.#host.store.write(LANDINGS + id, undefined);
      if (gone.length > 0) this.#publish(this.#published.filter(({ id }) => this.#records.has(id)));
    });
  }

  #start(record: StoredLanding): void {
    const { shown } = record;
    const { logged, signal, inspect } = this.#host;
    const running = new RunningLanding(this.#deps, record);
    this.#running.set(shown.id, running);
    running.actor.subscribe((snapshot) => {
      const { round, problem } = snapshot.context;
      Object.assign(shown, { stage: stageOf(snapshot), round, problem });
      this.#save(record, PASSING_STAGES.has(shown.stage)).catch(
        (error: unknown) => signal.aborted || logged("A landing could not be stored")(error),
      );
      if (snapshot.status !== "done") return;
      void running.cleaned.then(() => {
        this.#running.delete(shown.id);
        this.#noteIdle();
      });
    });
    inspect(shown.title, running.actor);
    running.actor.start();
  }

  /** While the mark is there, the kit starts with the host. */
  #noteIdle(): void {
    const { store, logged, signal } = this.#host;
    const clear = async (): Promise<void> => {
      const isIdle = this.#running.size === 0 && !this.#all.some(isOpen);
      if (isIdle && (await this.#deps.scratches.areGone())) await store.write(OPEN_WORK, undefined);
    };
    this.#sweeping
      .then(() => this.#write(clear))
      .catch((error: unknown) => signal.aborted || logged("The mark of open work could not be removed")(error));
  }

  #write(work: () => Promise<void>): Promise<void> {
    const written = this.#writing.then(work);
    this.#writing = Promise.allSettled([written]);
    return written;
  }

  /** A crash must not leave a status that says `running` without a stored landing that is still open. */
  #save(current: StoredLanding, isOnlyShown = false): Promise<void> {
    const record = structuredClone(current);
    const { shown } = record;
    const store = async (): Promise<void> =>
      isOnlyShown ? undefined : this.#host.store.write(LANDINGS + shown.id, record);
    const report = (): Promise<void> => this.#report(shown.thread, statusOf(shown));
    return this.#write(async () => {
      if (!this.#records.has(shown.id)) return;
      for (const step of isOpen(shown) ? [store, report] : [report, store]) await step();
      const others = this.#published.filter(({ id }) => id !== shown.id);
      this.#publish([...others, shown].toSorted((a, b) => a.at - b.at));
    });
  }

  async #report(thread: string, status: KitStatus | undefined): Promise<void> {
    await this.#host.peer
      .ask(services, "set-status", { thread, name: STATUS, status })
      .catch(Refusal.ignore("not-found"));
  }

  #publish(all: Landing[]): void {
    this.#published = all;
    this.feed.publish(all);
  }
}
