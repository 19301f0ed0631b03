import { EventEmitter } from "node:events";
import { MessageChannel, type MessagePort } from "node:worker_threads";
import type * as Electron from "electron";
import { demand, prevented } from "./app.ts";
import { StandInPort } from "./port.ts";
import { ask, controls, tell } from "./screen-link.ts";

function contentsOf() {
  let address = "";
  let zoom = 1;
  const ipc = new EventEmitter();
  const ports = new Map<string, MessagePort>();
  const contents = Object.assign(new EventEmitter(), { ipc }, {
    getURL: () => address,
    getZoomFactor: () => zoom,
    setZoomFactor: (factor) => tell("setZoomFactor", (zoom = factor)),
    reload: () => tell("reload"),
    pasteAndMatchStyle: () => tell("pasteAndMatchStyle"),
    replaceMisspelling: (word) => tell("replaceMisspelling", word),
    setWindowOpenHandler(handler) {
      controls.windowOpen = (url: string) => handler({ url } as Electron.HandlerDetails).action;
    },
  } satisfies Partial<Electron.WebContents>);
  Object.assign(controls, {
    navigated: (url: string) => void (address = url),
    contents: (name: string, details: object, ...args: unknown[]) => prevented(contents, name, details, ...args),
    portOpened(id: string, channel: string, message: unknown, url: string) {
      const { port1, port2 } = new MessageChannel();
      ports.set(id, port1);
      port1.on("message", (data: Uint8Array | null) => tell("portMessage", id, data));
      ipc.emit(channel, { ports: [new StandInPort(port2)], senderFrame: { url, parent: null } }, message);
    },
    portMessage: (id: string, data: Uint8Array | null) =>
      ports.get(id)?.postMessage(data ? new Uint8Array(data) : null),
    pageGone() {
      for (const port of ports.values()) port.close();
      ports.clear();
    },
  });
  return contents;
}

export class BrowserWindow
  extends EventEmitter
  implements Partial<Omit<Electron.BrowserWindow, "webContents" | keyof EventEmitter>>
{
  readonly webContents = contentsOf();
  #bounds: Electron.Rectangle;
  #destroyed = false;

  constructor({ webPreferences, ...options }: Electron.BrowserWindowConstructorOptions) {
    super();
    demand("after", "BrowserWindow");
    const { x = 0, y = 0, width = 800, height = 600 } = options;
    this.#bounds = { x, y, width, height };
    const { session: _, ...preferences } = webPreferences ?? {};
    tell("BrowserWindow", { ...options, webPreferences: preferences });
    controls.moved = (bounds: Electron.Rectangle) => void (this.#bounds = bounds);
    controls.close = () => this.close();
    controls.closed = () => this.destroy();
  }

  loadURL = (url: string): Promise<void> => ask("loadURL", url);
  getNormalBounds = (): Electron.Rectangle => this.#bounds;
  isDestroyed = (): boolean => this.#destroyed;
  isMaximized = (): boolean => false;
  isMinimized = (): boolean => false;
  isFullScreen = (): boolean => false;
  isFocused = (): boolean => false;
  flashFrame = (flag: boolean): void => tell("flashFrame", flag);
  show = (): void => tell("show");
  showInactive = (): void => tell("showInactive");

  close(): void {
    if (!prevented(this, "close")) tell("close");
  }

  destroy(): void {
    this.#destroyed = true;
    this.emit("closed");
  }
}
