import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished } from "vitest";
import { ensureChromium } from "../../../.scripts/chromium.ts";
import { audit, STILL } from "../../support/audit.ts";
import { journey } from "../../support/journey.ts";

/** Each control is 40 pixels high, and starts 50 below the one before. */
const PAGE = `<!doctype html><title>Desk</title>
<style>body { margin: 0; font: 16px sans-serif } main > * { display: block; box-sizing: border-box; width: 200px; height: 40px; margin: 10px 20px }</style>
<main>
  <input type="file" multiple onchange="Promise.all([...files].map(async (file) => file.name + ' ' + await file.text())).then((all) => console.log('got', all.join()))">
  <a href="/report">Report</a>
  <a href="/huge">Huge</a>
  <button onclick="navigator.clipboard.writeText('from a script')">Copy</button>
  <input oncopy="event.preventDefault(); event.clipboardData.setData('text/plain', 'from a handler')"
    onpaste="event.preventDefault(); console.log('pasted', event.clipboardData.getData('text'), event.clipboardData.files[0]?.type)">
  <button onclick="navigator.clipboard.readText().then((text) => console.log('read', text), ({ name }) => console.log(name))">Paste</button>
  <button onclick="console.log('confirmed', confirm('Really?'))">Ask</button>
  <iframe style="border: 0" srcdoc="<body style='margin: 0'><b id='badge' style='display: block; height: 40px'>New</b>"></iframe>
</main>`;
const REPORT = Buffer.alloc(5 * 1024 ** 2, "report ");

async function startSite(): Promise<number> {
  const server = createServer(({ url }, response) => {
    if (url !== "/report" && url !== "/huge") return void response.setHeader("content-type", "text/html").end(PAGE);
    response.setHeader("content-disposition", `attachment; filename="${url.slice(1)}.bin"`);
    if (url === "/report") response.end(REPORT);
    else response.setHeader("content-length", 1024 ** 3).write(REPORT);
  });
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

journey(
  "a previewed page exchanges files and the clipboard with the user, who sends an element to the agent",
  async ({ box, visit }) => {
    box.env.TAU_CHROMIUM = ensureChromium();
    const port = await startSite();
    const tau = await visit(undefined, STILL);
    const { page } = tau;
    const picture = page.getByRole("img", { name: /^Picture of the page/ });
    const logs = (text: string) => page.getByLabel("The page's console").getByText(text).waitFor();
    const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
    const placeOf = async (control: number): Promise<[number, number]> => {
      await expect
        .poll(() => picture.evaluate((canvas: HTMLCanvasElement) => canvas.parentElement!.clientHeight - canvas.height))
        .toBe(0);
      const { x, y } = (await picture.boundingBox())!;
      return [x + 50, y + 20 + control * 50];
    };
    const click = async (control: number) => page.mouse.click(...(await placeOf(control)));
    await tau.palette("Preview a page");
    await page.getByLabel("Address", { exact: true }).fill(String(port));
    await tau.press("Enter");
    await picture.waitFor();
    await tau.button("Console").click();

    // On a slow machine the click's permission to open the chooser can run out, so the test uses the field behind it.
    page.on("filechooser", () => {});
    await click(0);
    const request = page.getByRole("form", { name: "The page wants you to choose a file" });
    await request.waitFor();
    await audit(tau, "Preview asks for a file");
    const file = (name: string, buffer: Buffer) => ({ name, mimeType: "text/plain", buffer });
    await request
      .locator("input")
      .setInputFiles([file("a.txt", Buffer.from("One")), file("é.txt", Buffer.from("Two"))]);
    await logs("got a.txt One,é.txt Two");

    await click(1);
    await tau.button("Save report.bin").waitFor();
    await click(2);
    await tau.says("huge.bin was not downloaded. It is over 200 MB.");
    await audit(tau, "Preview with downloads");
    const [download] = await Promise.all([page.waitForEvent("download"), tau.button("Save report.bin").click()]);
    expect([download.suggestedFilename(), readFileSync(await download.path()).equals(REPORT)]).toEqual([
      "report.bin",
      true,
    ]);
    await tau.button("Save report.bin").waitFor({ state: "detached" });
    await tau.button("Discard huge.bin").click();
    await tau.button("Discard huge.bin").waitFor({ state: "detached" });

    await click(3);
    await expect.poll(clipboard).toBe("from a script");
    await click(4);
    await tau.press("x", "ControlOrMeta+a", "ControlOrMeta+c");
    await expect.poll(clipboard).toBe("from a handler");
    await tau.press("ControlOrMeta+v");
    await logs("pasted from a handler");
    await click(5);
    await tau.says("The page wants to read your clipboard");
    await tau.press("Escape");
    await logs("NotAllowedError");
    await tau.button("Paste").waitFor({ state: "detached" });
    await click(5);
    await tau.button("Paste").click();
    await logs("read from a handler");
    await page.evaluate(async () => {
      const png = await new OffscreenCanvas(4, 4).getContext("2d")!.canvas.convertToBlob();
      await navigator.clipboard.write([new ClipboardItem({ "image/png": png })]);
    });
    await click(4);
    await tau.press("ControlOrMeta+v");
    await logs("image/png");

    await click(6);
    await tau.says("Really?");
    await tau.press("Escape");
    await logs("confirmed false");

    await tau.button("Pick an element").click();
    await page.mouse.move(...(await placeOf(7)));
    await tau.says("#badge");
    await audit(tau, "Preview, picking");
    await tau.press("ArrowUp", "ArrowUp", "ArrowUp", "ArrowUp");
    await page.locator(".preview-picking").getByText("main", { exact: true }).waitFor();
    await tau.press("Escape");
    await tau.focusIn(tau.button("Pick an element"));
    await tau.press("Enter");
    await click(6);
    await tau.focusIn(page.getByLabel("Comment on the element"));
    await page.keyboard.type("!important: Make it blue");
    await audit(tau, "Preview with a picked element");
    await tau.press("Enter");
    await tau.shows(/You said: /);
    const sent = box.model.requests.find(({ hasTools }) => hasTools)!;
    for (const part of [
      "Make it blue",
      `from http://localhost:${port}/`,
      "Selector: button:nth-child(7)",
      ">Ask</button>",
    ])
      expect(sent.prompt).toContain(part);
    expect(sent.messages.findLast(({ role }) => role === "user")!.images).toHaveLength(1);
    const cropped = tau.log.locator("img").first();
    await expect
      .poll(() => cropped.evaluate((image: HTMLImageElement) => [image.naturalWidth, image.naturalHeight]))
      .toEqual([224, 64]);
    expect(await page.getByText("Really?", { exact: true }).count()).toBe(0);
    await audit(tau, "a prompt with an element");
  },
);
