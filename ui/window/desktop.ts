import { appWindow, type WindowState } from "../../machines/protocol/window.ts";
import { useWatched } from "../hooks.ts";
import { toast } from "../primitives/toasts.tsx";
import { type Desktop, useWorkbench, type Workbench } from "../workbench.ts";

export function desktopOf({ platform }: Workbench): Desktop {
  if (!platform.desktop) throw new Error("That needs Tau's own window.");
  return platform.desktop;
}

export function useWindowState(): WindowState | undefined {
  return useWatched(desktopOf(useWorkbench()).state, (state) => state);
}

/** Opens a draft in a folder of this computer. */
export function showProject({ whereabouts, navigation }: Workbench, project: string): void {
  if (whereabouts.machine !== undefined) return whereabouts.go(undefined, { project });
  navigation.closeSettings();
  navigation.openDraft(project);
}

export function quit(workbench: Workbench, intent: "quit" | "relaunch" | "update"): void {
  desktopOf(workbench).peer.send(appWindow, "quit", { intent });
}

export const NO_FEED = "This copy of Tau has no update feed.";

export function offerUpdate(workbench: Workbench, version = ""): void {
  const action = { label: "Restart", run: () => quit(workbench, "update") };
  toast(`Tau ${version} is ready to install.`, { action, sticky: true });
}

export async function checkForUpdates(workbench: Workbench): Promise<void> {
  const { status, version, problem } = await desktopOf(workbench).peer.ask(appWindow, "check-updates", {});
  if (problem) throw new Error(`The check for updates failed. ${problem}`);
  if (status === "ready") offerUpdate(workbench, version);
  else toast(status === "off" ? NO_FEED : status === "idle" ? "Tau is up to date." : `Fetching Tau ${version}…`);
}
