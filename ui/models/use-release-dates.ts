import { useCallback, useEffect, useMemo, useState } from "react";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { releaseDatesProtocol } from "../../machines/protocol/release-dates.ts";
import { useLock } from "../access.ts";
import { useLoaded, useSlot } from "../hooks.ts";
import { toast } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import { releaseDates } from "./slots.ts";
import type { RuntimeEntry } from "./use-offerings.ts";

/** Adds the release dates that a kit knows. The kit may fetch them only once they are `wanted`. */
export function useReleaseDates(runtimes: readonly RuntimeEntry[], wanted: boolean): readonly RuntimeEntry[] {
  const { peer } = useWorkbench();
  const path = useSlot(releaseDates).at(-1);
  const source = useMemo(() => (path === undefined ? undefined : { path, protocol: releaseDatesProtocol }), [path]);
  const mayUpdate = !useLock() && wanted;
  const [updates, setUpdates] = useState(0);
  useEffect(() => {
    if (!source || !mayUpdate) return;
    peer.ask(source, "update", {}).then(
      () => setUpdates((before) => before + 1),
      (error: unknown) => toast(messageOf(error), { level: "warning" }),
    );
  }, [peer, source, mayUpdate]);

  const load = useCallback(() => {
    const models = runtimes.flatMap(({ catalog }) => catalog?.models.map(({ key }) => key) ?? []);
    return source && peer.ask(source, "known", { models });
  }, [peer, source, runtimes]);
  const dates = useLoaded(load, updates).value;
  return useMemo(
    () =>
      Object.keys(dates ?? {}).length === 0
        ? runtimes
        : runtimes.map(({ catalog, ...runtime }) => ({
            ...runtime,
            catalog: catalog && {
              ...catalog,
              models: catalog.models.map((model) => ({ ...model, releasedAt: model.releasedAt ?? dates?.[model.key] })),
            },
          })),
    [runtimes, dates],
  );
}
