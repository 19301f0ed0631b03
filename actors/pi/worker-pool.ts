import { availableParallelism } from "node:os";
import { createActorWith } from "../../machines/effects.ts";
import { spareWorkerMachine } from "../../machines/pi/spare-worker.ts";
import type { Priority } from "../../machines/protocol/thread.ts";
import { RunSlots } from "../host/run-slots.ts";
import type { Log } from "../system/log.ts";
import { lowerPriority } from "../system/priority.ts";
import { mayShare, type PiWork } from "./may-share.ts";
import type { WorkerLease } from "./worker-lease.ts";
import type { WorkerProcess } from "./worker-process.ts";

/** This many threads are interrupted if their worker crashes. More threads also get more of the processor's cores. */
const MAX_LEASES = 32;

interface SharedWorker {
  readonly priority: Priority;
  readonly starting: Promise<WorkerProcess>;
  /** Set once it has been spawned. */
  process?: WorkerProcess;
  /** Includes those that still wait for the process. */
  leases: number;
  /** A process keeps the memory that its sessions once needed. */
  hadThread: boolean;
}

/** Hands out Pi's workers: a place in a shared one where that is safe, and otherwise a whole process. */
export class WorkerPool {
  readonly #agentDir: string;
  readonly #spawn: () => Promise<WorkerProcess>;
  readonly #log: Log;
  readonly #loading = new RunSlots(availableParallelism);
  readonly #shared = new Set<SharedWorker>();
  #spare: Promise<WorkerProcess> | undefined;
  /** Whether the latest work in a folder needed a whole process, as the next probably will. */
  #needsSpare = false;
  readonly spareWorker = createActorWith(spareWorkerMachine, { startSpare: () => this.standBy() }).start();

  constructor(agentDir: string, spawn: () => Promise<WorkerProcess>, log: Log) {
    this.#agentDir = agentDir;
    this.#spawn = spawn;
    this.#log = log;
  }

  mayShare(work?: PiWork): boolean {
    return mayShare(this.#agentDir, work);
  }

  /** Has a process load Pi for the next thread, unless one is ready for it. */
  standBy(): void {
    if (this.#needsSpare || !this.mayShare()) this.#spare ??= this.#spawn();
    else this.#sharedWorker("normal");
  }

  lease(work: PiWork, priority: Priority = "normal"): Promise<WorkerLease> {
    const isShared = this.mayShare(work);
    // Work without a folder, such as a title, says nothing about the next thread.
    if (work.cwd !== undefined) this.#needsSpare = !isShared;
    return isShared ? this.#leaseShared(priority, work.journal !== undefined) : this.leaseWhole(priority);
  }

  async leaseWhole(priority: Priority = "normal"): Promise<WorkerLease> {
    return (await this.#take(priority)).lease({ isShared: false });
  }

  async #leaseShared(priority: Priority, isThread: boolean): Promise<WorkerLease> {
    const shared = this.#sharedWorker(priority);
    this.spareWorker.send({ type: "taken" });
    shared.leases++;
    shared.hadThread ||= isThread;
    const worker = await shared.starting;
    const lease = worker.lease({ isShared: true });
    void lease.ended.then(() => {
      if (--shared.leases > 0 || !(shared.hadThread || worker.isRetired)) return;
      this.#shared.delete(shared);
      // After a crash, each lease ends its own processes, and spares the commands of finished turns.
      if (worker.alive) void worker.kill();
      this.spareWorker.send({ type: "taken" });
    });
    return lease;
  }

  #sharedWorker(priority: Priority): SharedWorker {
    for (const shared of this.#shared) {
      if (shared.process && (!shared.process.alive || shared.process.isRetired)) this.#shared.delete(shared);
      else if (shared.priority === priority && shared.leases < MAX_LEASES) return shared;
    }
    const shared: SharedWorker = { priority, starting: this.#take(priority), leases: 0, hadThread: false };
    shared.starting.then(
      (worker) => (shared.process = worker),
      () => this.#shared.delete(shared),
    );
    this.#shared.add(shared);
    return shared;
  }

  async #take(priority: Priority): Promise<WorkerProcess> {
    const waiting = this.#spare;
    this.#spare = undefined;
    this.spareWorker.send({ type: "taken" });
    const spare = await waiting;
    const worker = spare?.alive ? spare : await (priority === "normal" ? this.#spawn() : this.#spawnInTurn());
    await lowerPriority(worker.pid, priority, (message, error) => this.#log.error(message, { error }));
    return worker;
  }

  /** Thirty sub-agents loading Pi at once would leave the host no share of the processor. */
  #spawnInTurn(): Promise<WorkerProcess> {
    return new Promise((resolve) => {
      const giveWay = this.#loading.request(() => {
        const spawned = this.#spawn();
        resolve(spawned);
        void Promise.allSettled([spawned.then((worker) => worker.loaded())]).then(() => giveWay());
      });
    });
  }
}
