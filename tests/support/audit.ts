import { join } from "node:path";
import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import type { TauPage } from "./browser.ts";
import { smallTargets } from "./touch-targets.ts";

/** Without motion, nothing is measured while it fades in. */
export const STILL = { reducedMotion: "reduce" } as const;

const SCREENSHOTS = process.env.TAU_TEST_SCREENSHOTS;

const fileName = (screen: string, page: Page, theme: string) =>
  `${screen.replaceAll(/\W+/g, "-")}-${page.viewportSize()?.width}-${theme}.png`;

/** Fails the test, without ending it, on anything that axe finds in either theme, and on a phone's small controls. */
export async function audit({ page }: TauPage, screen: string) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  expect.soft(await smallTargets(page), `${screen}, controls under 44 px`).toEqual([]);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, fileName(screen, page, colorScheme)) });
    const found = await page.evaluate(async () => {
      const { violations } = await (Reflect.get(window, "axe") as typeof axe).run({ resultTypes: ["violations"] });
      return violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      );
    });
    expect.soft(found, `${screen}, ${colorScheme}`).toEqual([]);
  }
}
