import { useCallback, useMemo, useRef, useState, useSyncExternalStore } from "react";
import { catalogIn } from "../../machines/client/models/catalogs.ts";
import { type Offering, offeringsOf } from "../../machines/client/models/offerings.ts";
import type { RuntimeInfo } from "../../machines/protocol/host.ts";
import type { Catalog } from "../../machines/protocol/models.ts";
import { counted } from "../../machines/words.ts";
import { useConfig, useWatched } from "../hooks.ts";
import { useWorkbench } from "../workbench.ts";

/** A runtime with its catalog of models. */
export interface RuntimeEntry extends RuntimeInfo {
  /** Absent until the runtime has answered for the first time. */
  readonly catalog?: Catalog;
}

const NO_RUNTIMES: readonly RuntimeInfo[] = [];

/** Every runtime of the host, in its order, with its catalog. */
export function useRuntimes(): readonly RuntimeEntry[] {
  const { host, catalogOf } = useWorkbench();
  const runtimes = useWatched(host, (info) => info.runtimes) ?? NO_RUNTIMES;
  const last = useRef<readonly RuntimeEntry[]>([]);
  const subscribe = useCallback(
    (listener: () => void) => {
      // A catalog may have been refused earlier, while its kit was off.
      for (const { id } of runtimes) catalogOf(id).retry();
      const stops = runtimes.map(({ id }) => catalogOf(id).subscribe(listener));
      return () => stops.forEach((stop) => stop());
    },
    [runtimes, catalogOf],
  );
  return useSyncExternalStore(subscribe, () => {
    const now = runtimes.map((runtime) => ({ ...runtime, catalog: catalogIn(catalogOf(runtime.id)) }));
    const isSame =
      now.length === last.current.length &&
      now.every(({ id, label, catalog }, at) => {
        const before = last.current[at];
        return id === before?.id && label === before.label && catalog === before.catalog;
      });
    return isSame ? last.current : (last.current = now);
  });
}

export function useOfferings(runtimes: readonly RuntimeEntry[], project: string | undefined): readonly Offering[] {
  const modelPreferences = useConfig("modelPreferences", project);
  const modelPrices = useConfig("modelPrices", project);
  const [now] = useState(Date.now);
  return useMemo(
    () =>
      runtimes.flatMap(({ id, catalog }) =>
        catalog ? offeringsOf(id, catalog, { modelPreferences, modelPrices }, now) : [],
      ),
    [runtimes, modelPreferences, modelPrices, now],
  );
}

const UNREADY = { missing: "not installed", "signed-out": "sign-in needed", outdated: "update needed" };

/** Says whether a runtime is ready, and describes its state in a few words. */
export function stateOfRuntime({ catalog }: Pick<RuntimeEntry, "catalog">): { ready: boolean; text: string } {
  const count = catalog?.models.length;
  if (count) return { ready: true, text: counted(count, "model") };
  const state = catalog?.program?.state;
  if (state && state !== "ready" && state !== "failed") return { ready: false, text: UNREADY[state] };
  return { ready: false, text: !catalog ? "loading" : catalog.problem ? "unavailable" : "sign-in needed" };
}

/** The label of the button that opens the runtime's card. */
export function remedyFor({ program }: Catalog): string {
  const state = program?.state ?? "signed-out";
  return state === "missing" ? "Install…" : state === "signed-out" ? "Sign in…" : "Set up…";
}
