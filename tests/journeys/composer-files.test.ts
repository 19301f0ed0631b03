import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { chipFor } from "../../machines/client/composer/chips.ts";
import { chooseModel, draftIs, hand, more, png, prefer, press, textFile } from "../support/composing.ts";
import { journey } from "../support/journey.ts";

function describeImage(address: string): string {
  const [type, base64 = ""] = address.split(";base64,");
  const bytes = Buffer.from(base64, "base64");
  return `${type} ${bytes.readUInt32BE(16)}x${bytes.readUInt32BE(20)}`;
}

journey("files attached by paste, drop or menu survive a reload and reach the model", async ({ box, visit }) => {
  const tau = await visit();
  await tau.composer.fill("Look at");
  await hand(tau, "paste", [png("wide.png", 6000, 3000)]);
  await hand(tau, "drop", [
    textFile("my notes.txt", "the notes"),
    { ...png("misnamed.jpg", 30, 20), mimeType: "image/jpeg" },
  ]);
  await draftIs(tau, "Look at [wide.png] [my notes.txt] [misnamed.jpg] ");
  const chooser = tau.page.waitForEvent("filechooser");
  await more(tau, "Attach files");
  await (await chooser).setFiles([textFile("my notes.txt", "other notes")]);
  const text = "Look at [wide.png] [my notes.txt] [misnamed.jpg] [my notes 2.txt]";
  await draftIs(tau, `${text} `);

  await hand(tau, "drop", [textFile("broken.png", "no image", "image/png"), textFile("empty.txt", "")]);
  await tau.says("broken.png was not attached: it is not an image that this browser can read.");
  await tau.says("empty.txt was not attached: it is empty.");
  await tau.page.reload();
  await draftIs(tau, `${text} `);
  await press(tau, "Enter");
  await tau.shows("You said: Look at");
  await tau.settled();

  const { prompt, messages } = box.model.requests[0]!;
  expect(prompt.split("\n")[0]).toBe(text);
  expect(messages.at(-1)!.images.map(describeImage)).toEqual(["data:image/png 2000x1000", "data:image/png 30x20"]);
  const paths = [...prompt.matchAll(/^Attached file: (.*)$/gm)].map(([, path]) => path!);
  expect(paths.map((path) => readFileSync(path, "utf8"))).toEqual(["the notes", "other notes"]);

  // A recalled prompt is what was typed, without the host's additions.
  await press(tau, "ArrowUp");
  await draftIs(tau, text);

  await tau.say(`Copied ${chipFor("wide.png")}`);
  await tau.says("wide.png is not attached to this draft.");
  await draftIs(tau, "Copied [wide.png]");

  // Enter waits for a file that is still being read, and gives up if that is refused.
  await tau.composer.fill("Refused");
  await hand(tau, "paste", [textFile("late.png", "no image", "image/png")], true);
  await tau.says("late.png was not attached");
  await draftIs(tau, "Refused");
  await tau.composer.fill("Quick");
  await hand(tau, "paste", [png("quick.png", 3000, 3000)], true);
  await tau.shows("You said: Quick [quick.png]");
  expect(box.model.requests[1]!.messages.at(-1)!.images.map(describeImage)).toEqual(["data:image/png 2000x2000"]);
  await tau.settled();

  await hand(tau, "drop", [png("noise.png", 2000, 2000, true)], true);
  await tau.shows("You said: [noise.png]");
  const [type, base64] = box.model.requests[2]!.messages.at(-1)!.images[0]!.split(";base64,");
  expect(type).toBe("data:image/jpeg");
  expect(Buffer.byteLength(base64!, "base64")).toBeLessThanOrEqual(3.5 * 1024 * 1024);
});

journey("a chip acts as one character, and its file is sent only while it is in the text", async ({ box, visit }) => {
  const tau = await visit();
  await hand(tau, "paste", [png("one.png", 40, 40), textFile("two.txt", "2"), png("three.png", 50, 50)]);
  await draftIs(tau, "[one.png] [two.txt] [three.png] ");
  await press(tau, "Backspace", "Backspace");
  await draftIs(tau, "[one.png] [two.txt] ");
  await press(tau, "ControlOrMeta+z");
  await expect.poll(() => tau.page.locator(".mirror .chip").count()).toBe(3);
  await press(tau, "End", "ArrowLeft", "ArrowLeft", "ArrowLeft", "x");
  await expect.poll(() => tau.page.locator(".mirror .chip").count()).toBe(3);
  await draftIs(tau, "[one.png] x[two.txt] [three.png]");
  await press(tau, "Delete");
  await draftIs(tau, "[one.png] x [three.png]");

  await tau.page.locator(".mirror .chip").first().click({ force: true });
  await tau.page.getByRole("dialog", { name: "one.png" }).getByRole("img", { name: "one.png" }).waitFor();
  await tau.button("Remove").click();
  await draftIs(tau, " x [three.png]");

  await chooseModel(tau, "Second");
  await tau.button("Send").click();
  await tau.says("Second does not support images. Remove three.png, or choose another model.");
  await chooseModel(tau, "First");
  await press(tau, "Home", "!", "Enter");
  await tau.says("A shell command cannot have attachments. Remove three.png.");
  await press(tau, "Backspace", "Enter");
  await tau.shows("You said: x [three.png]");
  expect(box.model.prompts).toEqual(["x [three.png]"]);
  expect(box.model.requests[0]!.messages.at(-1)!.images.map(describeImage)).toEqual(["data:image/png 50x50"]);
});

journey("pasted images and long texts become chips, up to the limits", async ({ box, visit }) => {
  const tau = await visit();
  await tau.page.evaluate(async () => {
    const canvas = new OffscreenCanvas(20, 20);
    canvas.getContext("2d");
    await navigator.clipboard.write([new ClipboardItem({ "image/png": await canvas.convertToBlob() })]);
  });
  await press(tau, "ControlOrMeta+v");
  await draftIs(tau, "[image.png] ");
  await tau.page.evaluate(() => navigator.clipboard.writeText("x".repeat(100_001)));
  await press(tau, "ControlOrMeta+v");
  await draftIs(tau, "[image.png] [Pasted text.txt] ");

  await prefer(tau, "Editing keys", "Vim");
  await press(tau, "End", "z", "z", "Escape", "h", "X", "X", "i", "-");
  await draftIs(tau, "[image.png] -zz");

  const chooser = tau.page.waitForEvent("filechooser");
  await more(tau, "Attach files");
  const huge = join(box.home, "huge.bin");
  box.write(huge, Buffer.alloc(25 * 1024 * 1024 + 1));
  await (await chooser).setFiles(huge);
  await tau.says("huge.bin was not attached: it is larger than 25 MB.");
  await hand(
    tau,
    "drop",
    Array.from({ length: 20 }, (_, index) => textFile(`${index + 2}.txt`, "text")),
  );
  await tau.says("21.txt was not attached: a prompt can have up to 20 attachments.");
  expect(await tau.page.locator(".mirror .chip").count()).toBe(20);
});

journey("Paste as Text puts a long text in the field, up to the prompt's length limit", async ({ box, visit }) => {
  const log = "A line\n".repeat(2500).trim();
  const tau = await visit(box.session((session) => session.user(log).reply("Read it")).id);
  // A long prompt is recalled in one step, since typing it would hold the page up for minutes.
  await tau.shows("Read it");
  await tau.composer.evaluate((field) =>
    field.addEventListener("input", () => (field.dataset.steps = `${field.dataset.steps ?? ""}.`)),
  );
  await press(tau, "ArrowUp");
  await draftIs(tau, log);
  expect(await tau.composer.getAttribute("data-steps")).toBe(".");
  await press(tau, "ArrowDown");
  await draftIs(tau, "");

  const copy = (words: number) =>
    tau.page.evaluate((count) => navigator.clipboard.writeText("word ".repeat(count)), words);
  const length = () => expect.poll(async () => (await tau.composer.inputValue()).length);
  await copy(20_001);
  await press(tau, "ControlOrMeta+v");
  await draftIs(tau, "[Pasted text.txt] ");
  await tau.page.locator(".mirror .chip").click({ force: true });
  await tau.button("Paste as text").click();
  await length().toBe(100_006);
  await tau.page.getByRole("dialog").waitFor({ state: "detached" });
  await press(tau, "ControlOrMeta+Shift+V");
  await length().toBe(200_011);
  await copy(780_000);
  await press(tau, "ControlOrMeta+Shift+V");
  await tau.says("Nothing was pasted: a prompt can be up to 4,000,000 characters long.");
  await length().toBe(200_011);
});
