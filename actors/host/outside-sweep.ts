import { setTimeout as sleep } from "node:timers/promises";
import type { ImportTarget } from "./agents/importer.ts";
import type { HostDependencies } from "./thread/dependencies.ts";

/** A page asks at each key of a search, and whenever it shows a composer. */
const PAUSE_MS = 5000;
/** A list or a search that must be complete waits this long. The sweep goes on after that. */
const WAIT_MS = 20_000;

/** Brings all threads up to date with their agents' own histories, when somebody looks at the list or searches. */
export class OutsideSweep {
  readonly #deps: Pick<HostDependencies, "runtimes" | "clock" | "logError">;
  readonly #target: Omit<ImportTarget, "database">;
  #latest = Promise.resolve();
  #isQueued = false;
  #askedAt = -Infinity;

  constructor(deps: Pick<HostDependencies, "runtimes" | "clock" | "logError">, target: Omit<ImportTarget, "database">) {
    this.#deps = deps;
    this.#target = target;
  }

  /** Only waits if the answer must be `complete`. It never fails. */
  async request(complete = false): Promise<void> {
    const now = this.#deps.clock.now();
    if (!complete && now - this.#askedAt < PAUSE_MS) return;
    this.#askedAt = now;
    // A sweep that is under way may have passed the file that has just changed.
    if (!this.#isQueued) this.#latest = this.#latest.then(() => this.#sweep());
    this.#isQueued = true;
    if (complete) await Promise.race([this.#latest, sleep(WAIT_MS, undefined, { ref: false })]);
  }

  async #sweep(): Promise<void> {
    this.#isQueued = false;
    try {
      await this.#deps.runtimes.followAllOutside?.(this.#target);
    } catch (error) {
      this.#deps.logError("Threads could not follow their agents' own histories", error);
    }
  }
}
