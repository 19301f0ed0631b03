import { existsSync } from "node:fs";
import { join } from "node:path";
import { app, autoUpdater as nativeUpdater } from "electron";
import type { AppUpdater } from "electron-updater";
import type { Actor } from "xstate";
import { createActorWith } from "../../machines/effects.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { updatesMachine } from "../../machines/window/updates.ts";
import { realClock } from "../system/clock.ts";
import { APP_IMAGE } from "../system/own-node.ts";
import { reopenAfterExit } from "./relaunch.ts";

async function updater(): Promise<AppUpdater> {
  const { autoUpdater } = (await import("electron-updater")).default;
  autoUpdater.autoDownload = false;
  // The window often ends while the host goes on, and that runs from the files that an update replaces.
  autoUpdater.autoInstallOnAppQuit = false;
  return autoUpdater;
}

export function updatesActor(wanted: boolean): Actor<typeof updatesMachine> {
  // electron-builder writes that file only into an app that was packaged with a feed.
  const hasFeed = wanted && app.isPackaged && existsSync(join(process.resourcesPath, "app-update.yml"));
  return createActorWith(
    updatesMachine,
    {
      check(report) {
        updater()
          .then((found) => found.checkForUpdates())
          .then((result) => {
            if (!result) throw new Error("This copy of Tau cannot update itself.");
            report({ type: "checked", newer: result.isUpdateAvailable ? result.updateInfo.version : undefined });
          })
          .catch((error: unknown) => report({ type: "check.failed", problem: messageOf(error).split("\n")[0] ?? "" }));
        return () => {};
      },
      download: async () => {
        await (await updater()).downloadUpdate();
      },
    },
    { clock: realClock, input: { hasFeed } },
  );
}

/** Ends the app, and the new version opens. An install that fails or is declined brings this one back. */
export async function installUpdate(failed: (error: Error) => void): Promise<void> {
  const found = await updater();
  found.once("error", failed);
  // A new AppImage starts before this one has ended, and would only hand over to it.
  app.releaseSingleInstanceLock();
  // After installing a deb, electron-updater would use Electron's own relaunch.
  const isDeb = process.platform === "linux" && !APP_IMAGE;
  if (isDeb) nativeUpdater.once("before-quit-for-update", reopenAfterExit);
  found.quitAndInstall(true, !isDeb);
}
