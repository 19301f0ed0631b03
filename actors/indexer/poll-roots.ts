import { POLL_INTERVAL_MS } from "../system/watchers.ts";
import { sessionPaths, stampOf } from "./listing.ts";

/** The pause is this many times as long as the last pass took, so that a large history keeps no core busy. */
const PAUSE_FACTOR = 50;

/** Finds the session files that were added, changed or removed, where the system cannot report them. */
export class RootPoller {
  readonly #roots: readonly string[];
  readonly #touched: (path: string) => void;
  #stamps: Map<string, string> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(roots: readonly string[], touched: (path: string) => void) {
    this.#roots = roots;
    this.#touched = touched;
    this.poll();
  }

  poll(): void {
    const started = performance.now();
    const now = new Map<string, string>();
    for (const path of sessionPaths(this.#roots).paths) {
      const stamp = stampOf(path);
      if (stamp) now.set(path, `${stamp.size}@${stamp.modifiedAt}`);
    }
    const before = this.#stamps ?? now;
    this.#stamps = now;
    clearTimeout(this.#timer);
    const pause = Math.max(POLL_INTERVAL_MS, PAUSE_FACTOR * (performance.now() - started));
    this.#timer = setTimeout(() => this.poll(), pause).unref();
    for (const [path, stamp] of now) if (before.get(path) !== stamp) this.#touched(path);
    for (const path of before.keys()) if (!now.has(path)) this.#touched(path);
  }
}
