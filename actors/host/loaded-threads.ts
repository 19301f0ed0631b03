import { HOST_STOPPED } from "../../machines/protocol/prompt.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { ThreadInfo } from "../../machines/protocol/thread.ts";
import { RunSlots } from "./run-slots.ts";
import { Supervisor } from "./supervisor.ts";
import type { ThreadDependencies, HostDependencies } from "./thread/dependencies.ts";
import { Thread } from "./thread/thread.ts";

/** With more threads than this, those that nobody watches and that have nothing to do are unloaded. */
const LOADED_THREADS = 32;

export interface LoadedThreadsOptions {
  readonly world: HostDependencies;
  readonly isCovered: ThreadDependencies["isCovered"];
  readonly jobs: ThreadDependencies["jobs"];
  readonly rowChanged: (id: string) => void;
  readonly escalate: (error: unknown) => void;
}

/** The threads that have actors right now, under one supervisor. */
export class LoadedThreads {
  readonly slots: RunSlots;
  readonly #deps: ThreadDependencies;
  readonly #supervisor: Supervisor<Thread>;
  /** Oldest first. */
  readonly #wentIdle = new Set<string>();

  /** The threads whose runtimes started before the last reload. */
  readonly #outdated = new Set<string>();

  constructor({ world, isCovered, jobs, rowChanged, escalate }: LoadedThreadsOptions) {
    this.slots = new RunSlots(() => world.settings()["threads.maxRunning"]);
    this.#deps = {
      ...world,
      slots: this.slots,
      isCovered,
      jobs,
      rowChanged,
      runtimeWentIdle: (id) => this.#limitIdleRuntimes(id),
    };
    this.#supervisor = new Supervisor({
      clock: world.clock,
      escalate,
      inspect: (actor) => world.inspect("threads", actor),
      childFailed: (id, error) => world.logError(`The actor of thread ${id} failed`, error),
    });
  }

  get(id: string): Thread | undefined {
    return this.#supervisor.get(id);
  }

  /** With `recovering`, work that the store shows as open counts as interrupted by the previous host's exit. */
  load(id: string, { recovering = false } = {}): Thread {
    const loaded = this.get(id);
    if (loaded) return loaded;
    this.#unloadUnused();
    const thread = this.#supervisor.start(id, (failed, previous) => {
      const cutShort = previous
        ? "Tau hit an error of its own; its log says more."
        : recovering
          ? HOST_STOPPED
          : undefined;
      const started = new Thread({ id, deps: this.#deps, cutShort, failed });
      started.start();
      return started;
    });
    this.#deps.rowChanged(id);
    return thread;
  }

  /** Something that every thread's info depends on has changed. */
  refreshViews(): void {
    for (const thread of this.#supervisor.all()) thread.viewer.refresh();
  }

  /** Starts the prompts that a job has kept waiting. */
  startWaiting(): void {
    for (const thread of this.#supervisor.all()) if (thread.ledger.nextPrompt()) thread.factsChanged();
  }

  get workingThreads(): ThreadInfo[] {
    return this.#supervisor.all().flatMap(({ resting, viewer }) => (resting ? [] : viewer.view.info));
  }

  get working(): boolean {
    return this.#supervisor.all().some(({ resting }) => !resting);
  }

  on(runtime: string): Thread[] {
    return this.#supervisor.all().filter((thread) => thread.runtime.id === runtime);
  }

  /** Releases every runtime, so that the next prompt starts a fresh one. A running turn ends first. */
  reloadRuntimes(): { running: number } {
    const live = this.#supervisor.all().filter(({ backend }) => !backend.closed);
    for (const { id } of live) this.#outdated.add(id);
    const running = live.filter(({ resting }) => !resting).length;
    this.#releaseOutdated();
    return { running };
  }

  /** Ends a thread's actors, and tells its watchers why. */
  remove(id: string, why: string): void {
    this.get(id)?.viewer.feed.end(new Refusal("not-found", why));
    this.#supervisor.remove(id);
  }

  stop(): Promise<void> {
    // All runtimes wind down together; the supervisor then waits for each in turn, and so gets any failure.
    void Promise.allSettled([...this.#supervisor.all()].map((thread) => thread.stop()));
    return this.#supervisor.stop();
  }

  dispose(): void {
    this.#supervisor.dispose();
  }

  #releaseOutdated(): void {
    for (const id of this.#outdated) {
      const backend = this.get(id)?.backend;
      if (backend?.idle) backend.actor.send({ type: "release" });
      if (!backend?.session) this.#outdated.delete(id);
    }
  }

  #unloadUnused(): void {
    for (const thread of this.#supervisor.all()) {
      if (this.#supervisor.size >= LOADED_THREADS && thread.unused) this.#supervisor.remove(thread.id);
    }
  }

  #limitIdleRuntimes(newest: string): void {
    this.#wentIdle.delete(newest);
    this.#wentIdle.add(newest);
    // This runs later, so that a thread with more prompts in its queue has started to use its runtime again.
    this.#deps.clock.setTimeout(() => {
      this.#releaseOutdated();
      for (const id of this.#wentIdle) if (!this.get(id)?.backend.idle) this.#wentIdle.delete(id);
      const surplus = this.#wentIdle.size - this.#deps.settings()["threads.maxIdleRuntimes"];
      for (const id of [...this.#wentIdle].slice(0, Math.max(0, surplus)))
        this.get(id)?.backend.actor.send({ type: "release" });
    }, 0);
  }
}
