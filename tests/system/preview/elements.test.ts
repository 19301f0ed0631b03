import { expect, test } from "vitest";
import { outlineAt, pick } from "../../../kits/preview/elements.ts";
import { press } from "../../../kits/preview/page-clipboard.ts";
import { launchBrowser } from "../../support/browser.ts";

const PAGE = `<!doctype html><body style="margin: 0"><div style="height: 2000px"></div>
<ul><li>One<li class="md:flex w-1/2">Two<li>Three</ul><ul><li>Four<li class="md:flex w-1/2">Five</ul>
<p id="twice">Six</p><p id="twice">Seven</p><p id="1 odd">Eight</p><p data-testid='a"b'>Nine</p>
<div><template shadowrootmode="open"><p>Ten</p><p>Eleven</p></template></div>
<iframe style="border: 9px solid" srcdoc="<p>Twelve</p>"></iframe>
<form><input type="password" value="typed secret"></form>`;

test("a picked element's selector finds that element alone, in frames and shadow roots too, and no password is sent", async () => {
  await using browser = await launchBrowser();
  const page = await browser.newPage({ viewport: { width: 600, height: 900 } });
  await page.setContent(PAGE);
  await page.evaluate(() => scrollTo(0, 5000));
  const texts = "One Two Three Four Five Six Seven Eight Nine Ten Eleven".split(" ");
  for (const element of [
    ...texts.map((text) => page.getByText(text, { exact: true })),
    page.frameLocator("iframe").getByText("Twelve"),
  ]) {
    const box = (await element.boundingBox())!;
    const found = await outlineAt(page, { at: { x: box.x + 5, y: box.y + 5 }, up: 0 });
    expect(await page.locator(found.selector).allTextContents(), found.selector).toEqual([await element.textContent()]);
    expect(found.box).toEqual(box);
  }
  await page.locator("input").focus();
  expect((await pick(page, { up: 1 })).html).toBe('<form><input type="password"></form>');
});

test("an agent's paste gives what its own page has copied, and never what another thread's has", async () => {
  await using browser = await launchBrowser();
  const [other, own] = [await browser.newPage(), await browser.newPage()];
  for (const page of [other, own]) await page.setContent("<textarea></textarea>");
  await other.locator("textarea").fill("secret");
  for (const chord of ["ControlOrMeta+a", "ControlOrMeta+c"]) await press(other, chord, "");
  const field = own.locator("textarea");
  // The browser's own clipboard is shared.
  await field.press("ControlOrMeta+v");
  expect(await field.inputValue()).toBe("secret");
  for (const chord of ["ControlOrMeta+v", "Control+Shift+V", "ControlLeft+KeyV", "Shift+Insert"]) {
    await field.fill("");
    await press(own, chord, "own");
    expect(await field.inputValue(), chord).toBe("own");
  }
});
