import { addressOn, queryOf } from "../../machines/client/link/host-location.ts";
import type { StageSnapshot } from "../../machines/client/stage/machine.ts";
import { type Readable, Store } from "../../machines/client/store.ts";
import type { SettingsRoute, Workbench } from "../workbench.ts";
import { mainPages } from "./main-pages.ts";

interface Level {
  readonly search: string;
  readonly leave?: () => void;
}

/** Closes the menu that is open as a sheet. */
export const openMenu = new Store<(() => void) | undefined>(undefined);

export function coversChat(stage: StageSnapshot): boolean {
  return stage.matches({ layout: "inFront" }) || stage.matches({ layout: "maximized" });
}

/** Whether that page of Settings is on screen as one of the bottom navigation's. */
export function isMainPage({ sidebarOpen }: Workbench, { page }: SettingsRoute): boolean {
  return sidebarOpen.current && mainPages.current.some(({ id }) => id === page);
}

/** The levels from the list to what a phone shows. A sheet is a level of its own, at its screen's address. */
function levelsOf(workbench: Workbench): Level[] {
  const { sidebarOpen, route, drafts, settingsRoute, overlay, finding } = workbench;
  const levels: Level[] = [{ search: addressOn(workbench.whereabouts.machine) }];
  const add = (leave: () => void, names: Record<string, string> = {}): void => {
    const query = new URLSearchParams(levels.at(-1)?.search);
    for (const [name, value] of Object.entries(names)) query.set(name, value);
    levels.push({ search: query.size > 0 ? `?${query.toString()}` : "", leave });
  };
  const settings = settingsRoute.current;
  if (!sidebarOpen.current) {
    add(() => workbench.navigation.showList(), queryOf(route.current, drafts));
    if (finding.current) add(() => finding.set(false));
    if (coversChat(workbench.stage.snapshot)) add(() => workbench.stage.send({ type: "show-chat" }));
  }
  if (settings?.page !== undefined && isMainPage(workbench, settings))
    add(() => workbench.navigation.closeSettings(), { page: settings.page });
  else if (settings) {
    const { page, project } = settings;
    add(() => workbench.navigation.closeSettings(), { settings: "" });
    const leavePage = (): void => {
      // A field saves when it loses the focus.
      if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
      workbench.navigation.openSettings();
    };
    if (page !== undefined) add(leavePage, { settings: page, ...(project !== undefined && { level: project }) });
  }
  if (overlay.current) add(() => overlay.set(undefined));
  if (openMenu.current) add(openMenu.current);
  return levels;
}

/** Calls `listener` when the stage on screen changes, or another takes its place. */
export function followStage({ route, stages }: Workbench, listener: () => void): () => void {
  let following = stages.of(route.current.id).actor.subscribe(listener);
  const stop = route.subscribe(() => {
    following.unsubscribe();
    following = stages.of(route.current.id).actor.subscribe(listener);
    listener();
  });
  return () => {
    stop();
    following.unsubscribe();
  };
}

export function phonePath(workbench: Workbench, follow: () => void): Readable<Level[]> & { follow(): void } {
  const { sidebarOpen, drafts, settingsRoute, overlay, finding } = workbench;
  return {
    follow,
    get current() {
      return levelsOf(workbench);
    },
    subscribe(listener) {
      const sources = [sidebarOpen, drafts, settingsRoute, overlay, finding, openMenu, mainPages];
      const stops = [followStage(workbench, listener), ...sources.map((source) => source.subscribe(listener))];
      return () => stops.forEach((stop) => stop());
    },
  };
}
