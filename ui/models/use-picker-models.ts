import { useCallback, useEffect, useMemo, useState } from "react";
import type { Offering } from "../../machines/client/models/offerings.ts";
import { modelsOf } from "../../machines/protocol/models.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { releaseDatesProtocol } from "../../machines/protocol/release-dates.ts";
import { resolveSetting } from "../../machines/protocol/settings.ts";
import { useLock } from "../access.ts";
import { useConfig, useLoaded, useSlot, useStore } from "../hooks.ts";
import { toast } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import { toggleHidden } from "./choosing.ts";
import { releaseDates } from "./slots.ts";
import { type RuntimeEntry, useOfferings, useRuntimes } from "./use-offerings.ts";

/** Adds the release dates that a kit knows. The kit may fetch them only once they are `wanted`. */
function useReleaseDates(runtimes: readonly RuntimeEntry[], wanted: boolean): readonly RuntimeEntry[] {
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

interface PickerModels {
  readonly runtimes: readonly RuntimeEntry[];
  readonly offerings: readonly Offering[];
  readonly byKey: ReadonlyMap<string, Offering>;
  readonly favourites: readonly string[];
  readonly recent: readonly Offering[];
  readonly hide: (offering: Offering) => void;
  readonly refresh: () => Promise<void>;
}

/** The picker's models, from every runtime or from `only` one. */
export function usePickerModels(
  project: string | undefined,
  only: string | undefined,
  wantsDates: boolean,
): PickerModels {
  const workbench = useWorkbench();
  const { peer, config } = workbench;
  const every = useRuntimes();
  const runtimes = useMemo(() => every.filter(({ id }) => only === undefined || id === only), [every, only]);
  useEffect(() => runtimes.forEach((runtime) => peer.send(modelsOf(runtime.id), "refresh", {})), [peer, runtimes]);
  const offerings = useOfferings(useReleaseDates(runtimes, wantsDates), project);
  const favourites = useConfig("favouriteModels") ?? [];
  const byKey = useMemo(() => new Map(offerings.map((offering) => [offering.key, offering])), [offerings]);
  const recent = useStore(workbench.recentModels)
    .flatMap((key) => byKey.get(key) ?? [])
    .filter(({ hidden }) => !hidden);
  const hide = (offering: Offering): void => {
    // The change is written at the level that is in force, or it would have no effect here.
    const given = config.of(project).current;
    const isProjects =
      given && resolveSetting(given, { key: "modelPreferences", entry: offering.runtime }).origin === "project";
    toggleHidden(workbench, isProjects ? project : undefined, offering);
  };
  const refresh = async (): Promise<void> => {
    await Promise.all(runtimes.map((runtime) => peer.ask(modelsOf(runtime.id), "refresh", { force: true })));
    toast("The models are up to date.");
  };
  return { runtimes, offerings, byKey, favourites, recent, hide, refresh };
}
