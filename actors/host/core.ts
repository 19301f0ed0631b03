import type { KitStatus } from "../../machines/protocol/kit-status.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { type Directory, type Envelope, nobodyAt, serve, type Served } from "../../transports/served.ts";
import type { ImportTarget } from "./agents/importer.ts";
import { defineFork, type Fork } from "./fork.ts";
import { Jobs } from "./jobs/jobs.ts";
import { LoadedThreads } from "./loaded-threads.ts";
import { OutsideSweep } from "./outside-sweep.ts";
import { Recalls } from "./recalls.ts";
import { RuntimeActors } from "./runtime-actors.ts";
import { Ledger } from "./store/ledger.ts";
import { Receipts } from "./store/receipts.ts";
import { ThreadTable } from "./store/thread-table.ts";
import { ThreadLister } from "./thread-list.ts";
import type { HostDependencies } from "./thread/dependencies.ts";
import { serveThread } from "./thread/handlers.ts";
import type { Thread } from "./thread/thread.ts";
import { type Index, threadsHandlers } from "./threads-actor.ts";
import { type TrashFolder, type ThreadEraser, Trash } from "./trash.ts";

const HOUSEKEEPING_MS = 3_600_000;

export interface CoreOptions {
  readonly world: HostDependencies;
  readonly index: Index;
  readonly bin: TrashFolder;
  readonly eraser?: ThreadEraser;
  /** The real path of a folder, or a refusal that names it. */
  readonly resolveFolder: (path: string) => string;
  readonly escalate: (error: unknown) => void;
}

/** The host without its sockets, files and processes: every thread, and the actors that clients address. */
export class HostCore {
  readonly receipts: Receipts;
  readonly list: ThreadLister;
  readonly loaded: LoadedThreads;
  readonly jobs: Jobs;
  readonly #options: CoreOptions;
  readonly #table: ThreadTable;
  readonly #trash: Trash;
  readonly #fork: Fork;
  readonly #recalls: Recalls;
  readonly #runtimes: RuntimeActors;
  readonly #threadsActor: Served;
  readonly #onListed = new Set<() => void>();
  readonly #revoked = new Set<string>();
  /** The threads whose agent's own history is being looked at. A turn waits for that. */
  readonly #following = new Map<string, Promise<void>>();
  readonly #importTarget: Omit<ImportTarget, "database"> = {
    isBusy: (thread) => this.#isStopping || this.jobs.holds(thread),
    changed: (thread, isRewritten) => this.imported(thread, isRewritten),
  };
  #housekeeping: unknown;
  #isStopping = false;

  constructor(options: CoreOptions) {
    const { world, bin, eraser, escalate } = options;
    this.#options = options;
    this.#table = new ThreadTable(world.database);
    this.receipts = new Receipts(world.database, world.clock, world.logError);
    this.#recalls = new Recalls(world.database, world.clock);
    this.list = new ThreadLister(this.#table, world.kits, (id) => this.loaded.get(id));
    const jobs = (this.jobs = new Jobs({
      world,
      workingThreads: () => this.loaded.workingThreads,
      addNotice: async (id, text) =>
        this.#table.get(id)?.trashedAt === null ? this.#load(id).addNotice(text) : undefined,
      released: () => this.loaded.startWaiting(),
    }));
    this.loaded = new LoadedThreads({
      world,
      jobs,
      escalate,
      isCovered: this.isCovered,
      followOutside: (id) => this.#followOutside(id),
      rowChanged: (id) => {
        this.list.changed(id);
        jobs.threadsChanged();
      },
    });
    this.#runtimes = new RuntimeActors(world, () => this.loaded.refreshViews());
    this.#trash = new Trash({ world, table: this.#table, bin, eraser, jobs, moved: (id) => this.#trashChanged(id) });
    this.#fork = defineFork(world, this.#table, jobs, (id) => this.listed([id], false));
    const handlers = threadsHandlers({
      ...options,
      table: this.#table,
      list: this.list,
      loaded: this.loaded,
      runtimes: this.#runtimes,
      recalls: this.#recalls,
      sweep: new OutsideSweep(world, this.#importTarget),
      trash: this.#trash,
      senderOf: this.senderOf,
      load: (id) => this.#load(id),
      ledgerOf: (id) => this.#ledgerOf(id),
      listed: (ids, vanished) => this.listed(ids, vanished),
      followOutside: (id) => this.#followOutside(id),
    });
    this.#threadsActor = serve(threads.protocol, handlers, this.list.feed);
  }

  /** Resumes the work that the previous host left unfinished. Call it before any client is let in. */
  start(): void {
    const { world } = this.#options;
    for (const id of this.#table.withOpenWork()) {
      try {
        this.loaded.load(id, { recovering: true });
      } catch (error) {
        world.logError(`Thread ${id} could not be recovered`, error);
      }
    }
    for (const { sharing } of world.runtimes.values()) {
      // A turn in a terminal shows in the list, even if the index finds its thread only after it has begun.
      const load = (): void =>
        sharing?.working().forEach((id) => this.#table.get(id)?.trashedAt === null && this.loaded.load(id));
      sharing?.subscribe(load);
      this.#onListed.add(load);
    }
    const runHousekeeping = (): void => {
      this.#housekeeping = world.clock.setTimeout(runHousekeeping, HOUSEKEEPING_MS);
      // This also resumes the jobs that a crash interrupted, before any thread can begin a turn.
      this.jobs.resume();
      for (const [task, run] of Object.entries(this.#housekeepingTasks()))
        Promise.try(run).catch((error: unknown) => world.logError(`${task} failed`, error));
    };
    runHousekeeping();
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    this.#options.world.clock.clearTimeout(this.#housekeeping);
    this.jobs.dispose();
    await this.loaded.stop();
  }

  readonly directory: Directory = (path, caller) => {
    // The client's link is about to close, and it then asks the next host. A refusal would be final.
    if (this.#isStopping && caller) return new Promise<never>(() => {});
    const [, kind, id = ""] = /^([\w-]+)\/(.*)$/s.exec(path) ?? [];
    if (path === threads.path) return this.#threadsActor;
    if (kind === "models") return this.#runtimes.whenOffered(id, () => this.#runtimes.catalogOf(id).served);
    if (kind === "sign-in") return this.#runtimes.whenOffered(id, () => this.#runtimes.signInTo(id));
    if (kind !== "thread") return nobodyAt(path);
    return this.#table.get(id) ? this.#serveThread(id) : this.#lookFor(id).then(() => this.#serveThread(id));
  };

  readonly isCovered = (runtime: string, model: string): boolean => this.#runtimes.catalogOf(runtime).isCovered(model);

  importThread({ cwd: given, session, origin }: { cwd: string; session: Uint8Array; origin: string }): string {
    const { world, resolveFolder } = this.#options;
    const thread = { id: crypto.randomUUID(), cwd: resolveFolder(given), runtime: "pi" };
    const imported = world.runtimes.get(thread.runtime).journal.import?.(thread, session, origin);
    if (!imported) throw new Refusal("invalid", `The runtime ${thread.runtime} cannot import sessions.`);
    this.#table.add({ ...thread, journal: imported.locator, title: imported.title, updatedAt: world.clock.now() });
    this.list.changed(thread.id);
    return thread.id;
  }

  /** Settings or a runtime's set-up may have changed. */
  settingsChanged(): void {
    this.loaded.refreshViews();
    this.loaded.slots.grant();
    this.#runtimes.renew((catalog) => catalog.refresh());
  }

  setStatus(kit: string, { thread, name, status }: { thread: string; name: string; status?: KitStatus }): void {
    if (!status && !this.#table.get(thread)) return;
    this.#ledgerOf(thread).setStatus(kit, name, status);
    this.list.changed(thread);
  }

  /** A kit was switched on or off, which shows or hides its statuses. */
  kitsChanged(): void {
    const ids = this.#table.withStatuses();
    this.loaded.announceBlocked();
    for (const id of ids) this.loaded.get(id)?.viewer.refresh();
    this.list.manyChanged(ids);
  }

  reloadRuntimes(): { running: number } {
    this.#runtimes.renew((catalog) => catalog.reload());
    return this.loaded.reloadRuntimes();
  }

  /** The index has written these threads' rows, or has not found their journals. */
  listed(ids: readonly string[], vanished: boolean): void {
    for (const id of ids) {
      if (vanished) this.#forgetIfGone(id);
      this.loaded.get(id)?.changedOutside();
    }
    this.list.manyChanged(ids);
    for (const look of this.#onListed) look();
  }

  /** An import has made or changed this thread. */
  imported(id: string, isRewritten: boolean): void {
    const thread = this.loaded.get(id);
    // A program that is still running has not seen what was added to its conversation elsewhere.
    if (thread?.backend.closed === false) thread.backend.actor.send({ type: "retire" });
    thread?.changedOutside({ force: true });
    if (thread && isRewritten) {
      const { items, older } = thread.viewer.view;
      thread.viewer.feed.publish({ type: "history-replaced", page: { items, older } });
    }
    this.list.changed(id);
  }

  /** Holds a revoked device's queued prompts, so that the owner can read them and then send or remove them. */
  deviceRevoked(device: string): void {
    const { world } = this.#options;
    this.#revoked.add(device);
    world.kits.notifyObservers({ type: "device-revoked", device });
    const ledgerOf = (id: string): Ledger => this.#ledgerOf(id);
    for (const id of this.#table.withPromptsFrom(device)) ledgerOf(id).holdFrom(device);
    for (const id of this.#table.workingFor(device)) {
      ledgerOf(id).setResumeAtReset(false);
      // Kits are told even if the thread is at rest, since its sub-agents may be working.
      world.kits.notifyObservers({ type: "stop-asked", thread: id }, ledgerOf(id).record().cwd);
      this.loaded
        .get(id)
        ?.stopTurn()
        .catch((error: unknown) => world.logError(`Thread ${id} could not be stopped`, error));
    }
  }

  /** Call it after each wait, because the device may have been revoked while a model, a folder or a kit was checked. */
  readonly senderOf = ({ caller }: Pick<Envelope, "caller">): string | undefined => {
    if (caller && this.#revoked.has(caller.device)) throw new Refusal("forbidden", "This device has been revoked.");
    return caller?.device;
  };

  #followOutside(id: string): Promise<void> {
    const { world } = this.#options;
    const follow = async (): Promise<void> => {
      const record = this.#table.get(id);
      if (record?.trashedAt !== null) return;
      await world.runtimes.get(record.runtime).followOutside?.(id, this.#importTarget);
    };
    const following =
      this.#following.get(id) ??
      follow()
        .catch((error: unknown) => world.logError(`Thread ${id} could not follow its agent's own history`, error))
        .finally(() => this.#following.delete(id));
    this.#following.set(id, following);
    return following;
  }

  #housekeepingTasks(): Record<string, () => unknown> {
    const { world, eraser } = this.#options;
    const attachmentFailed = (id: string, error: unknown): void =>
      world.logError(`The attachment ${id} could not be removed`, error);
    return {
      "Emptying the trash": () => this.#trash.purgeExpired(),
      "Telling kits of deleted threads": () => eraser?.catchUp(),
      "Removing old receipts": () => this.receipts.prune(),
      "Removing old attachments": () => world.attachments.prune(this.#table.queuedAttachments(), attachmentFailed),
    };
  }

  #forgetIfGone(id: string): void {
    const record = this.#table.get(id);
    if (!record || record.trashedAt !== null || record.queued > 0 || this.loaded.get(id)?.resting === false) return;
    if (this.#options.world.runtimes.get(record.runtime).journal.mark(record.journal) !== undefined) return;
    this.#table.remove(id);
    this.#options.world.kits.notifyObservers({ type: "thread-deleted", thread: id }, record.cwd);
    this.loaded.remove(id, `The session file of thread ${id} was deleted.`);
  }

  /** Resolves as soon as the index has the thread, or has looked everywhere. */
  async #lookFor(id: string): Promise<void> {
    const found = Promise.withResolvers<void>();
    const look = (): void => this.#table.get(id) && found.resolve();
    this.#onListed.add(look);
    await Promise.race([found.promise, this.#options.index.catchUp("listing", true)]).finally(() =>
      this.#onListed.delete(look),
    );
  }

  #trashChanged(id: string): void {
    this.list.changed(id);
    const record = this.#table.get(id);
    if (record?.trashedAt === null) return this.loaded.get(id)?.factsChanged();
    this.loaded.remove(id, `The thread ${id} is in the trash.`);
    if (record) this.#options.world.kits.notifyObservers({ type: "thread-trashed", thread: id }, record.cwd);
  }

  #ledgerOf(id: string): Ledger {
    const { database, clock } = this.#options.world;
    return this.loaded.get(id)?.ledger ?? new Ledger(database, clock, id);
  }

  #load(id: string): Thread {
    if (this.#table.get(id)?.trashedAt) throw new Refusal("not-found", `The thread ${id} is in the trash.`);
    return this.loaded.load(id);
  }

  #serveThread(id: string): Served {
    const thread = this.#load(id);
    return serveThread(thread, {
      table: this.#table,
      senderOf: this.senderOf,
      resolveFolder: this.#options.resolveFolder,
      checkModel: (model, cwd) => this.#runtimes.catalogOf(thread.runtime.id).check(model, cwd),
      accept: (prompt, envelope) => {
        this.#recalls.check(prompt.id);
        // While the model was checked, the thread may have been unloaded or moved to the trash.
        this.#load(id).ledger.accept(prompt, this.senderOf(envelope));
      },
      trash: (command, closeRuntime) => this.#trash.put(id, command, closeRuntime),
      fork: this.#fork,
      loaded: (other) => this.loaded.get(other),
    });
  }
}
