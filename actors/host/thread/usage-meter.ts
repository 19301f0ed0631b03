import pLimit from "p-limit";
import type { Tally } from "../../../machines/host/usage.ts";
import type { Clock } from "../../../machines/protocol/clock.ts";

/** Counting waits this long, so that it never delays a thread's first paint or a reply's first words. */
const DELAY_MS = 200;

export interface UsageMeterOptions {
  readonly clock: Clock;
  readonly tally: (earlier?: Tally) => Promise<Tally>;
  readonly changed: () => void;
  readonly failed: (error: unknown) => void;
}

/** Keeps a thread's tally up to date in the background, one count at a time. */
export class UsageMeter {
  tally: Tally | undefined;
  readonly #options: UsageMeterOptions;
  readonly #counts = pLimit(1);
  #timer: unknown;
  #disposed = false;

  constructor(options: UsageMeterOptions) {
    this.#options = options;
  }

  update(): void {
    this.#timer ??= this.#options.clock.setTimeout(() => {
      this.#timer = undefined;
      void this.now();
    }, DELAY_MS);
  }

  now(): Promise<void> {
    return this.#counts(() => this.#count()).catch(this.#options.failed);
  }

  dispose(): void {
    this.#disposed = true;
    this.#options.clock.clearTimeout(this.#timer);
  }

  async #count(): Promise<void> {
    this.tally = await this.#options.tally(this.tally);
    if (!this.#disposed) this.#options.changed();
  }
}
