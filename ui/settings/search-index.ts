import { useCallback } from "react";
import type { Findable } from "../../machines/client/search/text-match.ts";
import { formatChord } from "../format.ts";
import { useLoaded, useSlot, useWatched } from "../hooks.ts";
import { useBindings } from "../keys/live-bindings.ts";
import { useRuntimes } from "../models/use-offerings.ts";
import { commands } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { listedUnder, shownOn } from "./outline.ts";
import { settingsPages } from "./slots.ts";

export interface SettingsEntry extends Findable {
  readonly page: string;
  readonly row?: string;
  /** Where it is, in words. */
  readonly place: string;
  readonly isChord?: boolean;
}

/** What the search in Settings and the palette find: pages, their rows, each kit and each live keybinding. */
export function useSettingsIndex(): SettingsEntry[] {
  const pages = useSlot(settingsPages);
  const kits = useWatched(useWorkbench().kits, (list) => list.kits) ?? [];
  const chords = Map.groupBy(useBindings(), ({ command }) => command);
  const rows = useLoaded(
    useCallback(async () => {
      const adopted = pages.flatMap(({ adopts = [] }) => adopts);
      const listed = pages.map(async (page) =>
        ((await page.rows?.()) ?? [])
          .filter(({ id }) => page.id !== "general" || !adopted.includes(id))
          .map(({ id, label, keywords = "" }) => ({
            page: page.id,
            row: id,
            label,
            place: shownOn(pages, page).title,
            keywords: `${keywords} ${id}`,
          })),
      );
      return (await Promise.allSettled(listed)).flatMap((result) =>
        result.status === "fulfilled" ? result.value : [],
      );
    }, [pages]),
  );
  const runtimes = useRuntimes();
  return [
    ...pages.map((page) => {
      const parent = listedUnder(pages, page);
      return {
        page: page.id,
        label: page.title,
        keywords: page.keywords,
        place: parent === page ? "Settings" : parent.title,
      };
    }),
    ...(rows.value ?? []),
    ...runtimes.slice(1).map(({ id, label }) => ({ page: `providers/${id}`, label, keywords: id, place: "Providers" })),
    ...runtimes.flatMap(({ catalog }) =>
      (catalog?.providers ?? []).map(({ id, name }) => ({
        page: "providers",
        row: id,
        label: name,
        keywords: id,
        place: "Providers",
      })),
    ),
    ...kits.map(({ manifest: { id, name, description } }) => ({
      page: `extensions/${id}`,
      label: name,
      keywords: description,
      place: "Extensions",
    })),
    ...useSlot(commands).flatMap(({ id, title }) => {
      const keywords = chords
        .get(id)
        ?.flatMap(({ chord }) => [chord, formatChord(chord)])
        .join(" ");
      return keywords
        ? [{ page: "keybindings", row: id, label: title, keywords, place: "Keybindings", isChord: true }]
        : [];
    }),
  ];
}
