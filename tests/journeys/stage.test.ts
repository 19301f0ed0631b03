import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import type { TauPage } from "../support/browser.ts";
import { bash, journey } from "../support/journey.ts";
import { inView } from "../support/reading.ts";

const tabs = ({ page }: TauPage) => expect.poll(() => page.getByRole("tab").locator(".cut").allTextContents());
const tab = ({ page }: TauPage, name: string | RegExp) => page.getByRole("tab", { name });
const divider = ({ page }: TauPage, name: string) => page.getByRole("separator", { name });
const sizeOf = async (tau: TauPage, selector: string) => (await tau.page.locator(selector).boundingBox())!;

async function openFile(tau: TauPage, typed: string) {
  await tau.press("ControlOrMeta+p");
  await tau.pick(typed);
  await tau.focusIn(tau.page.getByRole("tabpanel", { name: typed.split(":")[0] }));
}

journey(
  "by keyboard: a file opens in one tab however its path is spelled, at the given line, and reopens after a restart",
  async ({ box, visit }) => {
    for (const name of ["b.txt", "c.txt", "d.txt"]) box.write(join(box.project, name), `This is ${name}\n`);
    box.write(
      join(box.project, "src/long.ts"),
      Array.from({ length: 3000 }, (_, at) => `const line${at + 1} = 0;\r\n`).join(""),
    );
    symlinkSync("src/long.ts", join(box.project, "alias.ts"));
    box.git("init", "-q");
    box.git("add", ".");
    box.git("commit", "-qm", "Start");
    box.write(join(box.project, ".git/info/attributes"), "*.txt filter=planted\n");
    box.git("config", "filter.planted.clean", `touch ${join(box.root, "ran")}; cat`);
    const spellings = ["./src/../src/long.ts", join(box.project, "src/long.ts"), "alias.ts"];
    const { id } = box.session((session) =>
      session
        .user(`See @b.txt and @c.txt and ${spellings.map((path) => `@${path}`).join(" and ")} too`)
        .reply("Seen, as is `./c.txt`."),
    );
    const other = box.session((session) => session.user("Another thread").reply("Another answer."));
    const tau = await visit(id, STILL);
    const follow = async (path: string) => {
      await tau.log.getByRole("button", { name: `@${path}`, exact: true }).focus();
      await tau.press("Enter");
    };

    // A link opens a preview, which the next one replaces until it is pinned.
    await tau.button("Files").waitFor();
    await follow("b.txt");
    await tabs(tau).toEqual(["b.txt"]);
    await tau.log.getByRole("button", { name: "./c.txt", exact: true }).press("Enter");
    await tabs(tau).toEqual(["c.txt"]);
    await tau.tabTo(tab(tau, "c.txt"));
    await tau.press("Enter");
    await openFile(tau, "long.ts:2500");
    await expect.poll(() => inView(tau.page.locator(".cm-activeLine", { hasText: "line2500" }))).toBe(true);
    await tau.focusIn(tau.page.getByRole("textbox", { name: "Text of src/long.ts" }));
    const scrolled = () =>
      expect.poll(() =>
        tau.page
          .locator(".cm-scroller")
          .filter({ visible: true })
          .evaluate(({ scrollTop }) => scrollTop),
      );
    await tau.press("ControlOrMeta+End");
    await scrolled().toBeGreaterThan(55_000);
    await tau.press("ControlOrMeta+Alt+b");
    await tabs(tau).toEqual([]);
    await tau.press("ControlOrMeta+Alt+b");
    await scrolled().toBeGreaterThan(55_000);
    for (const path of spellings) {
      await tau.press("Alt+PageUp");
      await tab(tau, "c.txt").and(tau.page.locator("[aria-selected=true]")).waitFor();
      await follow(path);
      await tau.page.getByRole("tabpanel", { name: "long.ts" }).waitFor();
    }
    await openFile(tau, "d.txt");
    await tabs(tau).toEqual(["c.txt", "long.ts", "d.txt"]);

    // The agent's edit shows in the open tab, on the tab and in its changes.
    await tau.say(bash("echo Added >> d.txt"));
    await tab(tau, "d.txt modified").waitFor();
    await tau.page.getByRole("tabpanel", { name: "d.txt" }).getByText("Added").waitFor();
    await tau.settled();
    await audit(tau, "a file on the stage");
    await tau.tabTo(tau.button("Changes").filter({ visible: true }));
    await tau.press("Enter");
    await tau.page.locator(".pane ins", { hasText: "Added" }).waitFor();
    expect(existsSync(join(box.root, "ran"))).toBe(false);

    await tau.palette("Open a thread to the side", "Another thread");
    await tau.page.getByRole("log", { name: "Thread in the side panel" }).getByText("Another answer.").waitFor();
    await audit(tau, "a thread in the side panel");
    await tau.press("ControlOrMeta+Alt+Shift+B");
    await tau.composer.waitFor({ state: "hidden" });
    await audit(tau, "the stage maximized");

    await tau.page.evaluate((thread) => {
      const stored = JSON.parse(localStorage.getItem(`tau.stage.${thread}`)!);
      localStorage.setItem(
        `tau.stage.${thread}`,
        JSON.stringify({ ...stored, tabs: [{ target: { kind: "?" } }, ...stored.tabs] }),
      );
    }, id);
    await box.tau("quit");
    await box.tau("link");
    await tau.page.reload();
    await tabs(tau).toEqual(["c.txt", "long.ts", "d.txt", "Another thread"]);
    await tau.button("Restore the side panel").waitFor();

    await tau.tabTo(tau.button("Switch to this thread"));
    await tau.press("Enter");
    await tau.shows("Another answer.");
    expect(tau.page.url()).toContain(other.id);
    await tabs(tau).toEqual([]);
    await tau.palette("See @b.txt");
    await tau.composer.waitFor();

    // The tab's own menu, then Escape for each that is left.
    await tau.tabTo(tab(tau, "Another thread"));
    await tau.press("Home", "ArrowRight");
    await tau.focusIn(tab(tau, "long.ts"));
    await tau.press("Shift+F10");
    await tau.focusIn(tau.page.getByRole("menuitem", { name: "Close", exact: true }));
    await tau.press("ArrowDown", "ArrowDown", "Enter");
    await tabs(tau).toEqual(["c.txt", "long.ts"]);
    await tau.focusIn(tab(tau, "long.ts"));
    await tau.press("Escape");
    await tau.focusIn(tau.page.getByRole("textbox", { name: "Text of c.txt" }));
    // The first only leaves the text.
    await tau.press("Escape", "Escape");
    await tabs(tau).toEqual([]);
    await tau.focusIn(tau.composer);
  },
);

journey(
  "by keyboard: the panes resize, and a panel keeps its state when it moves to the drawer and back",
  async ({ box, visit }) => {
    for (let file = 0; file < 80; file++) box.write(join(box.project, `src/file${file}.txt`), "");
    const tau = await visit(undefined, STILL);
    await tau.button("Files").waitFor();
    await tau.tabTo(divider(tau, "Width of the sidebar"), "Shift+Tab");
    await tau.press("ArrowRight", "ArrowRight");
    expect((await sizeOf(tau, ".sidebar")).width).toBe(288);
    await tau.press("End");
    expect((await sizeOf(tau, ".sidebar")).width).toBe(1280 - 640);
    await tau.press("Home");

    // An empty stage opens Files, which is a list and takes only 360 px.
    await tau.press("ControlOrMeta+Alt+b");
    const tree = tau.page.getByRole("tree");
    await tau.focusIn(tree);
    expect((await sizeOf(tau, ".conversation")).width).toBe(712);
    await tau.press("ArrowRight");
    await tree.getByText("file1.txt").waitFor();
    await tau.press("End");
    await expect.poll(() => tree.evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(1000);
    const element = (await tree.elementHandle())!;
    await tau.palette("Move the panel");
    await tau.focusIn(tau.page.getByRole("region", { name: "Bottom panel" }));
    expect(await element.evaluate(({ isConnected, scrollTop }) => isConnected && scrollTop > 1000)).toBe(true);
    await tabs(tau).toEqual([]);
    await audit(tau, "the drawer");
    await tau.tabTo(divider(tau, "Height of the bottom panel"), "Shift+Tab");
    await tau.press("ArrowUp");
    expect((await sizeOf(tau, "[data-place=drawer]")).height).toBe(316);
    await tau.tabTo(tau.button("Move to the side panel"));
    await tau.press("Enter");
    await tabs(tau).toEqual(["Files"]);
    expect(await element.evaluate(({ isConnected }) => isConnected)).toBe(true);
    await tau.tabTo(divider(tau, "Width of the chat"), "Shift+Tab");
    await tau.press("Shift+ArrowRight");

    // The draft's stage becomes its thread's; a new thread starts with an empty one.
    await tau.say("Hello");
    await tau.list.locator("[href^='?thread']").waitFor();
    await tau.settled();
    expect(await element.evaluate(({ isConnected }) => isConnected)).toBe(true);
    await tau.page.reload();
    await tabs(tau).toEqual(["Files"]);
    expect([(await sizeOf(tau, ".sidebar")).width, (await sizeOf(tau, ".conversation")).width]).toEqual([208, 752]);
    await tau.press("ControlOrMeta+Shift+O");
    await tabs(tau).toEqual([]);
    await tau.focusIn(tau.composer);
  },
);

journey(
  "by pointer: tabs are pinned and closed and the chat is dragged shut, and a phone shows the stage or the chat",
  async ({ box, visit }) => {
    box.write(join(box.project, "a.txt"), "<img src=x onerror=alert(1)>");
    box.write(join(box.project, "b.bin"), Buffer.from([0, 1, 2]));
    const { id } = box.session((session) => session.user("See @a.txt and @b.bin and @gone.txt too").reply("Seen."));
    const tau = await visit(id);
    await tau.button("Files").waitFor();
    await tau.button("@a.txt").click();
    await tau.says("<img src=x onerror=alert(1)>");
    await tab(tau, "a.txt").dblclick();
    await tau.button("@b.bin").click();
    await tau.says("This file is not UTF-8 text");
    await tau.button("@gone.txt").click();
    await tau.says(`There is no file ${join(box.project, "gone.txt")}.`);
    await tabs(tau).toEqual(["a.txt", "gone.txt"]);
    await tab(tau, "gone.txt").click({ button: "right" });
    await tau.focusIn(tau.page.getByRole("menu"));
    await tau.press("Tab");
    await tau.focusIn(tab(tau, "gone.txt"));
    await tau.page.locator("h1 button").click();
    await tau.focusIn(tau.page.getByRole("menu"));
    await tau.page.mouse.click(1000, 600);
    await tau.focusIn(tau.page.locator("h1 button"));
    await tab(tau, "gone.txt").click({ button: "middle" });
    await tabs(tau).toEqual(["a.txt"]);

    const { x, y } = (await divider(tau, "Width of the chat").boundingBox())!;
    await tau.page.mouse.move(x + 3, y + 300);
    await tau.page.mouse.down();
    await tau.page.mouse.move(x - 250, y + 300, { steps: 5 });
    await tau.page.mouse.up();
    await tau.composer.waitFor({ state: "hidden" });
    await tau.list.getByText("See @a.txt").click();
    await tau.composer.waitFor();
    expect((await sizeOf(tau, ".conversation")).width).toBe(460);

    const phone = await visit(id, { ...STILL, viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });
    await phone.page.locator("[aria-label=Files]").waitFor({ state: "attached" });
    await phone.button("@a.txt").tap();
    await phone.composer.waitFor({ state: "hidden" });
    await audit(phone, "a phone's stage");
    const touch = await phone.page.context().newCDPSession(phone.page);
    const at = (await tab(phone, "a.txt").boundingBox())!;
    await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: at.x + 20, y: at.y + 20 }] });
    await phone.page.getByRole("menu").waitFor();
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await phone.page.getByRole("menuitem", { name: "Pin" }).tap();
    await phone.button("Show chat").tap();
    await phone.button(/^Model:/).tap();
    await phone.page.locator(".sheet").getByRole("option", { name: /First/ }).waitFor();
    await audit(phone, "a phone's model picker");
  },
);
