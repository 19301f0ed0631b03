import type { MessagePort } from "node:worker_threads";
import { indexer, indexOwner } from "../../machines/protocol/indexer.ts";
import type { SearchHit } from "../../machines/protocol/threads.ts";
import { pair } from "../../transports/pair.ts";
import { portChannel } from "../../transports/port.ts";
import { only } from "../../transports/served.ts";
import { STORE_TASK_DEADLINE_MS } from "../host/store/compact.ts";
import { Database, isDamage, removeDatabase } from "../host/store/database.ts";
import { whenPolling } from "../system/watchers.ts";
import { projectOf } from "../system/worktree-folders.ts";
import { Scanner } from "./scanner.ts";
import { SearchIndex } from "./search-index.ts";
import { RootWatcher } from "./watch-roots.ts";

export interface IndexerSetup {
  readonly store: string;
  readonly searchIndex: string;
  /** The folders that hold session files. */
  readonly roots: readonly string[];
}

/** The indexer's worker thread: lists session files into the store, watches them, and answers searches. */
export function serveIndexer(setup: IndexerSetup, port: MessagePort): void {
  const store = new Database(setup.store);
  // What this connection writes can be read from the files again.
  store.exec("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON");
  store.setBusyTimeout(STORE_TASK_DEADLINE_MS);
  let storeDamage: unknown;
  store.onDamage = (error) => {
    storeDamage = error;
    host.send(indexOwner, "store-damaged", { message: String(error) });
  };
  const search = new SearchIndex(setup.searchIndex);

  const failed = (error: unknown): void => {
    if (!isDamage(error) || error === storeDamage) return host.send(indexOwner, "failed", { message: String(error) });
    // The supervisor starts this thread again, on a fresh file.
    removeDatabase(setup.searchIndex);
    setImmediate(() => {
      throw error;
    });
  };
  const scanner = new Scanner({
    roots: setup.roots,
    store,
    search,
    failed,
    listed: (ids, vanished) => host.send(indexOwner, "listed", { ids, vanished }),
    progressed: (scan) => host.send(indexOwner, "progressed", { scan }),
  });
  const guarded = (work: () => void): void => {
    try {
      work();
    } catch (error) {
      failed(error);
    }
  };

  const hits = (text: string, limit: number): SearchHit[] =>
    search
      .search(text)
      .flatMap(({ thread, entry, snippet }) => {
        const row = store.get<{ title: string; cwd: string }>(
          "SELECT title, cwd FROM threads WHERE id = ? AND trashed_at IS NULL",
          thread,
        );
        return row ? [{ threadId: thread, ...row, project: projectOf(row.cwd), snippet, entry }] : [];
      })
      .take(limit)
      .toArray();

  const host = pair(portChannel(port), {
    failed,
    closed: () => process.exit(),
    directory: only(indexer, {
      async "catch-up"({ phase, rescan }) {
        await watcher.arm();
        watcher.flush();
        if (rescan) scanner.scan();
        return scanner.catchUp(phase);
      },
      stored: ({ thread }) => guarded(() => scanner.touchStored(thread)),
      erase({ threads }) {
        try {
          for (const thread of threads) scanner.touchStored(thread);
          search.scrub();
        } catch (error) {
          failed(error);
          throw error;
        }
      },
      search({ text, limit }) {
        try {
          return hits(text, limit);
        } catch (error) {
          failed(error);
          throw error;
        }
      },
    }),
  });

  const watcher = new RootWatcher(setup.roots, {
    touched: (path) => guarded(() => scanner.touch(path)),
    lostTrack: () => guarded(() => scanner.scan()),
    failed,
  });
  void watcher.arm();
  void whenPolling.then((cause) => host.send(indexOwner, "watch-refused", { cause }));
}
