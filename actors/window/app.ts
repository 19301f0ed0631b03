import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { app, clipboard, Menu, shell } from "electron";
import * as z from "zod/mini";
import { Store } from "../../machines/client/store.ts";
import { appWindow, type QuitQuestion } from "../../machines/protocol/window.ts";
import { externalAddress } from "../../machines/window/boundary.ts";
import { appMenu, type MenuAction } from "../../machines/window/menus.ts";
import { nobodyAt } from "../../transports/served.ts";
import type { StatePaths } from "../system/state-folder.ts";
import { Frame, MAC } from "./frame.ts";
import { HostKeeper, type HostKeeperOptions } from "./host-keeper.ts";
import { WindowMemory } from "./memory.ts";
import { buildMenu } from "./native-menus.ts";
import { openPageSession, registerSchemes } from "./page-session.ts";
import { APP_ID, windowPaths } from "./paths.ts";
import { quitActor } from "./quitting.ts";
import { ReleaseNotes } from "./release-notes.ts";
import { offerSandbox } from "./sandbox-offer.ts";
import { serveWindow } from "./services.ts";
import { updatesActor } from "./updater.ts";

export interface AppOptions extends Pick<HostKeeperOptions, "cli" | "version" | "loadBundled"> {
  readonly paths: StatePaths;
  readonly page: string;
  readonly preload: string;
  readonly changelog: string;
}

const handedOver = z.object({ project: z.optional(z.string()) });

function open(options: AppOptions, folder: string, unseen: boolean): Frame {
  const takesFocus = !unseen && process.env.TAU_NO_FOCUS !== "1";
  if (MAC && !takesFocus) app.setActivationPolicy("accessory");
  const memory = new WindowMemory(join(folder, "remembered.json"));
  const host = new HostKeeper({ ...options, safe: process.argv.includes("--safe"), unseen });
  const act = (action: MenuAction): void => {
    if (action === "quit") quit.send({ type: "requested", intent: "quit" });
    else if (action === "reload") frame.actor.send({ type: "reload" });
    else if ("command" in action) frame.actor.send({ type: "show", request: action });
    else if ("zoom" in action) frame.zoom(action.zoom);
    else if ("copy" in action) clipboard.writeText(action.copy).catch(console.error);
    else frame.window?.webContents.replaceMisspelling(action.respell);
  };
  const frame: Frame = new Frame({
    session: openPageSession(options.page, () => host.state.origin),
    preload: options.preload,
    icon: join(options.page, "icons/app-512.png"),
    memory,
    takesFocus,
    directory: (path) => (path === appWindow.path ? served : nobodyAt(path)),
    relay: (page) => host.relay(page),
    openLink(given) {
      const address = externalAddress(given, host.state.origin);
      if (address) shell.openExternal(address).catch(console.error);
    },
    showMenu: (items) => items.length > 0 && buildMenu(items, act).popup({ window: frame.window }),
    quitChord: (repeated) =>
      quit.send(
        repeated
          ? { type: "chord.repeated" }
          : { type: "chord.pressed", guarded: host.setting("confirm.quit") !== false },
      ),
    closed: () => MAC || quit.send({ type: "requested", intent: "close" }),
  });
  const asked = new Store<QuitQuestion | undefined>(undefined);
  const quit = quitActor(host, frame, asked);
  const updates = updatesActor(!unseen && process.env.TAU_OFFLINE !== "1");
  const notes = new ReleaseNotes(memory, options.version, options.changelog);
  const served = serveWindow({ host, frame, quit, updates, notes, asked, unseen });

  Menu.setApplicationMenu(buildMenu(appMenu(MAC), act));
  // The Dock's Quit, a logout and SIGTERM all arrive here.
  app.on("before-quit", (event) => {
    if (quit.getSnapshot().status === "done") return;
    event.preventDefault();
    quit.send({ type: "requested", intent: unseen ? "close" : "quit" });
  });
  // Without a listener, Electron would quit.
  app.on("window-all-closed", () => {});
  app.on("activate", () => frame.actor.send({ type: "show" }));
  for (const actor of [host.actor, frame.actor, quit, updates]) actor.start();
  return frame;
}

/** Call it as the entry script loads: Electron takes paths and schemes only before it is ready. */
export function runApp(options: AppOptions): void {
  /** Whether this window runs on the service's invisible display, beside any window that the user has. */
  const unseen = process.argv.includes("--unseen");
  const { folder, opened } = windowPaths(options.paths, unseen);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  app.setName("Tau");
  app.setPath("userData", folder);
  // Notifications need a Start menu shortcut with this id. The installer makes one, and a pinned electron.exe has its path.
  if (process.platform === "win32") app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath);
  const project = process.argv.find((given) => given.startsWith("--project="))?.slice("--project=".length);
  if (!app.requestSingleInstanceLock({ project })) return app.exit();
  const noteOpened = (): void => writeFileSync(opened, String(process.pid));
  if (app.commandLine.hasSwitch("no-sandbox")) return void app.whenReady().then(noteOpened).then(offerSandbox);
  app.enableSandbox();
  registerSchemes();

  const ready = app.whenReady().then(() => open(options, folder, unseen));
  const show = async (wanted: string | undefined): Promise<void> =>
    (await ready).actor.send({ type: "show", request: wanted === undefined ? undefined : { project: wanted } });
  app.on("second-instance", (_event, _args, _cwd, data) => void show(handedOver.safeParse(data).data?.project));
  show(project)
    .then(noteOpened)
    .catch((error: unknown) => {
      console.error(error);
      app.exit(1);
    });
}
