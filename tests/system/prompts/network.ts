import type { BrowserContext, WebSocketRoute } from "playwright-core";
import { TauPage } from "../../support/browser.ts";

/** Stands between a browser's tabs and their host. */
export class Network {
  /** How long each message takes, in either direction. */
  delayMs = 0;
  readonly #context: BrowserContext;
  readonly #sockets = new Set<WebSocketRoute>();
  #down = false;
  #reachesHost = true;
  /** What a silent link has swallowed. It arrives once the link recovers, as TCP's buffers do. */
  #held: (() => void)[] | undefined;

  constructor(context: BrowserContext) {
    this.#context = context;
  }

  static async around({ page, composer }: TauPage): Promise<Network> {
    const network = new Network(page.context());
    await page.context().routeWebSocket(/\/link$/, (socket) => network.#carry(socket));
    await page.reload();
    await composer.waitFor();
    return network;
  }

  /** With `device`, the browser also knows that it has no network, and fetches nothing. */
  async cut({ device = false } = {}): Promise<void> {
    this.#down = true;
    if (device) await this.#context.setOffline(true);
    for (const socket of this.#sockets) await socket.close();
    this.#sockets.clear();
  }

  fallSilent({ towardsHost = true } = {}): void {
    this.#reachesHost = !towardsHost;
    this.#held = [];
  }

  /** What the silent link has swallowed never arrives. */
  forgetHeld(): void {
    this.#held = undefined;
  }

  async restore(): Promise<void> {
    const held = this.#held ?? [];
    [this.#down, this.#held] = [false, undefined];
    for (const deliver of held) deliver();
    await this.#context.setOffline(false);
  }

  #carry(socket: WebSocketRoute): void {
    if (this.#down) return void socket.close();
    this.#sockets.add(socket);
    const server = socket.connectToServer();
    const travel = (deliver: () => unknown): unknown => (this.delayMs ? setTimeout(deliver, this.delayMs) : deliver());
    const pass = (deliver: () => unknown): unknown => (this.#held ? this.#held.push(deliver) : travel(deliver));
    socket.onMessage((message) => (this.#reachesHost ? travel : pass)(() => server.send(message)));
    server.onMessage((message) => pass(() => socket.send(message)));
    socket.onClose(() => pass(() => server.close()));
  }
}

export async function anotherTab({ page }: TauPage, address = page.url()): Promise<TauPage> {
  const tab = new TauPage(await page.context().newPage());
  await tab.page.goto(address);
  await tab.composer.waitFor();
  return tab;
}

export const bubbles = ({ page }: TauPage): Promise<string[]> => page.locator("[data-pending] .bubble").allInnerTexts();
