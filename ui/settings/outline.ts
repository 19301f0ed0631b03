// How the contributed pages are arranged: under headings in the list, or as sections of other pages.
import type { SettingsGroup, SettingsPage } from "./slots.ts";

const HEADINGS: Record<SettingsGroup, string> = {
  workbench: "Workbench",
  agents: "Agents",
  projects: "Projects",
  devices: "Devices",
  extensions: "Extensions",
  system: "System",
};

/** The page on which this one is shown: the one that it is merged into, or else itself. */
export function shownOn(pages: readonly SettingsPage[], page: SettingsPage): SettingsPage {
  return pages.find(({ id, within }) => id === page.within && within === undefined) ?? page;
}

/** The list of pages, by heading. An installed kit may name a group that this version does not have. */
export function groupsOf(pages: readonly SettingsPage[]): { heading: string; pages: SettingsPage[] }[] {
  const listed = Map.groupBy(
    pages.filter((page) => shownOn(pages, page) === page),
    ({ group }): string => (group !== undefined && Object.hasOwn(HEADINGS, group) ? group : "extensions"),
  );
  return Object.entries(HEADINGS)
    .map(([group, heading]) => ({ heading, pages: listed.get(group) ?? [] }))
    .filter((group) => group.pages.length > 0);
}
