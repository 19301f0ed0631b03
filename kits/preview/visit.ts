import { format } from "node:util";
import type { BrowserContext, ConsoleMessage, Dialog, Page } from "playwright-core";
import type { Chromium } from "./chromium.ts";
import { Downloads } from "./downloads.ts";
import { logUnlessGone } from "./failures.ts";
import { connectClipboard } from "./page-clipboard.ts";
import { ProfileKeeper, readProfile } from "./profile.ts";
import { MAX_TYPED_LENGTH, type Size, type Status } from "./protocol.ts";
import type { GuardedProxy } from "./proxy.ts";
import { Tab, type TabOwner } from "./tab.ts";
import { BROWSER_STOPPED } from "./worker-protocol.ts";

const MAX_POP_UPS = 5;

export interface VisitOwner extends TabOwner {
  readonly size: Size;
  /** Set while an agent acts. A dialog is then accepted, since nobody may be there to answer it, and noted here. */
  readonly accepted: string[] | undefined;
  /** Its last page has closed or crashed. */
  ended(problem: string): void;
}

/** Fills in `%s` and similar placeholders, which React's warnings use. The arguments are text already. */
function textOf(message: ConsoleMessage): string {
  const [first, ...rest] = message.args().map(String);
  return first === undefined ? message.text() : format(first.replaceAll(/%[oO]/g, "%s"), ...rest);
}

/** A thread's time in the browser: cookies of its own, a page, and that page's pop-ups. */
export class Visit {
  readonly profile: ProfileKeeper;
  readonly downloads = new Downloads(() => this.#owner.changed());
  copied = "";
  #copies = 0;
  readonly #context: BrowserContext;
  readonly #owner: VisitOwner;
  readonly #adopted = new WeakMap<Page, Promise<Tab>>();
  #tabs: Tab[] = [];
  #adopting: Promise<unknown> = Promise.resolve();

  constructor(context: BrowserContext, owner: VisitOwner, profile: ProfileKeeper) {
    this.profile = profile;
    this.#context = context;
    this.#owner = owner;
    const { log } = owner;
    context.on("console", (message) => {
      const [type, text, { url }] = [message.type(), textOf(message), message.location()];
      const isAboutResource = text.startsWith("Failed to load resource");
      if (isAboutResource && url.endsWith("/favicon.ico")) return;
      const level = type === "error" || type === "assert" ? "error" : type === "warning" ? type : "log";
      log.add(level, isAboutResource ? `${text} (${url})` : text);
    });
    context.on("weberror", (thrown) => log.add("error", `Uncaught ${thrown.error().stack || thrown.error().message}`));
    context.on(
      "dialog",
      (dialog) =>
        void this.#show(dialog).catch(
          logUnlessGone("Preview could not show a dialog", /No dialog is showing|already handled/),
        ),
    );
    context.on(
      "page",
      (page) => (this.#adopting = this.#adopt(page).catch(logUnlessGone("Preview could not open a pop-up"))),
    );
  }

  static async begin(
    { browser, userAgent }: Chromium,
    { proxy, profileFile }: { proxy: GuardedProxy; profileFile: string },
    owner: VisitOwner,
    cleanUp: AsyncDisposableStack,
  ): Promise<Visit> {
    const context = await browser.newContext({
      proxy: { server: `http://127.0.0.1:${proxy.port}`, bypass: "<-loopback>", ...proxy.credentials },
      storageState: await readProfile(profileFile),
      viewport: owner.size,
      acceptDownloads: true,
      userAgent,
    });
    cleanUp.defer(() => context.close());
    const visit = new Visit(context, owner, new ProfileKeeper(context, profileFile));
    await connectClipboard(context, {
      copy: (text) => visit.#copy(text),
      paste: async (page) => (await visit.#adopt(page)).requests.askForClipboard(),
    });
    await visit.#adopt(await context.newPage());
    cleanUp.use(visit.profile);
    return visit;
  }

  /** The newest pop-up, else the page. */
  get front(): Tab | undefined {
    return this.#tabs.at(-1);
  }

  get status(): Partial<Status> {
    return {
      ...this.front?.status,
      isPopUp: this.#tabs.length > 1,
      downloads: this.downloads.rows,
      copies: this.#copies,
    };
  }

  /** Waits for a pop-up that has just opened. */
  async settled(): Promise<void> {
    await this.#adopting;
  }

  async closePopUps(): Promise<void> {
    await this.settled();
    await Promise.all(this.#tabs.slice(1).map(({ page }) => page.close()));
  }

  async resize(size: Size): Promise<void> {
    await Promise.all(this.#tabs.map(({ page }) => page.setViewportSize(size)));
    this.front?.cast.restart();
  }

  #copy(text: string): void {
    if (text.length > MAX_TYPED_LENGTH)
      return this.#owner.log.add("warning", "Preview copies at most 1,000,000 characters.");
    this.copied = text.toWellFormed();
    this.#copies++;
    this.#owner.changed();
  }

  #adopt(page: Page): Promise<Tab> {
    const adopting = this.#adopted.get(page) ?? this.#makeTab(page);
    this.#adopted.set(page, adopting);
    return adopting;
  }

  async #makeTab(page: Page): Promise<Tab> {
    const owner = this.#owner;
    if (this.#context.pages().length > MAX_POP_UPS + 1) {
      owner.log.add("warning", `Preview shows at most ${MAX_POP_UPS} pop-ups, and has closed another.`);
      await page.close();
    }
    page.on("download", (download) => void this.downloads.add(download));
    const cdp = await this.#context.newCDPSession(page);
    this.downloads.limit(cdp);
    const tab = new Tab(page, cdp, owner);
    page.on("load", () => this.profile.saveSoon());
    page.on("crash", () => owner.ended("The page has crashed."));
    page.on("close", () => {
      this.#tabs = this.#tabs.filter((other) => other !== tab);
      if (this.#tabs.length === 0) owner.ended(BROWSER_STOPPED);
      owner.changed();
    });
    if (page.isClosed()) return tab;
    const behind = this.front;
    this.#tabs.push(tab);
    behind?.cast.wake();
    if (behind) page.setViewportSize(owner.size).catch(logUnlessGone("Preview could not resize a pop-up"));
    await tab.follow();
    return tab;
  }

  async #show(dialog: Dialog): Promise<void> {
    const page = dialog.page();
    if (dialog.type() === "beforeunload" || !page) return dialog.accept();
    if (this.#owner.accepted) {
      this.#owner.accepted.push(`${dialog.type()}: ${dialog.message().slice(0, 500)}`);
      return dialog.accept(dialog.defaultValue());
    }
    (await this.#adopt(page)).dialog = dialog;
    this.#owner.changed();
  }
}
