// Stands in for the module `electron`, as far as Tau calls it. Each piece is held to Electron's own declarations.
import { EventEmitter } from "node:events";
import { readFile } from "node:fs/promises";
import { request } from "node:http";
import { extname } from "node:path";
import type * as Electron from "electron";
import { demand } from "./app.ts";
import { ask, controls, tell } from "./screen-link.ts";

export { app } from "./app.ts";
export { BrowserWindow } from "./browser-window.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};
const standard = new Set<string>();
const handlers = new Map<string, (request: Request) => Response | Promise<Response>>();

export const protocol = {
  registerSchemesAsPrivileged(schemes) {
    demand("before", "registerSchemesAsPrivileged");
    for (const { scheme, privileges } of schemes) if (privileges?.standard) standard.add(scheme);
  },
  handle(scheme, handler) {
    if (standard.has(scheme)) handlers.set(scheme, handler);
  },
} satisfies Partial<Electron.Protocol>;

controls.request = async (url: string, method: string, headers: Record<string, string>) => {
  const response = await handlers.get(url.split(":")[0] ?? "")?.(new Request(url, { method, headers }));
  return (
    response && { status: response.status, headers: Object.fromEntries(response.headers), body: await response.bytes() }
  );
};

const pageSession = {
  protocol: protocol as unknown as Electron.Protocol,
  setPermissionRequestHandler(handler) {
    controls.permission = (name: "media") =>
      new Promise((decided) => handler?.({} as never, name, decided, {} as never));
  },
  setPermissionCheckHandler: () => {},
  setDevicePermissionHandler: () => {},
  setSpellCheckerEnabled: () => {},
  setSpellCheckerLanguages: () => {},
} satisfies Partial<Electron.Session>;

export const session = { fromPartition: () => (demand("after", "session"), pageSession) };

export const net = {
  async fetch(given) {
    const url = new URL(given as string);
    return new Response(await readFile(url), { headers: { "content-type": TYPES[extname(url.pathname)] ?? "" } });
  },
  request: (options) => request(options as object) as unknown as Electron.ClientRequest,
} satisfies Partial<Electron.Net>;

const display = { workArea: { x: 0, y: 24, width: 1440, height: 876 } } as Electron.Display;
export const screen = {
  getAllDisplays: () => (demand("after", "screen"), [display]),
  getPrimaryDisplay: () => display,
} satisfies Partial<Electron.Screen>;

export const nativeTheme = {
  shouldUseDarkColors: false,
  themeSource: "system",
} satisfies Partial<Electron.NativeTheme>;
export const nativeImage = {} satisfies Partial<typeof Electron.nativeImage>;
export const autoUpdater = new EventEmitter();
export const clipboard = { writeText: (text) => ask("writeText", text) } satisfies Partial<Electron.Clipboard>;

export const shell = {
  openExternal: (url) => ask("openExternal", url),
  showItemInFolder: (path) => tell("showItemInFolder", path),
} satisfies Partial<Electron.Shell>;

let nextChoice = 0;
controls.willChoose = (index: number) => void (nextChoice = index);
const wording = (args: unknown[]): object => ({ ...(args.at(-1) as object), signal: undefined });

export const dialog = {
  showOpenDialog: (...args: unknown[]) => ask("showOpenDialog", wording(args)),
  showMessageBox: (...args: unknown[]) => ask("showMessageBox", wording(args)),
  showMessageBoxSync: (...args: unknown[]) => (tell("showMessageBoxSync", wording(args)), nextChoice),
  showErrorBox: (title, content) => tell("showErrorBox", title, content),
} satisfies Partial<Electron.Dialog>;

export class Notification extends EventEmitter implements Pick<Electron.Notification, "show" | "close"> {
  static isSupported: typeof Electron.Notification.isSupported = () => true;
  readonly #options: Electron.NotificationConstructorOptions;

  constructor(options: Electron.NotificationConstructorOptions) {
    super();
    this.#options = options;
  }

  show(): void {
    controls.clickNotification = () => this.emit("click");
    void ask<string | undefined>("Notification", this.#options).then((error) =>
      error ? this.emit("failed", {}, error) : this.emit("show"),
    );
  }

  close(): void {}
}

type Template = Electron.MenuItemConstructorOptions[];

/** By paths like `File > New Thread`. */
function itemsOf(template: Template, above = ""): [string, Template[number]][] {
  return template.flatMap((item) => {
    const path = above + (item.label ?? item.role ?? "-");
    return Array.isArray(item.submenu) ? itemsOf(item.submenu, `${path} > `) : [[path, item]];
  });
}

export class Menu implements Pick<Electron.Menu, "popup"> {
  readonly #items: Map<string, Template[number]>;

  constructor(template: Template) {
    this.#items = new Map(itemsOf(template));
  }

  static buildFromTemplate = (template: Template): Menu => new Menu(template);

  static setApplicationMenu(menu: Menu): void {
    controls.appMenu = (path: string) => menu.#click(path);
    tell("setApplicationMenu", [...menu.#items.keys()]);
  }

  popup({ callback: onClosed }: Electron.PopupOptions = {}): void {
    void ask<string | undefined>("popup", [...this.#items.keys()]).then((path) => {
      // In the order of macOS.
      onClosed?.();
      if (path) this.#click(path);
    });
  }

  #click(path: string): void {
    const click = this.#items.get(path)?.click;
    if (!click) throw new Error(`No menu item ${path} can be clicked.`);
    click({} as never, undefined, {});
  }
}
