import { type PreferenceKey, PREFERENCES } from "../../machines/client/device/preferences.ts";
import { firstState } from "../../machines/client/link/watching.ts";
import { catalogIn } from "../../machines/client/models/catalogs.ts";
import { type Offering, offeringsOf } from "../../machines/client/models/offerings.ts";
import { ranked } from "../../machines/client/search/text-match.ts";
import type { Store } from "../../machines/client/store.ts";
import type { Detail } from "../../machines/client/transcript/rows.ts";
import { optionLabel, thinkingLabel } from "../format.ts";
import { chooseModel } from "../models/choosing.ts";
import { RouteMarks, RuntimeMark } from "../models/marks.tsx";
import { newThread } from "../threads/projects.ts";
import type { Workbench } from "../workbench.ts";
import type { PaletteRow } from "./slots.ts";

export function preference({ preferences }: Workbench, query: string, key: PreferenceKey): PaletteRow[] {
  const store: Store<string> = preferences[key];
  const rows = Object.entries<string>(PREFERENCES[key].options).map(([id, label]) => ({
    id,
    label: optionLabel(label),
    current: store.current === id,
    inSettings: true,
    run: () => store.set(id),
  }));
  return ranked(rows, query);
}

/** The levels of detail for the thread on screen. The choice lasts until another thread gets one. */
export function details(workbench: Workbench, query: string): PaletteRow[] {
  const { detailOverride, route } = workbench;
  const thread = route.current.id;
  const override = detailOverride.current?.thread === thread ? detailOverride.current.detail : undefined;
  return preference(workbench, query, "transcriptDetail").map(({ id, label, current }) => ({
    id,
    label,
    current: override ? override === id : current,
    run: () => detailOverride.set({ thread, detail: id as Detail }),
  }));
}

/** Every runtime's models. A row chooses its model for the composer, unless `pick` handles the choice. */
export async function models(
  workbench: Workbench,
  query: string,
  pick?: (offering: Offering) => void,
): Promise<PaletteRow[]> {
  const { id, runtime: own, modelKey, cwd } = workbench.composers.onScreen;
  const { runtimes } = await firstState(workbench.host);
  await Promise.all(runtimes.map((runtime) => firstState(workbench.catalogOf(runtime.id))));
  const settings = { modelPreferences: workbench.config.of(cwd).get("modelPreferences") };
  const offerings = runtimes
    .toSorted((a, b) => Number(b.id === own) - Number(a.id === own))
    .flatMap((runtime) => {
      const catalog = catalogIn(workbench.catalogOf(runtime.id));
      return catalog ? offeringsOf(runtime.id, catalog, settings, Date.now()) : [];
    });
  const rows = offerings
    .filter(({ hidden }) => !hidden)
    .map((offering) => ({
      id: offering.key,
      label: offering.model.name,
      keywords: offering.words,
      icon: <RouteMarks runtime={offering.runtime} model={offering.model} />,
      note: offering.providerName,
      current: offering.runtime === own && offering.model.key === modelKey,
      run: () => (pick ? pick(offering) : chooseModel(workbench, id, offering)),
    }));
  return ranked(rows, query);
}

export function thinkingLevels({ composers, drafts }: Workbench, query: string): PaletteRow[] {
  const { id, model, thinking } = composers.onScreen;
  const rows = (model?.thinkingLevels ?? []).map((level) => ({
    id: level,
    label: thinkingLabel(level),
    current: level === thinking,
    run: () => drafts.change(id, { thinking: level }),
  }));
  return ranked(rows, query);
}

export async function runtimes(workbench: Workbench, query: string): Promise<PaletteRow[]> {
  const rows = (await firstState(workbench.host)).runtimes.map(({ id, label }) => ({
    id,
    label,
    icon: <RuntimeMark runtime={id} />,
    run: () => newThread(workbench, id),
  }));
  return ranked(rows, query);
}
