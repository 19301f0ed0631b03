import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";
import { ensureChromium } from "../../.scripts/chromium.ts";

export function launchBrowser(): Promise<Browser> {
  // No name resolves, so the browser reaches nothing but this machine.
  return chromium.launch({
    executablePath: ensureChromium(),
    args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}

/** Tau's page, by the names that users know. */
export class TauPage {
  readonly page: Page;
  readonly composer: Locator;
  readonly log: Locator;
  readonly list: Locator;
  /** Errors, also those that a boundary caught, and CSP violations. */
  readonly faults: string[] = [];

  constructor(page: Page) {
    this.page = page;
    this.composer = page.getByLabel("Message", { exact: true });
    this.log = page.getByRole("log", { name: "Transcript" });
    this.list = page.getByRole("navigation", { name: "Threads" });
    page.setDefaultTimeout(Number(process.env.TAU_TEST_PATIENCE_MS ?? 30_000));
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on(
      "console",
      (message) =>
        /Content Security Policy|^(Type|Reference|Range)Error/.test(message.text()) && this.faults.push(message.text()),
    );
  }

  static async open(browser: Browser, link: string, options: BrowserContextOptions = {}): Promise<TauPage> {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      locale: "en-US",
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
    const opened = new TauPage(await context.newPage());
    await opened.page.goto(link);
    return opened;
  }

  async say(text: string, key = "Enter"): Promise<void> {
    await this.composer.fill(text);
    await this.composer.press(key);
  }

  /** Waits for a text in the transcript. */
  shows(text: string | RegExp): Promise<void> {
    return this.log.getByText(text).first().waitFor();
  }

  /** Waits for a text anywhere. */
  says(text: string | RegExp): Promise<void> {
    return this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** Clicks through the open menu and its submenus. */
  async choose(...entries: (string | RegExp)[]): Promise<void> {
    for (const name of entries) await this.page.locator("[role^=menuitem]", { hasText: name }).first().click();
    await this.page.getByRole("menu").first().waitFor({ state: "detached" });
  }

  /** Opens the palette and, level by level, types a text and takes the first row that starts with it. */
  async palette(...steps: string[]): Promise<void> {
    await this.page.keyboard.press("ControlOrMeta+k");
    await this.pick(...steps);
  }

  /** The same in a palette that is open. */
  async pick(...steps: string[]): Promise<void> {
    const dialog = this.page.getByRole("dialog", { name: "Command palette" });
    for (const step of steps) {
      await dialog.locator("input:focus").waitFor();
      await this.page.keyboard.type(step);
      await dialog
        .getByRole("option", { selected: true })
        .filter({ hasText: step.split(":")[0] })
        .waitFor();
      await this.page.keyboard.press("Enter");
    }
  }

  /** Waits until this element, or one inside it, has the keyboard. */
  focusIn(element: Locator): Promise<void> {
    return element.and(this.page.locator(":focus-within")).waitFor();
  }

  /** Presses Tab until the element has the keyboard. */
  async tabTo(element: Locator, key = "Tab"): Promise<void> {
    await element.waitFor();
    for (let presses = 0; presses < 150; presses++) {
      if (await element.evaluate((found) => found === document.activeElement)) return;
      await this.page.keyboard.press(key);
    }
    throw new Error(`The keyboard does not reach ${element.toString()}.`);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Opens a panel by its button in the header, or from the menu that lists the panels. */
  async tool(title: string): Promise<void> {
    const own = this.page.locator(".thread-head").getByRole("button", { name: title, exact: true });
    if (await own.isVisible()) return own.click();
    await this.button("More tools").or(this.button("New tab")).first().click();
    await this.choose(new RegExp(`^${title}`));
  }

  async threadMenu(entry: string): Promise<void> {
    await this.page.locator("h1 button").click();
    await this.choose(entry);
  }

  settled(): Promise<void> {
    return this.button("Stop").waitFor({ state: "detached" });
  }
}
