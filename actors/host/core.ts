import { sep } from "node:path";
import type { KitStatus } from "../../machines/protocol/kit-status.ts";
import { titleOf } from "../../machines/protocol/prompt.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { type SearchHit, threads, type ThreadsProtocol } from "../../machines/protocol/threads.ts";
import { type Directory, type Envelope, type Handlers, nobodyAt, serve, type Served } from "../../transports/served.ts";
import { withFolders } from "./added-folders.ts";
import type { ImportTarget } from "./agents/importer.ts";
import { defaultAccessIn } from "./config/default-access.ts";
import { defineFork, type Fork } from "./fork.ts";
import { Jobs } from "./jobs/jobs.ts";
import { LoadedThreads } from "./loaded-threads.ts";
import { OutsideSweep } from "./outside-sweep.ts";
import { discardOwnFolder, makeOwnFolder } from "./own-folders.ts";
import { Recalls } from "./recalls.ts";
import { RuntimeActors } from "./runtime-actors.ts";
import { Deletions } from "./store/deletions.ts";
import { Ledger } from "./store/ledger.ts";
import { Receipts } from "./store/receipts.ts";
import { ThreadTable } from "./store/thread-table.ts";
import { ThreadLister } from "./thread-list.ts";
import type { HostDependencies } from "./thread/dependencies.ts";
import { checkTakes, serveThread } from "./thread/handlers.ts";
import type { Thread } from "./thread/thread.ts";
import { type TrashFolder, type ThreadEraser, Trash } from "./trash.ts";

const HOUSEKEEPING_MS = 3_600_000;

/** Finds the threads that runtimes made without Tau, and searches all of them. */
export interface Index {
  catchUp(phase: "listing" | "reading", rescan?: boolean): Promise<void>;
  search(text: string, limit: number): Promise<SearchHit[]>;
}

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
  readonly #sweep: OutsideSweep;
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
    this.#sweep = new OutsideSweep(world, this.#importTarget);
    this.#threadsActor = serve(threads.protocol, this.#handlers(), this.list.feed);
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

  #handlers(): Handlers<ThreadsProtocol> {
    const { world, index, resolveFolder } = this.#options;
    return {
      start: async ({ id, cwd: given, runtime = world.runtimes.default, ownFolder, ...rest }, envelope) => {
        const { parent, priority, title, addedFolders: added = [], ...content } = rest;
        const prompt = { ...content, id: envelope.id };
        if (new Deletions(world.database).includes(id))
          throw new Refusal("not-found", `The thread ${id} was permanently deleted.`);
        const project = resolveFolder(given);
        const others = added.map((path) => resolveFolder(path));
        world.attachments.check(content.attachments);
        checkTakes(world.runtimes.get(runtime), world.kits, content);
        await this.#runtimes.whenOffered(runtime, () =>
          this.#runtimes.catalogOf(runtime).check(content.model, project),
        );
        const startIn = (cwd: string, addedFolders: readonly string[]): void => {
          const sender = this.senderOf(envelope);
          this.#recalls.check(prompt.id);
          if (this.#table.get(id)) return this.#load(id).ledger.accept(prompt, sender);
          const journal = world.runtimes.get(runtime).journal.create({ id, cwd });
          const isCapped = !content.access && content.maxAccess === "sandbox";
          world.database.transaction(() => {
            this.#table.add({
              id,
              runtime,
              journal,
              cwd,
              addedFolders,
              parent,
              priority,
              title: titleOf(title ?? content.text),
              updatedAt: world.clock.now(),
              access: content.access ?? defaultAccessIn(project, runtime, world.settings, isCapped),
            });
            // The thread has its access already, so the user can still change it if this prompt is held.
            const first = { ...prompt, access: undefined, maxAccess: isCapped ? undefined : prompt.maxAccess };
            new Ledger(world.database, world.clock, id).accept(first, sender);
          });
          // Otherwise the index would replace the title with the first prompt.
          if (title !== undefined) world.runtimes.get(runtime).journal.rename(journal, titleOf(title));
          world.kits.notifyObservers(
            { type: "thread-started", thread: id, cwd, text: content.text, model: content.model },
            cwd,
          );
          this.#load(id);
        };
        if (!ownFolder || this.#table.get(id))
          return startIn(
            project,
            [...new Set(others)].filter((path) => path !== project),
          );
        try {
          const text = title ?? content.text;
          const cwd = await makeOwnFolder(world, ownFolder, { thread: id, cwd: project, text });
          const asked = others.filter((path) => path !== project);
          startIn(cwd, await withFolders(world, { id, cwd, addedFolders: [], title: text }, asked, ownFolder));
        } finally {
          if (!this.#table.get(id)) await discardOwnFolder(world, ownFolder, id);
        }
      },
      recall: ({ thread, prompt, withdraw, reason }) => {
        const found = this.#ledgerOf(thread).recall(prompt, withdraw === true);
        if (found === "withdrawn") this.list.changed(thread);
        if (!found) this.#recalls.add(prompt, reason);
        return found ?? "recalled";
      },
      list: async ({ limit, after, cwd, children, added, complete }) => {
        if (!after) await this.#sweep.request(complete);
        if (complete) await index.catchUp("listing");
        return this.list.page(limit, after, cwd, { children, added });
      },
      search: async ({ text, limit, complete }) => {
        await this.#sweep.request(complete);
        if (complete) await index.catchUp("reading");
        return index.search(text, limit);
      },
      rows: async ({ ids }) => {
        if (ids.some((id) => !this.#table.get(id))) await index.catchUp("listing");
        const records = ids.map((id) => this.#table.get(id)).filter((record) => record !== undefined);
        return records.filter(({ trashedAt }) => trashedAt === null).map((record) => this.list.rowOf(record));
      },
      resolve: async ({ start }) => {
        if (this.#table.get(start)) return start;
        // A thread that the index has not listed yet could make the start ambiguous.
        await index.catchUp("listing", this.#table.startingWith(start, 1).length === 0);
        return this.list.resolve(start);
      },
      composing: ({ id, runtime, typed }) => {
        if (this.loaded.get(id)?.resting !== false) void this.#followOutside(id);
        void this.#sweep.request();
        if (!this.loaded.get(id)?.backend.session)
          world.runtimes
            .values()
            .find((known) => known.id === runtime)
            ?.expectLaunch?.(typed);
      },
      "is-unused": () => this.#table.isUnused(),
      projects: () =>
        this.list
          .projects()
          .map(({ path, threads: count }) => ({ path, threads: count, missing: !world.isFolder(path) })),
      relocate: ({ from, to }) => {
        const moved = this.#table.relocate(from, resolveFolder(to), sep);
        if (moved.length === 0) throw new Refusal("not-found", `No thread belongs to a project at ${from}.`);
        this.listed(moved, false);
        return { threads: moved.length };
      },
      trashed: () => this.#trash.list(),
      restore: ({ id }, command) => this.#trash.restore(id, command.id),
      purge: ({ id }, command) => this.#trash.purge(id, command.id),
    };
  }
}
