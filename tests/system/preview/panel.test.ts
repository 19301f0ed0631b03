import { join } from "node:path";
import { expect } from "vitest";
import { ensureChromium } from "../../../.scripts/chromium.ts";
import { audit, STILL } from "../../support/audit.ts";
import type { TauPage } from "../../support/browser.ts";
import { journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { SHOP, TERMS } from "./shop.ts";

function stock(box: Sandbox): void {
  box.env.TAU_CHROMIUM = ensureChromium();
  box.write(join(box.project, "shop.html"), SHOP);
  box.write(join(box.project, "terms.html"), TERMS);
  box.write(
    join(box.project, "clock.html"),
    "<body><script>setInterval(() => (document.body.textContent = Date.now()), 30)</script>",
  );
}

function panelOf(tau: TauPage) {
  const picture = tau.page.getByRole("img", { name: /^Picture of the page/ });
  const width = () => picture.evaluate((canvas: HTMLCanvasElement) => canvas.width);
  const brightest = (canvas: HTMLCanvasElement) => {
    const colour = canvas
      .getContext("2d")!
      .getImageData(canvas.width - 40, canvas.height - 40, 1, 1)
      .data.slice(0, 3);
    return ["red", "green", "blue"][colour.findIndex((part) => part > Math.min(...colour) + 60)];
  };
  return {
    picture,
    address: tau.page.getByLabel("Address", { exact: true }),
    width,
    fits: () =>
      expect
        .poll(() => picture.evaluate((canvas: HTMLCanvasElement) => canvas.parentElement!.clientHeight - canvas.height))
        .toBe(0),
    turns: (colour: string) => expect.poll(() => picture.evaluate(brightest)).toBe(colour),
    logs: (text: string) => tau.page.getByLabel("The page's console").getByText(text).first().waitFor(),
    /** Of the shop's control that starts at `top`, however the picture is scaled. */
    place: async (top: number) => {
      const scale = (await picture.boundingBox())!.width / (await width());
      return { position: { x: 100 * scale, y: (top + 20) * scale } };
    },
  };
}

journey("the panel shows the live page and accepts clicks and keys", async ({ box, visit }) => {
  stock(box);
  const tau = await visit(undefined, STILL);
  const { picture, address, width, fits, turns, logs, place } = panelOf(tau);
  const go = async (text: string) => (await address.fill(text), address.press("Enter"));
  await tau.palette("Preview a page");
  await tau.focusIn(address);
  await audit(tau, "Preview, empty");
  await go(new URL(tau.page.url()).host);
  await tau.says("is Tau itself");
  await go("shop.html");
  await turns("green");
  await tau.button("Console").click();
  await logs("width");
  await fits();

  await picture.click(await place(20));
  await tau.page.keyboard.type("Tex");
  await tau.press("Backspace");
  await tau.page.keyboard.insertText("é茶");
  await logs("typed Teé茶");
  await tau.press("ControlOrMeta+a", "ControlOrMeta+c");
  await expect.poll(() => tau.page.evaluate(() => navigator.clipboard.readText())).toBe("Teé茶");
  await tau.press("End", "ControlOrMeta+v", "Enter");
  await logs("Ordered Teé茶Teé茶 in Red");
  await turns("blue");
  await tau.press("Control+Shift+L");
  await tau.focusIn(address);

  await picture.click({ ...(await place(20)), modifiers: ["Shift"] });
  await logs("Shift clicked [1]");

  await picture.click(await place(80));
  await tau.page.getByRole("option", { name: "Blue" }).click();
  await logs("Blue");
  await tau.page.getByRole("dialog").waitFor({ state: "detached" });
  await picture.click(await place(320));
  await tau.button("Console, 1 error").waitFor();
  await picture.click(await place(200));
  await tau.says("Really?");
  await audit(tau, "Preview, with a dialog and the console");
  await tau.focusIn(tau.button("Cancel"));
  await tau.press("Enter");
  await logs("Kept");
  await picture.click(await place(260));
  await turns("red");
  await tau.button("Close the pop-up").click();
  await turns("blue");
  await picture.hover();
  await tau.page.mouse.wheel(0, 400);
  await logs("scrolled down");
  await tau.button("Page size").click();
  await tau.choose("Phone");
  await expect.poll(width).toBe(390);

  await go("terms.html");
  await turns("red");
  await tau.button("Page back").click();
  await turns("green");
  await expect.poll(() => address.inputValue()).toBe("http://files.tau.localhost/shop.html");
  await tau.page.emulateMedia({ colorScheme: "light" });

  // A page that never rests sends nothing while it is behind another tab.
  await go("clock.html");
  await tau.page.evaluate(() => {
    const decode = createImageBitmap;
    const counted = Object.assign(window, { drawn: 0 });
    window.createImageBitmap = (blob: ImageBitmapSource) => (counted.drawn++, decode(blob));
  });
  const drawn = (of: TauPage) => of.page.evaluate(() => Reflect.get(window, "drawn") as number);
  await expect.poll(() => drawn(tau)).toBeGreaterThan(3);
  await tau.palette("Show the files");
  await tau.page.getByRole("tabpanel", { name: "Files" }).getByText("clock.html").waitFor();
  const before = await drawn(tau);
  await tau.say("Hello");
  await tau.shows("You said: Hello");
  expect(await drawn(tau)).toBe(before);
  // The draft has become a thread, and keeps its page.
  await tau.page.getByRole("tab", { name: "Preview" }).click();
  await expect.poll(() => drawn(tau)).toBeGreaterThan(before + 3);

  const stopped = box.model.url;
  box.model.close();
  await go(stopped);
  await tau.says("Is its server running?");
  await tau.button("Try again").waitFor();
  await audit(tau, "Preview, failed");
});

journey("on a phone, taps, scrolling and typing reach the previewed page", async ({ box, visit }) => {
  stock(box);
  const tau = await visit(undefined, {
    ...STILL,
    viewport: { width: 390, height: 844 },
    hasTouch: true,
    isMobile: true,
  });
  const { picture, width, fits, turns, logs, place } = panelOf(tau);
  await tau.composer.fill("/preview shop.html");
  await tau.button("Send").tap();
  await turns("green");
  await expect.poll(width).toBe(390);
  await tau.button("Console").tap();
  await logs("width 390");
  await fits();
  await tau.button("Pick an element").tap();
  await tau.page.getByRole("application").tap(await place(80));
  await tau.page.getByRole("group", { name: "The picked element" }).getByText("#colour").waitFor();
  await tau.button("Cancel").tap();
  await picture.tap(await place(20));
  await tau.button("Type into the page").tap();
  await tau.focusIn(tau.page.getByLabel(/^Keys for the page/));
  await tau.page.keyboard.insertText("Tea");
  await picture.tap(await place(140));
  await logs("Ordered Tea in Red");

  await tau.button("Page size").tap();
  await tau.choose("Desktop");
  await tau.says("1280 × 800, at 30%");
  await audit(tau, "Preview on a phone");
  await expect.poll(width).toBe(1280);
  await tau.button("Fit the panel").tap();
  await expect.poll(width).toBe(390);
  await fits();

  const touch = await tau.page.context().newCDPSession(tau.page);
  const { y } = (await picture.boundingBox())!;
  for (const [type, down] of [
    ["touchStart", 350],
    ["touchMove", 250],
    ["touchMove", 50],
  ] as const)
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: 300, y: y + down }] });
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await logs("scrolled down");
});
