import type { Actor } from "xstate";
import type { lifecycleQueueMachine } from "../../../machines/host/lifecycle-queue.ts";
import { until } from "./until.ts";

/** Lets a command wait for its place in a thread's lifecycle queue. */
export class LifecycleQueue {
  readonly actor: Actor<typeof lifecycleQueueMachine>;
  readonly #thread: string;
  #added = 0;

  constructor(thread: string, actor: Actor<typeof lifecycleQueueMachine>) {
    this.#thread = thread;
    this.actor = actor;
  }

  get idle(): boolean {
    return this.actor.getSnapshot().matches("idle");
  }

  /** Runs `work` once every earlier job has ended. */
  async run<Result>(kind: string, work: () => Promise<Result>): Promise<Result> {
    const job = `${kind} #${++this.#added}`;
    this.actor.send({ type: "job-added", job });
    await until(this.#thread, this.actor, ({ context }) => context.jobs[0] === job);
    try {
      return await work();
    } finally {
      if (this.actor.getSnapshot().status === "active") this.actor.send({ type: "job-removed", job });
    }
  }
}
