import type { Clock } from "../../machines/protocol/clock.ts";

interface Timer {
  readonly at: number;
  readonly run: () => void;
}

/** Time that passes only when a test says so. */
export class ManualClock implements Clock {
  readonly timers = new Set<Timer>();
  #now = Date.UTC(2030, 0, 1);

  now(): number {
    return this.#now;
  }

  setTimeout(run: () => void, ms: number): Timer {
    const timer = { at: this.#now + ms, run };
    this.timers.add(timer);
    return timer;
  }

  clearTimeout(timer: unknown): void {
    this.timers.delete(timer as Timer);
  }

  /** Moves on to the next timer within that time and runs it. Returns whether there was one. */
  fireNext(withinMs = Infinity): boolean {
    let next: Timer | undefined;
    for (const timer of this.timers)
      if (timer.at <= this.#now + withinMs && (!next || timer.at < next.at)) next = timer;
    if (!next) return false;
    this.timers.delete(next);
    this.#now = Math.max(this.#now, next.at);
    next.run();
    return true;
  }

  advance(ms: number): void {
    const end = this.#now + ms;
    while (this.fireNext(end - this.#now));
    this.#now = end;
  }

  /** The machine sleeps: the wall clock moves on and the timers do not. */
  sleep(ms: number): void {
    this.#now += ms;
    for (const timer of this.timers) Object.assign(timer, { at: timer.at + ms });
  }
}

/** Resolves once every promise that can settle has. */
export function flush(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
