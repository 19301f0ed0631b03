import type { HostCore } from "../host/core.ts";
import { IndexClient } from "../host/index-client.ts";
import type { HostDependencies } from "../host/thread/dependencies.ts";
import type { PiLocations } from "../pi/locations.ts";
import type { Log } from "../system/log.ts";
import type { StatePaths } from "../system/state-folder.ts";
import { recordWatchLimit } from "../system/watchers.ts";

const SCAN_DELAY_MS = 1500;

interface IndexOptions {
  readonly world: HostDependencies;
  readonly core: () => HostCore;
  readonly paths: StatePaths;
  readonly locations: PiLocations;
  readonly script: string;
  readonly log: Log;
  readonly storeDamaged: (description: string) => void;
}

export function startIndex({ world, core, paths, locations, script, log, storeDamaged }: IndexOptions): IndexClient {
  const { clock, inspect, logError } = world;
  return new IndexClient({
    clock,
    inspect: (actor) => inspect("indexer", actor),
    script,
    setup: {
      store: paths.store,
      searchIndex: paths.searchIndex,
      roots: [locations.sessionsDir, locations.customSessionDir ?? []].flat(),
    },
    handlers: {
      listed: ({ ids, vanished }) => core().listed(ids, vanished),
      progressed: ({ scan }) => core().list.progressed(scan),
      "watch-refused": ({ cause }) => recordWatchLimit(cause),
      "store-damaged": ({ message }) => storeDamaged(message),
      failed: ({ message }) => log.error(`Indexing failed: ${message}`),
    },
    reportFailed: (error) => logError("A report from the indexer failed", error),
    childFailed: (_, error) => logError("The indexer failed", error),
    escalate: () => core().list.progressed(null),
  });
}

export function scanAtStart(index: IndexClient, core: HostCore, logError: HostDependencies["logError"]): void {
  // The first page gets the processor before the scan does, but it needs some threads to show.
  if (core.list.page(1).rows.length === 0) index.listNewest();
  setTimeout(() => index.scan((error) => logError("The first scan failed", error)), SCAN_DELAY_MS);
}
