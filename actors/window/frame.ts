import { app, BrowserWindow, dialog, nativeTheme, screen, type Session } from "electron";
import { Store } from "../../machines/client/store.ts";
import { createActorWith } from "../../machines/effects.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { windowPage } from "../../machines/protocol/window.ts";
import { isThePage, PAGE_ORIGIN } from "../../machines/window/boundary.ts";
import { type FrameEvent, frameMachine } from "../../machines/window/frame.ts";
import { isQuitChord, type MenuItem, textMenu } from "../../machines/window/menus.ts";
import { placeWindow, SMALLEST, zoomed } from "../../machines/window/placement.ts";
import type { Channel } from "../../transports/channel.ts";
import { mainPortChannel } from "../../transports/electron-port.ts";
import { pair } from "../../transports/pair.ts";
import type { Directory } from "../../transports/served.ts";
import { realClock } from "../system/clock.ts";
import type { WindowMemory } from "./memory.ts";

export const MAC = process.platform === "darwin";
/** The width of macOS's three buttons, with their margins. */
const BUTTONS_WIDTH = 84;
/** The page's `--ground`, which shows until it has painted. */
const GROUND = { light: "#fcfbf9", dark: "#0e1014" };

export interface FrameOptions {
  readonly session: Session;
  readonly preload: string;
  readonly icon: string;
  readonly memory: WindowMemory;
  readonly takesFocus: boolean;
  readonly directory: Directory;
  readonly relay: (page: Channel) => void;
  readonly openLink: (address: string) => void;
  readonly showMenu: (items: readonly MenuItem[]) => void;
  readonly quitChord: (repeated: boolean) => void;
  readonly closed: () => void;
}

export class Frame {
  readonly actor;
  /** How much of the page's left edge the system's buttons cover. */
  readonly buttonsInset = new Store(0);
  window: BrowserWindow | undefined;
  page: Peer | undefined;
  readonly #options: FrameOptions;
  #closing: PromiseWithResolvers<void> | undefined;

  constructor(options: FrameOptions) {
    this.#options = options;
    this.actor = createActorWith(
      frameMachine,
      {
        window: (report) => this.#open(report),
        reportCrashes: (report) => this.#reportCrashes(report),
        bringForward: () => this.#bringForward(),
        reloadPage: () => this.window?.webContents.reload(),
        deliver: (request) => this.page?.send(windowPage, "show", { request }),
        windowClosed: options.closed,
      },
      { clock: realClock },
    );
  }

  zoom(way: Parameters<typeof zoomed>[1]): void {
    const { memory } = this.#options;
    memory.keep({ zoom: zoomed(memory.current.zoom, way) });
    this.#fit();
  }

  /** Fails if the user keeps the page open for its unsaved work. */
  async close(): Promise<void> {
    if (!this.window) return;
    const { promise } = (this.#closing = Promise.withResolvers());
    this.window.close();
    await promise;
  }

  #fit(fullScreen = this.window?.isFullScreen()): void {
    const { zoom } = this.#options.memory.current;
    this.window?.webContents.setZoomFactor(zoom);
    this.buttonsInset.set(MAC && !fullScreen ? BUTTONS_WIDTH / zoom : 0);
  }

  #bringForward(): void {
    if (!this.#options.takesFocus) return this.window?.showInactive();
    if (this.window?.isMinimized()) this.window.restore();
    this.window?.show();
    // The user has asked from a terminal, which macOS would otherwise keep in front.
    if (MAC) app.focus({ steal: true });
  }

  #open(report: (event: FrameEvent) => void): () => void {
    const { session, preload, icon, memory } = this.#options;
    const areas = screen.getAllDisplays().map(({ workArea }) => workArea);
    const window = (this.window = new BrowserWindow({
      ...placeWindow(memory.current.bounds, screen.getPrimaryDisplay().workArea, areas),
      minWidth: SMALLEST.width,
      minHeight: SMALLEST.height,
      title: "Tau",
      show: false,
      backgroundColor: nativeTheme.shouldUseDarkColors ? GROUND.dark : GROUND.light,
      ...(MAC ? { titleBarStyle: "hidden", trafficLightPosition: { x: 16, y: 16 } } : { icon }),
      webPreferences: {
        session,
        preload,
        sandbox: true,
        contextIsolation: true,
        nodeIntegration: false,
        webviewTag: false,
        webSecurity: true,
        // The only one is Chromium's PDF viewer.
        plugins: true,
        spellcheck: MAC,
        zoomFactor: memory.current.zoom,
      },
    }));
    // This does not wait for `ready-to-show`, which never comes for a page that fails to load.
    if (memory.current.maximized) window.maximize();
    this.#bringForward();
    window.on("enter-full-screen", () => this.#fit(true));
    window.on("leave-full-screen", () => this.#fit(false));
    window.on("close", () =>
      memory.keep({
        bounds: window.getNormalBounds(),
        maximized: window.isMaximized(),
        search: URL.parse(window.webContents.getURL())?.search ?? "",
      }),
    );
    window.on("closed", () => report({ type: "closed" }));
    this.#guard(window);
    this.#serve(window, report);
    window.loadURL(`${PAGE_ORIGIN}/${memory.current.search}`).catch(console.error);
    return () => {
      this.window = this.page = undefined;
      if (!window.isDestroyed()) window.destroy();
      this.#closing?.resolve();
    };
  }

  #guard(window: BrowserWindow): void {
    const { openLink, showMenu, quitChord } = this.#options;
    const { webContents } = window;
    webContents.setWindowOpenHandler(({ url }) => {
      openLink(url);
      return { action: "deny" };
    });
    webContents.on("will-navigate", (event) => isThePage(event.url) || event.preventDefault());
    webContents.on("will-attach-webview", (event) => event.preventDefault());
    webContents.on("context-menu", (_, clicked) => showMenu(textMenu(clicked)));
    webContents.on("before-input-event", (event, input) => {
      if (input.type !== "keyDown" || !isQuitChord(input, MAC)) return;
      event.preventDefault();
      quitChord(input.isAutoRepeat);
    });
    // Electron asks nothing by itself, and takes the answer only within the event.
    webContents.on("will-prevent-unload", (event) => {
      const choice = dialog.showMessageBoxSync(window, {
        type: "warning",
        message: "A tab has unsaved changes",
        buttons: ["Keep Editing", "Discard Changes"],
        defaultId: 0,
        cancelId: 0,
        noLink: true,
      });
      if (choice === 1) event.preventDefault();
      else this.#closing?.reject(new Error("The page has unsaved work."));
    });
  }

  #serve({ webContents }: BrowserWindow, report: (event: FrameEvent) => void): void {
    const { directory, relay } = this.#options;
    webContents.on("render-process-gone", (_, { reason }) => {
      // Loading a page from within this event crashes Electron, so it happens later.
      if (reason !== "clean-exit") setImmediate(() => report({ type: "page.crashed", at: Date.now() }));
    });
    webContents.ipc.on("tau:port", ({ ports: [port], senderFrame }, to: unknown) => {
      if (!port || !senderFrame || senderFrame.parent || !isThePage(senderFrame.url)) return port?.close();
      if (to === "host") return relay(mainPortChannel(port));
      const page = (this.page = pair(mainPortChannel(port), {
        directory,
        failed: console.error,
        closed: () => {
          if (this.page !== page) return;
          this.page = undefined;
          report({ type: "page.left" });
        },
      }));
      this.#fit();
      report({ type: "page.linked" });
    });
  }

  #reportCrashes(report: (event: FrameEvent) => void): () => void {
    const { window } = this;
    const over = new AbortController();
    if (window)
      void dialog
        .showMessageBox(window, {
          type: "error",
          message: "Tau's page keeps crashing",
          detail: "Your threads keep running. To start without extensions, run `tau quit` and then `tau --safe`.",
          buttons: ["Reload", "Close the Window"],
          cancelId: 1,
          noLink: true,
          signal: over.signal,
        })
        .then(({ response }) => over.signal.aborted || (response === 0 ? report({ type: "reload" }) : window.close()));
    return () => over.abort();
  }
}
