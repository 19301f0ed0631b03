// The screen and the user for the stand-in in electron/. Its window is a page in real Chromium, with the built preload.
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import type { Browser, BrowserContext, Page, Route } from "playwright-core";
import { expect } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import { streamChannel } from "../../transports/stream.ts";
import { STILL } from "./audit.ts";
import { TauPage } from "./browser.ts";
import { type Call, wire } from "./electron/wire.ts";
import { journey } from "./journey.ts";
import type { Ended, Sandbox } from "./sandbox.ts";

// Chromium has no custom schemes, so each is an https origin on the page's side.
const toWeb = (text: string): string => text.replaceAll(/(tau-app|tau-ext):\/\/(\w+)/g, "https://$2.$1.test");
const toScheme = (url: string): string => url.replace(/^https:\/\/(\w+)\.(tau-\w+)\.test/, "$2://$1");

/** What the preload script finds as `electron`, and the links that Electron would turn into a new window. */
const RENDERER = `
  const ports = new Map();
  window.standInDeliver = (id, bytes) => ports.get(id)?.postMessage(bytes === null ? null : Uint8Array.fromBase64(bytes));
  const require = () => ({
    contextBridge: { exposeInMainWorld: (name, value) => (window[name] = value) },
    ipcRenderer: {
      postMessage(channel, message, [port]) {
        const id = crypto.randomUUID();
        ports.set(id, port);
        standIn("portOpened", id, channel, message, location.href);
        port.onmessage = ({ data }) => standIn("portMessage", id, data && data.toBase64());
      },
    },
  });
  window.open = (url) => void standIn("windowOpen", new URL(url, location.href).href);
  addEventListener("click", (event) => {
    const link = event.target.closest?.("a[target=_blank]");
    if (link) event.preventDefault(), window.open(link.href);
  });`;

export class Desktop {
  /** The stand-in's program. Like Electron, it is Node only with `ELECTRON_RUN_AS_NODE`. */
  readonly binary: string;
  /** What the window's process has asked of Electron. */
  readonly calls: { name: string; args: any[] }[] = [];
  /** How the user answers, by the name of the call. */
  readonly answers: Record<string, (...args: any[]) => unknown> = {};
  readonly pages: TauPage[] = [];
  /** Acts on the window's process. */
  act!: Call;
  readonly #box: Sandbox;
  readonly #context: BrowserContext;
  readonly #server = createServer();
  #work: Promise<unknown> = Promise.resolve();

  constructor(box: Sandbox, context: BrowserContext) {
    this.#box = box;
    this.#context = context;
    this.binary = this.writeBinary(join(box.root, "electron"));
    Object.assign(box.env, {
      DISPLAY: ":stand-in",
      BROWSER: "/bin/true",
      TAU_ELECTRON: this.binary,
      STAND_IN_SOCKET: join(box.root, "screen"),
    });
    this.#server.listen(box.env.STAND_IN_SOCKET).on("connection", (socket) => {
      let page: Page | undefined;
      const act: Call = wire(
        streamChannel(socket),
        async (name, args: any[]) => {
          if (name !== "portMessage") this.calls.push({ name, args });
          if (name === "enableSandbox") this.act = act;
          if (name === "loadURL") page = await this.#open(act, args[0]);
          return this.#onScreen(act, name, args);
        },
        () => void page?.close().catch(() => {}),
      );
    });
  }

  static async create(box: Sandbox, browser: Browser): Promise<Desktop> {
    return new Desktop(box, await browser.newContext({ locale: "en-US", ...STILL }));
  }

  writeBinary(path: string): string {
    const asElectron = `process.execPath="${path}";Object.defineProperty(process.versions,"electron",{value:"45"})`;
    const node = `exec "${process.execPath}" --import 'data:text/javascript,${asElectron}'`;
    const run = inRoot("tests/support/electron/run.ts");
    this.#box.write(path, `#!/bin/sh\n[ -n "$ELECTRON_RUN_AS_NODE" ] && ${node} "$@"\n${node} "${run}" "$@"\n`);
    chmodSync(path, 0o755);
    return path;
  }

  /** Runs `tau app`, and gives the page once it shows the workbench. */
  async open(args: string[] = [], env?: NodeJS.ProcessEnv): Promise<TauPage> {
    const ended: Ended = await this.#box.start(["app", ...args], { env }).ended;
    expect(ended).toEqual({
      code: 0,
      stdout: "Tau's window is open. To stop Tau, choose Quit in its menu.\n",
      stderr: "",
    });
    return this.shown();
  }

  async shown(): Promise<TauPage> {
    await expect.poll(() => this.pages.at(-1)?.page.isClosed()).toBe(false);
    await this.pages.at(-1)!.composer.waitFor();
    return this.pages.at(-1)!;
  }

  /** The first argument of each call of that name. */
  made(name: string): any[] {
    return this.calls.filter((call) => call.name === name).map(({ args }) => args[0]);
  }

  async gone(): Promise<void> {
    await expect.poll(() => this.#box.processes("window.js")).toEqual([]);
    await expect.poll(() => this.pages.at(-1)?.page.isClosed()).toBe(true);
  }

  async close(): Promise<void> {
    this.#server.close();
    await this.#context.close();
  }

  #onScreen(act: Call, name: string, [first, second]: any[]): unknown {
    const page = this.pages.at(-1)?.page;
    const inTurn = (work: () => Promise<unknown> | undefined) =>
      void (this.#work = this.#work.then(work).catch(() => {}));
    if (name === "portMessage") {
      const message = [first, second ? Buffer.from(second).toString("base64") : null];
      inTurn(() => page?.evaluate(([id, bytes]) => (window as any).standInDeliver(id, bytes), message));
    } else if (name === "close") void page?.close({ runBeforeUnload: true }).catch(() => {});
    else if (name === "reload") void page?.reload().catch(() => {});
    return this.answers[name]?.(first, act);
  }

  async #open(act: Call, url: string): Promise<Page> {
    const tell = (name: string, ...args: unknown[]): void => void act(name, ...args).catch(() => {});
    const { width, height, webPreferences } = this.made("BrowserWindow").at(-1);
    const page = await this.#context.newPage();
    this.pages.push(new TauPage(page));
    await page.setViewportSize({ width, height });
    await page.exposeFunction("standIn", (name: string, id: string, ...args: any[]) => {
      if (name === "portMessage") tell(name, id, args[0] && Buffer.from(args[0], "base64"));
      else tell(name, toScheme(id), ...args.map(toScheme));
    });
    await page.addInitScript(`if (window === top) { ${RENDERER}\n${readFileSync(webPreferences.preload, "utf8")} }`);
    await page.route("**", (route) => this.#serve(act, route).catch(() => {}));
    page.on("framenavigated", (frame) => frame.parentFrame() || tell("navigated", toScheme(frame.url())));
    page.on("close", () => ["pageGone", "closed"].forEach((name) => tell(name)));
    page.on("dialog", async (dialog) =>
      (await act("contents", "will-prevent-unload", {})) ? dialog.accept() : dialog.dismiss(),
    );
    page.goto(toWeb(url)).catch(() => {});
    return page;
  }

  async #serve(act: Call, route: Route): Promise<void> {
    const request = route.request();
    const url = toScheme(request.url());
    if (request.isNavigationRequest() && !request.frame().parentFrame()) {
      if (await act("contents", "will-navigate", { url })) return route.abort("aborted");
      await act("pageGone");
    }
    const reply = await act<any>("request", url, request.method(), request.headers());
    if (!reply) return route.abort();
    const { "content-length": _, ...headers } = JSON.parse(toWeb(JSON.stringify(reply.headers)));
    const bytes = Buffer.from(reply.body);
    const body = /javascript/.test(headers["content-type"]) ? toWeb(bytes.toString()) : bytes;
    await route.fulfill({ status: reply.status, headers, body });
  }
}

export const desktopJourney = journey.extend<{ desk: Desktop }>({
  async desk({ box, browser, task }, use) {
    const desk = await Desktop.create(box, browser);
    await use(desk);
    if (task.result?.state === "fail") {
      const path = inRoot(`.cache/failures/${task.id}.png`);
      await desk.pages
        .at(-1)
        ?.page.screenshot({ path })
        .catch(() => {});
      const log = join(box.state, "window.log");
      console.log(path, existsSync(log) ? readFileSync(log, "utf8") : "");
    }
    await desk.close();
    expect(desk.pages.flatMap(({ faults }) => faults)).toEqual([]);
  },
});
