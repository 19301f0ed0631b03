import { AppWindow, FolderOpen, LogOut, RefreshCw, RotateCw, ScrollText } from "lucide-react";
import type { Contribution } from "../../machines/kit/slot.ts";
import { host } from "../../machines/protocol/host.ts";
import { appWindow } from "../../machines/protocol/window.ts";
import { composerField } from "../composer/field.ts";
import { nextPaste } from "../composer/paste.ts";
import { deferred } from "../primitives/deferred.tsx";
import { settingsPages } from "../settings/slots.ts";
import { type Command, commands } from "../slots.ts";
import type { Workbench } from "../workbench.ts";
import { checkForUpdates, desktopOf, quit, showProject } from "./desktop.ts";

async function openFolder(workbench: Workbench): Promise<void> {
  const path = await desktopOf(workbench).peer.ask(appWindow, "pick-folder", { title: "Open a folder" });
  if (path !== undefined)
    showProject(workbench, await workbench.whereabouts.home.ask(host, "resolve-folder", { path }));
}

function pasteText(workbench: Workbench): void {
  nextPaste.asText = document.activeElement === composerField();
  desktopOf(workbench).peer.send(appWindow, "paste-text", {});
}

const COMMANDS: readonly Command[] = [
  { id: "window.openFolder", title: "Open a folder…", icon: FolderOpen, run: openFolder },
  { id: "window.checkUpdates", title: "Check for updates", icon: RefreshCw, run: checkForUpdates },
  {
    id: "window.releaseNotes",
    title: "Show the release notes",
    icon: ScrollText,
    run: (workbench) => desktopOf(workbench).peer.ask(appWindow, "notes", { shown: true }),
  },
  { id: "window.relaunch", title: "Relaunch the window", icon: RotateCw, run: (bench) => quit(bench, "relaunch") },
  { id: "window.quit", title: "Quit Tau", icon: LogOut, run: (workbench) => quit(workbench, "quit") },
  {
    id: "window.settings",
    title: "Open Settings",
    unlisted: true,
    run: ({ navigation }) => navigation.openSettings(),
  },
  { id: "window.pasteText", title: "Paste as text", unlisted: true, run: pasteText },
  { id: "window.about", title: "About Tau", run: ({ navigation }) => navigation.openSettings("about") },
];

export const DESKTOP_COMMANDS: readonly Contribution[] = COMMANDS.map((command) =>
  commands.of({ ...command, group: "Window", inSettings: true, needs: "read" }),
);

export const DESKTOP_PAGE: Contribution = settingsPages.of({
  id: "desktop",
  within: "general",
  order: 20,
  title: "Desktop",
  icon: AppWindow,
  keywords: "window quit updates",
  View: deferred(() => import("./settings-page.tsx")),
  rows: async () => Object.values((await import("./settings-page.tsx")).ROWS).flat(),
});
