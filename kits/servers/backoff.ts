const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 10_000;
const GROWTH = 1.4;

/** Repeats a look at the system, less and less often, for as long as the look returns true. */
export class Backoff {
  readonly #look: () => Promise<boolean | undefined>;
  readonly #signal: AbortSignal;
  #pause = FIRST_PAUSE_MS;
  #next: { at: number; timer: NodeJS.Timeout } | undefined;

  constructor(look: () => Promise<boolean | undefined>, signal: AbortSignal) {
    this.#look = look;
    this.#signal = signal;
    signal.addEventListener("abort", () => clearTimeout(this.#next?.timer));
  }

  /** Something may have changed, so it looks within that time, and often again. */
  within(delayMs: number): void {
    this.#pause = Math.max(delayMs, FIRST_PAUSE_MS);
    this.#schedule(delayMs);
  }

  #schedule(delayMs: number): void {
    const at = performance.now() + delayMs;
    if (this.#signal.aborted || (this.#next && this.#next.at <= at)) return;
    clearTimeout(this.#next?.timer);
    this.#next = { at, timer: setTimeout(() => void this.#run(), delayMs) };
  }

  async #run(): Promise<void> {
    this.#next = undefined;
    if (await this.#look()) this.#schedule((this.#pause = Math.min(this.#pause * GROWTH, LONGEST_PAUSE_MS)));
  }
}
