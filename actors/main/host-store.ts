import type { HostCore } from "../host/core.ts";
import type { Database } from "../host/store/database.ts";
import { StoreKeeper } from "../host/store/keeper.ts";
import { openStore, repairIfDamaged } from "../host/store/open.ts";
import type { PiLocations } from "../pi/locations.ts";
import { realClock as clock } from "../system/clock.ts";
import type { StatePaths } from "../system/state-folder.ts";

/** The delay lets the answer to the command that found the damage be sent first. */
const RESTART_DELAY_MS = 500;

interface StoreOptions {
  readonly paths: StatePaths;
  readonly locations: PiLocations;
  readonly script: string;
  readonly tag: string;
  readonly logError: (message: string, error: unknown) => void;
  readonly core: () => HostCore;
  readonly restart: () => void;
}

export function startStore(options: StoreOptions): { database: Database; keeper: StoreKeeper } {
  const { paths, locations, script, tag, logError, core } = options;
  repairIfDamaged(paths.store, { pi: locations, trash: paths.trash }, clock.now());
  const database = openStore(paths.store);
  const isTurnRunning = (): boolean => core().loaded.working;
  let isUrgent = false;
  let timer: NodeJS.Timeout | undefined;
  const restart = (now: boolean): void => {
    isUrgent ||= now;
    timer ??= setInterval(() => (isUrgent || !isTurnRunning()) && options.restart(), RESTART_DELAY_MS);
  };
  return {
    database,
    keeper: new StoreKeeper({ path: paths.store, database, script, tag, clock, logError, isTurnRunning, restart }),
  };
}
