import type { Peer, Watch } from "../../protocol/actor.ts";
import { threadAt, type ThreadEvent, type ThreadView } from "../../protocol/thread.ts";

/** The threads visited last stay watched, so going back to one shows it in the next frame. */
const KEPT = 8;

export type ThreadWatch = Watch<ThreadView, ThreadEvent>;

export class ThreadViews {
  /** The page replaces this once its stages are loaded, to include threads in tabs. */
  isOnScreen: (id: string) => boolean;
  readonly #peer: Peer;
  /** Least recently used first. */
  readonly #watches = new Map<string, ThreadWatch>();
  readonly #loading = new WeakMap<ThreadWatch, Promise<void>>();

  constructor(peer: Peer, isOnScreen: (id: string) => boolean) {
    this.#peer = peer;
    this.isOnScreen = isOnScreen;
  }

  /** A watch that was refused is requested again. */
  of(id: string): ThreadWatch {
    if (this.#watches.get(id)?.current.status === "refused") this.#forget(id);
    const watch = this.#watches.get(id) ?? this.#peer.watch(threadAt(id));
    this.#watches.delete(id);
    this.#watches.set(id, watch);
    for (const old of this.#watches.keys()) if (this.#watches.size > KEPT && !this.isOnScreen(old)) this.#forget(old);
    return watch;
  }

  view(id: string): ThreadView | undefined {
    const current = this.#watches.get(id)?.current;
    return current?.status === "ready" ? current.state : undefined;
  }

  /** The host has said that it has no such thread, or has it in the trash. */
  isGone(id: string): boolean {
    const current = this.#watches.get(id)?.current;
    return current?.status === "refused" && current.refusal.code === "not-found";
  }

  loadOlder(id: string, long = false): Promise<void> {
    const watch = this.#watches.get(id);
    const before = this.view(id)?.older;
    if (!watch || !before) return Promise.resolve();
    const loading =
      this.#loading.get(watch) ??
      this.#peer
        .ask(threadAt(id), "history", { before, long })
        .then((page) => watch.foldLocally({ type: "older-loaded", before, page }))
        .finally(() => this.#loading.delete(watch));
    this.#loading.set(watch, loading);
    return loading;
  }

  /** Returns false if the entry is not on the active branch. */
  async loadUpTo(id: string, entry: string): Promise<boolean> {
    for (let view = this.view(id); view; view = this.view(id)) {
      if (view.items.some((item) => item.entry === entry)) return true;
      if (view.older === null) break;
      await this.loadOlder(id, true);
    }
    return false;
  }

  async loadAll(id: string, signal: AbortSignal): Promise<void> {
    while (this.view(id)?.older && !signal.aborted) await this.loadOlder(id, true);
  }

  #forget(id: string): void {
    this.#watches.get(id)?.close();
    this.#watches.delete(id);
  }
}
