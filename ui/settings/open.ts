import { PREFERENCES } from "../../machines/client/device/preferences.ts";
import type { Workbench } from "../workbench.ts";

/** Opens a page by its id, and scrolls to one of its rows. */
export function openSettings({ settingsRoute }: Workbench, page?: string, row?: string): void {
  // A device's preferences exist only at the host's level.
  const project = row !== undefined && Object.hasOwn(PREFERENCES, row) ? undefined : settingsRoute.current?.project;
  settingsRoute.set({ page, row, project });
}

export function closeSettings({ settingsRoute }: Workbench): void {
  if (!settingsRoute.current) return;
  // A field saves when it loses the focus.
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
  settingsRoute.set(undefined);
}

/** Where a runtime is set up. Pi's providers are the page itself. */
export function openRuntimeCard(workbench: Workbench, runtime: string): void {
  openSettings(workbench, runtime === "pi" ? "providers" : `providers/${runtime}`);
}
