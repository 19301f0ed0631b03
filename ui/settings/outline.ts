// How the contributed pages are arranged: under headings in the list, or as sections of other pages.
import type { SettingsGroup, SettingsPage } from "./slots.ts";

const HEADINGS: Record<SettingsGroup, string> = {
  workbench: "Workbench",
  agents: "Agents",
  extensions: "Extensions",
  system: "System",
};

/** The entry in the list that leads to this page: the page that it is within, or else itself. */
export function listedUnder(pages: readonly SettingsPage[], page: SettingsPage): SettingsPage {
  return pages.find(({ id, within }) => id === page.within && within === undefined) ?? page;
}

/** The page on which this one's sections are shown. */
export function shownOn(pages: readonly SettingsPage[], page: SettingsPage): SettingsPage {
  return page.summary === undefined ? listedUnder(pages, page) : page;
}

/** The list of pages, by heading. An installed kit may name a group that this version does not have. */
export function groupsOf(pages: readonly SettingsPage[]): { heading: string; pages: SettingsPage[] }[] {
  const listed = Map.groupBy(
    pages.filter((page) => listedUnder(pages, page) === page),
    ({ group }): string => (group !== undefined && Object.hasOwn(HEADINGS, group) ? group : "extensions"),
  );
  return Object.entries(HEADINGS)
    .map(([group, heading]) => ({ heading, pages: listed.get(group) ?? [] }))
    .filter((group) => group.pages.length > 0);
}
