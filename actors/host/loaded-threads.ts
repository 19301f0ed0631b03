import type { Actor } from "xstate";
import { createActorWith } from "../../machines/effects.ts";
import { idleRuntimesMachine } from "../../machines/host/idle-runtimes.ts";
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
  readonly followOutside: ThreadDependencies["followOutside"];
  readonly rowChanged: (id: string) => void;
  readonly escalate: (error: unknown) => void;
}

/** The threads that have actors right now, under one supervisor. */
export class LoadedThreads {
  readonly slots: RunSlots;
  readonly #deps: ThreadDependencies;
  readonly #supervisor: Supervisor<Thread>;
  readonly #idleRuntimes: Actor<typeof idleRuntimesMachine>;

  constructor({ world, isCovered, jobs, followOutside, rowChanged, escalate }: LoadedThreadsOptions) {
    this.slots = new RunSlots(() => world.settings()["threads.maxRunning"]);
    this.#deps = {
      ...world,
      slots: this.slots,
      isCovered,
      jobs,
      followOutside,
      rowChanged,
      viewerOf: (id, load) => (load ? this.load(id) : this.get(id))?.viewer,
      listAsIdle: (thread) => {
        this.#idleRuntimes.send({ type: "went-idle", thread, limit: world.settings()["threads.maxIdleRuntimes"] });
        return () => this.#idleRuntimes.send({ type: "left-idle", thread });
      },
    };
    const release = (id: string): void => this.get(id)?.backend.actor.send({ type: "release" });
    this.#idleRuntimes = createActorWith(idleRuntimesMachine, { release });
    world.inspect("idle-runtimes", this.#idleRuntimes);
    this.#idleRuntimes.start();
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
        ? "Tau had an internal error. See its log for details."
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

  /** Tells kits again of the blocked prompts, for one that has just been switched on. */
  announceBlocked(): void {
    for (const thread of this.#supervisor.all()) thread.announceBlocked();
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
    for (const { backend } of live) backend.actor.send({ type: "retire" });
    return { running: live.filter(({ resting }) => !resting).length };
  }

  /** Ends a thread's actors, and tells its watchers why. */
  remove(id: string, why: string): void {
    this.get(id)?.viewer.feed.end(new Refusal("not-found", why));
    this.#supervisor.remove(id);
  }

  stop(): Promise<void> {
    // All runtimes shut down together. The supervisor then waits for each in turn, and so sees any failure.
    void Promise.allSettled([...this.#supervisor.all()].map((thread) => thread.stop()));
    return this.#supervisor.stop();
  }

  dispose(): void {
    this.#supervisor.dispose();
  }

  #unloadUnused(): void {
    for (const thread of this.#supervisor.all()) {
      if (this.#supervisor.size >= LOADED_THREADS && thread.unused) this.#supervisor.remove(thread.id);
    }
  }
}
