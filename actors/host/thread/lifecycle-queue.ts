import type { Actor } from "xstate";
import { createActorWith } from "../../../machines/effects.ts";
import { lifecycleQueueMachine } from "../../../machines/host/lifecycle-queue.ts";

interface Job {
  run(): Promise<void>;
  resolve(): void;
  reject(error: unknown): void;
}

export class LifecycleQueue {
  readonly actor: Actor<typeof lifecycleQueueMachine>;
  readonly #jobs = new Map<string, Job>();
  #added = 0;

  constructor() {
    const take = (name: string): Job | undefined => {
      const job = this.#jobs.get(name);
      this.#jobs.delete(name);
      return job;
    };
    this.actor = createActorWith(lifecycleQueueMachine, {
      runJob: async (job) => this.#jobs.get(job)?.run(),
      resolveJob: (job) => take(job)?.resolve(),
      rejectJob: ({ job, error }) => take(job)?.reject(error),
    });
  }

  get idle(): boolean {
    return this.actor.getSnapshot().matches("idle");
  }

  /** Runs `work` once every earlier job has ended. */
  run<Result>(kind: string, work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const job = `${kind} #${++this.#added}`;
      let result: Result;
      this.#jobs.set(job, { run: async () => void (result = await work()), resolve: () => resolve(result), reject });
      this.actor.send({ type: "job.added", job });
    });
  }

  dispose(reason: Error): void {
    this.actor.stop();
    for (const job of this.#jobs.values()) job.reject(reason);
    this.#jobs.clear();
  }
}
