import { once } from "node:events";
import { mkdirSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { mustPoll, POLL_INTERVAL_MS } from "../system/watchers.ts";
import { isSessionPath, sessionPaths, stampOf } from "./listing.ts";

/** A turn appends many times in a row. */
const GATHER_MS = 100;

/** The pause is this many times as long as the last pass took, so that a large history keeps no core busy. */
const PAUSE_FACTOR = 50;

/** Finds the session files that were added, changed or removed, where the system cannot report them. */
class RootPoller {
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

export interface WatchListener {
  touched(path: string): void;
  /** Anything may have changed. */
  lostTrack(): void;
  failed(error: unknown): void;
}

function identityOf(root: string): string {
  try {
    mkdirSync(root, { recursive: true });
    const { ino, birthtimeMs } = statSync(root);
    return `${ino}@${birthtimeMs}`;
  } catch {
    // For example, it is a link to a disk that is not mounted yet.
    return "absent";
  }
}

/** Watches the folders of session files, also across their being deleted and made again. */
export class RootWatcher {
  readonly #roots: string[];
  readonly #listener: WatchListener;
  readonly #touched = new Set<string | undefined>();
  #armed: { identity: string; watcher: FSWatcher; ready: Promise<void> } | undefined;
  #poller: RootPoller | undefined;

  constructor(roots: readonly string[], listener: WatchListener) {
    this.#roots = [...roots];
    this.#listener = listener;
  }

  /** Resolves once the roots, as they are now, are watched and what they held before is reported. */
  arm(): Promise<void> {
    if (this.#poller) return Promise.resolve();
    const identity = this.#roots.map(identityOf).join();
    if (this.#armed?.identity === identity) return this.#armed.ready;
    void this.#armed?.watcher.close();
    // Chokidar would hold kilobytes for each file. It tracks the folders alone, and their raw events name the files.
    const watcher = watch(this.#roots, {
      depth: 1,
      ignoreInitial: true,
      ignorePermissionErrors: true,
      backend: "native",
      ignored: isSessionPath,
    })
      .on("raw", (_event, name, details) => {
        if (name && isSessionPath(name)) this.#gather(resolve((details as { watchedPath: string }).watchedPath, name));
      })
      .on("all", (event) => event.endsWith("Dir") && this.#gather(undefined))
      .on("error", (error) => (mustPoll(error) ? this.#startPolling() : this.#listener.failed(error)));
    const report = (): void => this.#listener.lostTrack();
    this.#armed = { identity, watcher, ready: once(watcher, "ready").then(report, report) };
    return this.#armed.ready;
  }

  /** Reports what has been gathered, without waiting any longer. */
  flush(): void {
    this.#poller?.poll();
    const touched = [...this.#touched];
    this.#touched.clear();
    for (const path of touched) if (path !== undefined) this.#listener.touched(path);
    if (touched.includes(undefined)) void this.arm().then(() => this.#listener.lostTrack());
  }

  #startPolling(): void {
    if (this.#poller) return;
    void this.#armed?.watcher.close();
    this.#poller = new RootPoller(this.#roots, (path) => this.#listener.touched(path));
    this.#listener.lostTrack();
  }

  /** `undefined` means that a folder was added or removed. */
  #gather(path: string | undefined): void {
    if (this.#touched.size === 0) setTimeout(() => this.flush(), GATHER_MS);
    this.#touched.add(path);
  }
}
