import type { Browser, BrowserContextOptions } from "playwright-core";
import { expect, test } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import { launchBrowser, TauPage } from "./browser.ts";
import { Sandbox } from "./sandbox.ts";

interface Fixtures {
  box: Sandbox;
  browser: Browser;
  /** Opens a thread, or a draft in the sandbox's project, in a browser profile of its own. */
  visit: (thread?: string, options?: BrowserContextOptions) => Promise<TauPage>;
}

async function saveScreenshot({ page }: TauPage, name: string): Promise<void> {
  if (page.isClosed()) return;
  const path = inRoot(`.cache/failures/${name}.png`);
  await page.screenshot({ path });
  console.log(
    `${path}, with the keyboard on ${await page.evaluate(() => document.activeElement?.outerHTML.slice(0, 200))}`,
  );
}

/** A test of the built product. It fails if a page throws or breaks its CSP. */
export const journey = test.extend<Fixtures>({
  browser: [
    async ({}, use) => {
      const browser = await launchBrowser();
      await use(browser);
      await browser.close();
    },
    { scope: "file" },
  ],
  async box({}, use) {
    const box = await Sandbox.create();
    await use(box);
    await box.close();
  },
  async visit({ box, browser, task }, use) {
    const opened: TauPage[] = [];
    await use(async (thread, options) => {
      const tau = await TauPage.open(browser, await box.link(thread), options);
      opened.push(tau);
      await tau.composer.waitFor();
      return tau;
    });
    if (task.result?.state === "fail")
      for (const [index, tau] of opened.entries()) await saveScreenshot(tau, `${task.id}-${index}`);
    for (const { page } of opened) await page.context().close();
    expect(opened.flatMap(({ faults }) => faults)).toEqual([]);
  },
});

export const bash = (command: string): string => `use bash ${JSON.stringify({ command })}`;
