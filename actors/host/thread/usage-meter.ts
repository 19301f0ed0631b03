import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { progressOf } from "../../../machines/host/todos.ts";
import type { Tally } from "../../../machines/host/usage.ts";
import type { ThreadParts } from "./dependencies.ts";

/** Counting waits this long, so that it never delays a thread's first paint or a reply's first words. */
const DELAY_MS = 200;

/** Keeps a thread's tally up to date in the background, one count at a time. */
export class UsageMeter {
  tally: Tally | undefined;
  readonly #parts: ThreadParts;
  readonly #counts = pLimit(1);
  #timer: unknown;
  #disposed = false;

  constructor(parts: ThreadParts) {
    this.#parts = parts;
  }

  update(): void {
    this.#timer ??= this.#parts.deps.clock.setTimeout(() => {
      this.#timer = undefined;
      void this.now();
    }, DELAY_MS);
  }

  now(): Promise<void> {
    return this.#counts(() => this.#count());
  }

  dispose(): void {
    this.#disposed = true;
    this.#parts.deps.clock.clearTimeout(this.#timer);
  }

  async #count(): Promise<void> {
    const { id, deps, runtime, ledger, viewer } = this.#parts;
    try {
      this.tally = await runtime.journal.tally(ledger.record().journal, this.tally);
      if (this.#disposed) return;
      const progress = progressOf(this.tally.todos);
      if (!isDeepStrictEqual(progress, ledger.record().progress)) ledger.setProgress(progress);
      viewer.refresh();
    } catch (error) {
      // The transcript says so when the journal is missing.
      if ((error as NodeJS.ErrnoException).code !== "ENOENT")
        deps.logError(`The usage of thread ${id} could not be counted`, error);
    }
  }
}
