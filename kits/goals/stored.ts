import { Refusal } from "tau/kit";
import { OPEN_WORK, services } from "tau/kit/host";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";
import { goal, isOver, STATUS } from "./protocol.ts";
import { snapshot } from "./snapshots.ts";
import { statusOf } from "./status.ts";

const SAVE_RETRY_MS = 5000;

/** A goal as clients see it, with what only the host needs. */
export const storedGoal = z.object({
  shown: goal,
  cwd: z.string(),
  addedFolders: z.array(z.string()),
  /** The prompt that set the goal, if one did. */
  prompt: z.optional(z.string()),
  /** The device that set it without a prompt. The host itself stops the work of a revoked device's prompts. */
  device: z.optional(z.string()),
  resumes: z.int(),
  minutes: z.int(),
  costAtStart: z.number(),
  /** The files when the goal began, and when its last check ended. */
  baseline: snapshot,
  seen: snapshot,
});
export type StoredGoal = z.infer<typeof storedGoal>;

const keyOf = (thread: string): string => `goal/${thread}`;

/** Keeps each thread's latest goal and its status. `OPEN_WORK` lists the threads that the next host must look at. */
export class GoalStore {
  readonly #host: KitHost;
  readonly #open: Set<string>;
  /** The goals whose latest change has not been written yet. */
  readonly #unsaved = new Map<string, StoredGoal>();
  /** Writes run one at a time, so that an older one never lands last. */
  #writing: Promise<unknown> = Promise.resolve();
  #retry: unknown;

  constructor(host: KitHost, open: Iterable<string>) {
    this.#host = host;
    this.#open = new Set(open);
    host.signal.addEventListener("abort", () => host.clock.clearTimeout(this.#retry));
  }

  async read(thread: string): Promise<StoredGoal | undefined> {
    return this.#unsaved.get(thread) ?? this.#host.store.read(keyOf(thread), storedGoal);
  }

  /** Stores the goal soon. After a failure, it tries again until that works. */
  changed(stored: StoredGoal): void {
    const { clock, logged, signal } = this.#host;
    const { thread } = stored.shown;
    this.#unsaved.set(thread, stored);
    this.saved(thread).catch((error: unknown) => {
      if (signal.aborted || this.#retry !== undefined) return;
      logged("A goal could not be stored")(error);
      this.#retry = clock.setTimeout(() => {
        this.#retry = undefined;
        for (const unsaved of this.#unsaved.values()) this.changed(unsaved);
      }, SAVE_RETRY_MS);
    });
  }

  /** Resolves once the latest change to that thread's goal is stored. */
  saved(thread: string): Promise<void> {
    return this.#inTurn(async () => {
      const stored = this.#unsaved.get(thread);
      if (!stored) return;
      this.#unsaved.delete(thread);
      await this.#write(structuredClone(stored)).catch((error: unknown) => {
        if (!this.#unsaved.has(thread)) this.#unsaved.set(thread, stored);
        throw error;
      });
    });
  }

  remove(thread: string): Promise<void> {
    this.#unsaved.delete(thread);
    return this.#inTurn(async () => {
      await this.#host.store.write(keyOf(thread), undefined);
      await this.#setOpen(thread, false);
    });
  }

  /** The thread stays listed until the goal's last status is stored, so a crash cannot leave that `running`. */
  async #write(stored: StoredGoal): Promise<void> {
    const { store, peer } = this.#host;
    const { thread } = stored.shown;
    await this.#setOpen(thread, true);
    await store.write(keyOf(thread), stored);
    const status = statusOf(stored.shown);
    await peer.ask(services, "set-status", { thread, name: STATUS, status }).catch(Refusal.ignore("not-found"));
    if (isOver(stored.shown)) await this.#setOpen(thread, false);
  }

  async #setOpen(thread: string, isOpen: boolean): Promise<void> {
    if (this.#open.has(thread) === isOpen) return;
    const threads = isOpen ? [...this.#open, thread] : [...this.#open].filter((other) => other !== thread);
    await this.#host.store.write(OPEN_WORK, threads.length > 0 ? threads : undefined);
    if (isOpen) this.#open.add(thread);
    else this.#open.delete(thread);
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#writing.then(work);
    this.#writing = Promise.allSettled([done]);
    return done;
  }
}
