import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Key, type WebDriver, type WebElement } from "selenium-webdriver";
import { expect, vi } from "vitest";
import { SCREEN_WIDTH } from "./engines.ts";

const PATIENCE = { timeout: Number(process.env.TAU_TEST_PATIENCE_MS ?? 60_000), interval: 40 };

export const COMPOSER = "textarea[aria-label=Message]";
export const LOG = "[role=log][aria-label=Transcript]";

/** Runs in the page. */
function visibleElement(selector: string, text: string) {
  return [...document.querySelectorAll(selector)].find(
    (element) =>
      element.checkVisibility({ visibilityProperty: true }) &&
      [element.textContent.replaceAll("\u00a0", " "), element.ariaLabel].some((name) => name?.includes(text)),
  );
}

/** Runs in the page. Classic WebDriver has no events, so the page collects its own errors. */
function collectFaults() {
  const note = (fault: unknown) => (sessionStorage.faults = `${sessionStorage.faults ?? ""}${String(fault)}\n`);
  // A resize that is reported one frame late is no fault, and Chromium's tests do not see it either.
  addEventListener("error", ({ message }) => message.startsWith("ResizeObserver loop") || note(message));
  addEventListener("unhandledrejection", ({ reason }) => note(reason));
  addEventListener("securitypolicyviolation", (event) => note(`${event.violatedDirective} ${event.blockedURI}`));
  // React reports here what a boundary has caught.
  const { error } = console;
  console.error = (...values) => (values.filter((value) => value instanceof Error).forEach(note), error(...values));
}

/** Tau's page over WebDriver. Keys, clicks and the wheel go through the browser's own input handling. */
export class DrivenPage {
  readonly driver: WebDriver;

  constructor(driver: WebDriver) {
    this.driver = driver;
  }

  /** Runs a function in the page, and waits for its result. */
  run<Result>(script: (...args: any[]) => Result, ...args: unknown[]): Promise<Awaited<Result>> {
    return this.driver.executeScript(script, ...args);
  }

  poll(script: (...args: any[]) => unknown, ...args: unknown[]) {
    return expect.poll(() => this.run(script, ...args), PATIENCE);
  }

  async open(address: string): Promise<void> {
    await this.driver.get(address);
    await this.run(collectFaults);
  }

  async reload(): Promise<void> {
    await this.driver.navigate().refresh();
    await this.run(collectFaults);
  }

  /** The errors and CSP violations since the last call. */
  takeFaults(): Promise<string> {
    return this.run(() => {
      const faults = sessionStorage.faults ?? "";
      sessionStorage.removeItem("faults");
      return faults;
    });
  }

  async #now(selector: string, text: string): Promise<WebElement> {
    const found = await this.run(visibleElement, selector, text);
    if (!found) throw new Error(`The page shows no ${selector} with "${text}".`);
    return found;
  }

  /** Waits for a visible element whose text or label includes `text`. */
  find(selector: string, text = ""): Promise<WebElement> {
    return vi.waitFor(() => this.#now(selector, text), PATIENCE);
  }

  async gone(selector: string, text = ""): Promise<void> {
    const isShown = async () => (await this.run(visibleElement, selector, text)) !== null;
    await expect.poll(isShown, { ...PATIENCE, message: `${selector} with "${text}" is still shown` }).toBe(false);
  }

  /** An element may be covered, be replaced or move away as the driver aims at it, so this tries until a click hits. */
  async click(selector: string, text = ""): Promise<void> {
    await vi.waitFor(async () => {
      const element = await this.#now(`:is(${selector}):not(:disabled)`, text);
      await this.run((target) => {
        window.wasHit = false;
        target.addEventListener("click", () => (window.wasHit = true), { once: true });
      }, element);
      await element.click();
      expect(await this.run(() => window.wasHit), `a click on ${selector} with "${text}"`).toBe(true);
    }, PATIENCE);
  }

  /** Rows move while the list measures and sorts them, and a miss would open another thread, so this does not aim. */
  async chooseThread(title: string): Promise<void> {
    await vi.waitFor(async () => this.run((row) => row.click(), await this.#now("nav a", title)), PATIENCE);
    await this.find("h1", title);
  }

  type(...keys: string[]): Promise<void> {
    return this.driver
      .actions({ async: true })
      .sendKeys(...keys)
      .perform();
  }

  /** Holds the keys down in order, and then releases them. */
  chord(...keys: string[]): Promise<void> {
    const actions = this.driver.actions({ async: true });
    for (const key of keys) actions.keyDown(key);
    for (const key of keys.toReversed()) actions.keyUp(key);
    return actions.perform();
  }

  async wheel(selector: string, pixels: number): Promise<void> {
    await this.driver
      .actions({ async: true })
      .scroll(0, 0, 0, pixels, await this.find(selector))
      .perform();
    // WebKit would take the same distance again as no change.
    await this.driver.actions().clear();
  }

  async focusComposer(): Promise<void> {
    await this.click(COMPOSER);
    await this.find(`${COMPOSER}:focus`);
  }

  async say(text: string): Promise<void> {
    await this.focusComposer();
    await this.type(text, Key.ENTER);
  }

  draft() {
    return this.poll((selector) => document.querySelector(selector)?.value, COMPOSER);
  }

  /** With no window manager, the keyboard goes to the window under the pointer, which stays at the screen's centre. */
  async resize(width: number, height: number): Promise<void> {
    await this.driver
      .manage()
      .window()
      .setRect({ x: (SCREEN_WIDTH - width) / 2, y: 0, width, height });
  }

  async screenshot(folder: string, name: string): Promise<void> {
    // WebKit answers only after its next paint, and a page at rest has none.
    await this.run(() => void document.body.animate({ opacity: [0.999, 1] }, 2000));
    const picture = await vi.waitFor(() => this.driver.takeScreenshot(), PATIENCE);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${name.replaceAll(/\W+/g, "-")}.png`), picture, "base64");
  }
}
