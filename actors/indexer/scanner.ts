import { setImmediate as nextTurn } from "node:timers/promises";
import type { ScanProgress } from "../../machines/protocol/threads.ts";
import type { Database } from "../host/store/database.ts";
import { Listing, type SessionFile, sessionPaths, stampOf } from "./listing.ts";
import type { SearchIndex } from "./search-index.ts";
import { type Source, sourceOf, sources } from "./sources.ts";

type Phase = "listing" | "reading";

/** The first batch is small, so the newest threads show at once. */
const FIRST_BATCH_FILES = 40;
const BATCH_FILES = 250;
const BATCH_BYTES = 2 * 1024 * 1024;
/** With fewer files than this, the work is over before progress would be worth showing. */
const PROGRESS_FROM = 50;

export interface ScannerOptions {
  readonly roots: readonly string[];
  readonly store: Database;
  readonly search: SearchIndex;
  readonly listed: (ids: string[], vanished: boolean) => void;
  readonly progressed: (scan: ScanProgress) => void;
  readonly failed: (error: unknown) => void;
}

function takeBatch<File extends { size: number }>(files: Iterable<File>, limit: number, bytes: number): File[] {
  const batch: File[] = [];
  let taken = 0;
  for (const file of files) if (batch.push(file) >= limit || (taken += file.size) >= bytes) break;
  return batch;
}

/** Works through what has changed, a batch at a time: all listing first, then reading for the search index. */
export class Scanner {
  readonly #options: ScannerOptions;
  readonly #listing: Listing;
  /** Newest first. */
  #toList = new Map<string, SessionFile>();
  /** Oldest first. */
  #toRead = new Map<string, Source>();
  #done = { listing: 0, reading: 0 };
  readonly #waiting = { listing: [] as PromiseWithResolvers<void>[], reading: [] as PromiseWithResolvers<void>[] };
  /** Until someone asks for all, only the newest threads are listed. */
  readonly #wanted = Promise.withResolvers<void>();
  #needsComparing = false;
  #shown: ScanProgress | undefined;
  #working = false;

  constructor(options: ScannerOptions) {
    this.#options = options;
    this.#listing = new Listing(options.store);
  }

  /** Looks at every file. Only those whose size or time has changed are read. */
  scan(): void {
    const found = sessionPaths(this.#options.roots);
    const paths = new Set(found.paths);
    this.#listing.takeSkipped();
    const changed = paths
      .values()
      .map(stampOf)
      .filter((file) => file !== undefined)
      .filter((file) => !this.#listing.isCurrent(file))
      .toArray();
    this.#toList = new Map(changed.toSorted((a, b) => b.modifiedAt - a.modifiedAt).map((file) => [file.path, file]));
    const missing = this.#listing
      .expectedPaths()
      .filter((path) => !paths.has(path))
      .toArray();
    this.#forget(missing);
    for (const [folder, problem] of found.unreadable) this.#listing.noteProblem(folder, problem);
    this.#needsComparing = true;
    void this.#work();
  }

  touch(path: string): void {
    const file = stampOf(path);
    if (!file) this.#forget([path]);
    else if (!this.#listing.isCurrent(file)) this.#toList.set(path, file);
    void this.#work();
  }

  touchStored(thread: string): void {
    const source = sourceOf(this.#options.store, thread);
    this.#toRead.delete(thread);
    if (source) this.#toRead.set(thread, source);
    else this.#options.search.remove(thread);
    void this.#work();
  }

  catchUp(phase: Phase): Promise<void> {
    const waiting = Promise.withResolvers<void>();
    this.#waiting[phase].push(waiting);
    this.#wanted.resolve();
    void this.#work();
    return waiting.promise;
  }

  #forget(paths: readonly string[]): void {
    if (paths.length === 0) return;
    const ids = this.#listing.remove(paths);
    for (const path of paths) this.#toList.delete(path);
    for (const id of ids) {
      this.#toRead.delete(id);
      this.#options.search.remove(id);
    }
    this.#options.listed(ids, true);
    for (const file of this.#listing.takeSkipped().map(stampOf)) if (file) this.#toList.set(file.path, file);
  }

  async #work(): Promise<void> {
    if (this.#working) return;
    this.#working = true;
    try {
      while (this.#step()) await Promise.all([nextTurn(), this.#wanted.promise]);
    } catch (error) {
      // The remaining work is tried again at the next change or query.
      for (const waiting of Object.values(this.#waiting).flatMap((all) => all.splice(0))) waiting.reject(error);
      this.#options.failed(error);
    }
    this.#done = { listing: 0, reading: 0 };
    this.#show(null);
    this.#working = false;
  }

  /** Does one batch. Returns whether there was one. */
  #step(): boolean {
    if (this.#toList.size > 0) return this.#list();
    for (const waiting of this.#waiting.listing.splice(0)) waiting.resolve();
    if (this.#needsComparing) return this.#compare();
    if (this.#toRead.size > 0) return this.#read();
    for (const waiting of this.#waiting.reading.splice(0)) waiting.resolve();
    return false;
  }

  #list(): true {
    const { store, listed } = this.#options;
    const batch = takeBatch(
      this.#toList.values(),
      this.#done.listing === 0 ? FIRST_BATCH_FILES : BATCH_FILES,
      16 * BATCH_BYTES,
    );
    const ids = this.#listing.add(batch);
    for (const { path } of batch) this.#toList.delete(path);
    listed(ids, false);
    for (const id of this.#needsComparing ? [] : ids) {
      const source = sourceOf(store, id);
      if (source) this.#toRead.set(id, source);
    }
    return this.#count("listing", batch.length, this.#toList.size);
  }

  /** After a scan, finds where the search index differs from the list. */
  #compare(): true {
    const { store, search } = this.#options;
    const unlisted = new Set(search.threads());
    this.#toRead = new Map();
    for (const source of sources(store)) {
      unlisted.delete(source.thread);
      if (!search.isCurrent(source)) this.#toRead.set(source.thread, source);
    }
    for (const thread of unlisted) search.remove(thread);
    this.#needsComparing = false;
    return true;
  }

  #read(): true {
    const batch = takeBatch(this.#toRead.values(), BATCH_FILES, BATCH_BYTES);
    this.#options.search.add(batch);
    for (const { thread } of batch) this.#toRead.delete(thread);
    return this.#count("reading", batch.length, this.#toRead.size);
  }

  #count(phase: Phase, finished: number, left: number): true {
    const done = (this.#done[phase] += finished);
    if (done + left >= PROGRESS_FROM) this.#show({ phase, done, total: done + left });
    return true;
  }

  #show(scan: ScanProgress): void {
    if (scan !== this.#shown) this.#options.progressed(scan);
    this.#shown = scan;
  }
}
