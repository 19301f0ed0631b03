// The core journeys in Firefox and WebKit. Each browser has one host, and each journey a thread of its own.
import { join } from "node:path";
import { Key } from "selenium-webdriver";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { chipFor } from "../../../machines/client/composer/chips.ts";
import { png, richTurn } from "../../support/reading.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { BASHRC } from "../terminal/shell.ts";
import { copyImage, copyText } from "./clipboard.ts";
import { COMPOSER, DrivenPage, LOG } from "./driven-page.ts";
import { startBrowser } from "./engines.ts";
import { serveToOldBrowser } from "./old-browser.ts";
import { distanceToEnd, frames, glideUpUninterrupted, movements, recordMovements } from "./scrolling.ts";

const SCREENSHOTS = process.env.TAU_TEST_SCREENSHOTS;
const TERMINAL_LINE = ".terminal-screen:focus-within .xterm-rows > div";
const WHEEL_PX = 900;
/** This many turns take several pages of history, and more rows than stay mounted. */
const SCROLLED_TURNS = 36;
const FILLER = "The quick brown fox jumps over the lazy dog. ".repeat(8);

describe.for(["Firefox", "WebKit"] as const)("%s", (engine) => {
  let box: Sandbox;
  let browser: Awaited<ReturnType<typeof startBrowser>>;
  let page: DrivenPage;
  let origin: string;
  const threads = { rich: "", long: "", drafts: "", tools: "" };

  const open = async (thread: string) => {
    await page.open(`${origin}/?thread=${thread}`);
    await page.find(`${LOG} [data-row]`);
  };
  const shows = (text: string) => page.find(LOG, text);
  const picture = async (name: string) => SCREENSHOTS && page.screenshot(SCREENSHOTS, `${name} ${engine}`);

  beforeAll(async () => {
    box = await Sandbox.create();
    box.env.SHELL = "/bin/bash";
    box.write(join(box.home, ".bashrc"), BASHRC);
    box.write(join(box.project, "src/sum.ts"), "export const limit = 1;\n");
    box.git("init", "-q", "-b", "main");
    box.git("add", "-A");
    box.git("commit", "-qm", "Start");
    box.write(join(box.project, "src/sum.ts"), "export const limit = 20;\n");
    threads.rich = box.session(richTurn).id;
    threads.long = box.session((session) => session.turns(120, FILLER)).id;
    threads.drafts = box.session((session) => session.user("Plan the release").reply("Noted.")).id;
    threads.tools = box.session((session) => session.user("Raise the limit").reply("It is raised.")).id;
    const starting = box.link(threads.rich);
    browser = await startBrowser(box, engine);
    const link = await starting;
    origin = new URL(link).origin;
    page = new DrivenPage(browser.driver);
    await page.resize(1280, 900);
    await page.open(link);
    await page.find(COMPOSER);
  });

  afterEach(async ({ task }) => {
    if (task.result?.state === "fail") await page.screenshot(inRoot(".cache/failures"), `${engine} ${task.id}`);
    expect(await page.takeFaults()).toBe("");
  });

  afterAll(async () => {
    await browser?.close();
    await box.close();
  });

  test("a browser that is too old is told so, and its sign-in link stays unused", async () => {
    const address = `${await serveToOldBrowser()}/#code`;
    await page.open(address);
    await page.find("h1", "This browser is too old for Tau");
    await page.find("p", "Chrome or Edge 136, Firefox 140, Safari 18.4");
    await picture("too old");
    // The page's first module would have taken the code out of the address.
    expect(await page.run(() => location.href)).toBe(address);
  });

  test("the transcript follows a reply with code, a formula and a diagram, and Find marks a match", async () => {
    await open(threads.rich);
    // Colouring replaces nodes, which is when WebKit clamps the scroll position.
    await page.find(`${LOG} .syntax-keyword`);
    await page.run(frames, 3);
    await page.poll(distanceToEnd, LOG).toBeLessThan(2);
    await picture("transcript");
    const released = Promise.withResolvers<void>();
    box.model.on("explain", async (_, reply) => {
      reply.say("Under **way**. ");
      await released.promise;
      reply.say("All done.\n\n$$\\sum_{i=1}^n \\frac{x_i}{2}$$\n\n```mermaid\ngraph LR\n  Draft --> Sent\n```\n");
    });
    await page.say("explain");
    await page.find(`${LOG} strong`, "way");
    await page.find("button", "Stop");
    released.resolve();
    await page.find(`${LOG} math`);
    await page.find(`${LOG} .diagram img`);
    await page.gone("button", "Stop");
    await page.poll(distanceToEnd, LOG).toBeLessThan(2);
    await page.gone("button", "Jump to latest");

    await page.chord(Key.CONTROL, "f");
    await page.find("input:focus");
    await page.type("all done");
    await page.poll(() => [...(CSS.highlights.get("found") ?? [])].map(String)).toEqual(["All done"]);
    await picture("find");
    await page.type(Key.ESCAPE);
    await page.gone("input", "Find in thread");
    expect(box.model.prompts).toContain("explain");
  });

  test("scrolling back moves no row under the reader, while older turns load and a reply streams", async () => {
    await open(threads.long);
    const release = box.model.hold("go on");
    await page.say("go on");
    await shows("Under way.");
    const hasRoom = (pixels: number) =>
      page.poll((log) => document.querySelector(log).scrollTop, LOG).toBeGreaterThan(pixels);
    await hasRoom(1000);
    await page.run(recordMovements, LOG);

    // Rows are mounted above the view between the steps. Unless the page makes up for them, they add to the distance.
    let turned = 0;
    const turnWheel = async () => {
      await hasRoom(WHEEL_PX);
      await page.wheel(LOG, -WHEEL_PX);
      turned += WHEEL_PX;
      await page.run(frames, 2);
    };
    while ((await page.run(movements)).down === 0) await turnWheel();
    release();
    await page.gone("button", "Stop");
    const oldestTurn = () =>
      page.run((log) => Number(/Question (\d+)/.exec(document.querySelector(log).textContent)?.[1]), LOG);
    while ((await oldestTurn()) > 120 - SCROLLED_TURNS) await turnWheel();
    await page.run(frames, 10);
    const { up, down } = await page.run(movements);
    expect(up).toBeLessThan(10);
    expect(down).toBeLessThan(turned + 10);

    // WebKit ends a swipe or a key's animation as soon as the page sets the scroll position.
    if (engine === "WebKit") await page.run(glideUpUninterrupted, LOG);
    await hasRoom(1000);
    await page.click("button", "Jump to latest");
    await shows("All done.");
    await page.poll(distanceToEnd, LOG).toBeLessThan(2);
  });

  test("pasted text, an image chip and a mention stay in a draft through a reload, and reach the model", async () => {
    await open(threads.drafts);
    const pasted = `First line: é漢\n${FILLER}`;
    await copyText(page, pasted);
    await page.focusComposer();
    await page.chord(Key.CONTROL, "v");
    await page.draft().toBe(pasted);
    await page.type("@su");
    await page.find("[role=option][aria-selected=true]", "sum.ts");
    await picture("mention");
    await page.type(Key.ENTER);
    const typed = `${pasted}@src/sum.ts `;
    await page.draft().toBe(typed);

    await copyImage(page, png(40));
    await page.focusComposer();
    await page.chord(Key.CONTROL, Key.END);
    await page.chord(Key.CONTROL, "v");
    const chip = chipFor("image.png");
    await page.draft().toBe(`${typed}${chip} `);
    await page.type(Key.ARROW_LEFT, Key.DELETE, Key.BACK_SPACE);
    await page.draft().toBe(typed);
    // WebKit leaves the chord for Undo to the browser around it, and the test browser has none.
    await page.run(() => document.execCommand("undo"));
    await page.draft().toContain(chip);
    await page.chord(Key.CONTROL, Key.END);
    await page.type(" here");
    await page.draft().toMatch(/here$/);
    await picture("chips");
    // The chips are drawn on a copy of the text, which must wrap as the field does.
    await page
      .poll(
        (field) => document.querySelector(field).scrollHeight - document.querySelector(".mirror").offsetHeight,
        COMPOSER,
      )
      .toBe(0);

    await page.chooseThread("Raise the limit");
    await page.draft().toBe("");
    await page.chooseThread("Plan the release");
    await page.draft().toContain(chip);
    await page.reload();
    await page.draft().toMatch(/^First line.*here$/s);
    await page.click("button", "Send");
    await shows("You said:");
    await page.draft().toBe("");
    await page.poll((log) => document.querySelector(`${log} .prompt img`)?.naturalWidth, LOG).toBe(40);
    const request = box.model.requests.findLast(({ hasTools }) => hasTools);
    expect(request?.prompt).toMatch(/^First line: é漢\nThe quick .* @src\/sum\.ts \[image\.png\] +here$/);
    expect(request?.messages.at(-1)?.images).toEqual([expect.stringMatching(/^data:image\/png;base64,/)]);
  });

  test("Review shows a diff, and sends a comment of several lines", async () => {
    await open(threads.tools);
    await page.click(".thread-head button", "Review");
    await page.click("[aria-label=Scope] button", "Working tree");
    await page.find(".review[aria-busy=false] .review-line .syntax-keyword");
    await page.click("button", "Comment on added line 1 of src/sum.ts");
    await page.find(".review textarea:focus");
    await page.type("Why twenty?", Key.ENTER, "Name it,", Key.ENTER, "and test it.");
    await page.poll(() => document.activeElement.value).toBe("Why twenty?\nName it,\nand test it.");
    await page.poll(() => document.activeElement.scrollHeight - document.activeElement.clientHeight).toBeLessThan(2);
    // This is how Safari reports the Escape that cancels an input method's composition.
    const keepsFocus = await page.run(() => {
      const field = document.activeElement;
      field.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", keyCode: 229, bubbles: true }));
      return field === document.activeElement;
    });
    expect(keepsFocus).toBe(true);
    await picture("review");
    await page.click("button", "Send 1 comment");
    await shows("You said: Please address this review comment.");
    expect(box.model.prompts.at(-1)).toContain("Why twenty?\nName it,\nand test it.");
  });

  test("the terminal takes keys and a paste, and shows colours", async () => {
    await open(threads.drafts);
    await copyText(page, String.raw`printf '\e[38;2;1;2;130m%s\e[0m\n' "é$((6 * 7))"`);
    await page.click(".thread-head button", "Terminal");
    await page.find(TERMINAL_LINE, "ready>");
    await page.type("discarded");
    await page.find(TERMINAL_LINE, "ready> discarded");
    await page.chord(Key.CONTROL, "u");
    await page.gone(TERMINAL_LINE, "discarded");
    await page.chord(Key.CONTROL, Key.SHIFT, "v");
    await page.find(TERMINAL_LINE, "printf");
    await page.type(Key.ENTER);
    await page.find(TERMINAL_LINE, "é42");
    const colours = await page.run(
      (line) => [...document.querySelectorAll(`${line} span`)].map((span) => getComputedStyle(span).color),
      TERMINAL_LINE,
    );
    expect(colours).toContain("rgb(1, 2, 130)");
    await picture("terminal");
  });

  test("a phone's width shows the list or the chat, and Back returns to the list", async () => {
    // A page that becomes narrow rewrites its history, which could cancel the next navigation.
    await page.driver.get("about:blank");
    await page.resize(390, 800);
    await page.open(origin);
    await page.find("nav[aria-label='Main pages']");
    await picture("phone list");
    await page.chooseThread("Fix @src/sum.ts");
    await page.say("Thanks");
    await shows("You said: Thanks");
    await page.poll(distanceToEnd, LOG).toBeLessThan(2);
    await picture("phone chat");
    expect(
      await page.run((field) => document.querySelector(field).getBoundingClientRect().right <= innerWidth, COMPOSER),
    ).toBe(true);
    await page.click("button", "More tools");
    await page.find("[role=menu]", "Find in thread");
    await picture("phone menu");
    await page.type(Key.ESCAPE);
    await page.gone("[role=menu]");
    await page.run(() => history.back());
    await page.find("nav[aria-label='Main pages']");
  });
});
