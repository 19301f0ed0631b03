import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit } from "../../support/audit.ts";
import type { TauPage } from "../../support/browser.ts";
import { journey } from "../../support/journey.ts";
import { Finger, PHONE } from "./finger.ts";

/** The address, and how many levels from the list the browser's history stands. */
const place = ({ page }: TauPage) =>
  expect.poll(() => page.evaluate(() => `${history.state?.depth} ${location.search}`));
const systemBack = ({ page }: TauPage) => page.evaluate(() => history.back());
const entry = ({ page }: TauPage, name: string) => page.locator("[role^=menuitem]", { hasText: name });
const fetchedTouch = ({ page }: TauPage) =>
  page.evaluate(() => performance.getEntriesByType("resource").some(({ name }) => name.includes("page-touch")));

journey(
  "on a phone the thread list is the home screen, and Back goes up one level at a time",
  async ({ box, visit }) => {
    const site = join(box.home, "site");
    mkdirSync(site);
    const { id } = box.session((session) => session.user("Fix the total").reply("It is fixed."));
    box.session((session) => session.user("Old chore").reply("Done."), { ageMs: 60_000 });
    box.session((session) => session.user("New footer").reply("Done."), { ageMs: 120_000, cwd: site });
    const tau = await visit(id, PHONE);
    const { page } = tau;
    const finger = await Finger.on(tau);
    const nav = page.getByRole("navigation", { name: "Main pages" });
    const row = (title: string) => tau.list.getByRole("link", { name: title });
    const menu = page.getByRole("menu");

    await tau.shows("It is fixed.");
    await place(tau).toBe(`1 ?thread=${id}`);
    expect(await nav.count()).toBe(0);
    const actions = tau.log.locator(".prompt > .message-actions");
    const opacity = () => expect.poll(() => actions.evaluate((element) => getComputedStyle(element).opacity));
    await opacity().toBe("0");
    await tau.log.getByText("Fix the total").tap();
    await opacity().toBe("1");
    await tau.button("Terminal").waitFor();
    await audit(tau, "a phone's chat");

    // A menu and the dialog that it opens are each a level.
    await page.locator("h1 button").tap();
    await place(tau).toBe(`2 ?thread=${id}`);
    await entry(tau, "Rename…").tap();
    await page.getByRole("dialog", { name: "Rename the thread" }).waitFor();
    await systemBack(tau);
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await tau.button("More tools").tap();
    await entry(tau, "Transcript detail").tap();
    await entry(tau, "Focused").waitFor();
    await audit(tau, "a menu as a sheet");
    await finger.drag(tau.button("Close"), 0, 200);
    await menu.waitFor({ state: "detached" });
    await place(tau).toBe(`1 ?thread=${id}`);

    // The terminal is a sheet, with the keys that a touch keyboard lacks.
    await tau.button("Terminal").tap();
    const screen = () => expect.poll(() => page.locator(".xterm-rows").innerText());
    await screen().toMatch(/[$#]/);
    await tau.focusIn(page.locator(".terminal-screen"));
    await page.keyboard.type("echo go$((1+1)); cat -vT; echo ended\n");
    await screen().toContain("go2");
    for (const key of ["Esc", "Tab", "Up", "Left"]) await tau.button(key).tap();
    await page.keyboard.press("Enter");
    await screen().toContain("^[^I^[[A^[[D");
    await tau.button("Ctrl").tap();
    await page.locator("[aria-pressed=true]", { hasText: "Ctrl" }).waitFor();
    await page.keyboard.type("d");
    await screen().toMatch(/^ended/m);
    await page.locator("[aria-pressed=false]", { hasText: "Ctrl" }).waitFor();
    await audit(tau, "the terminal as a sheet");
    await finger.drag(page.locator(".grip"), 0, 200);
    await tau.composer.waitFor();
    await place(tau).toBe(`1 ?thread=${id}`);

    await systemBack(tau);
    await row("Old chore").waitFor();
    await place(tau).toBe("0 ");
    expect(await tau.composer.isVisible()).toBe(false);
    // Behind the list no thread is in sight, so what happens in the one just left is unread.
    await box.tau("run", "--thread", id, "Once more");
    await row("Fix the total").getByText("Unread").waitFor();
    await nav.getByRole("button", { name: "Usage" }).locator("svg").waitFor();
    await audit(tau, "a phone's list");

    await finger.drag(row("Old chore"), -160, 4);
    await row("Old chore").waitFor({ state: "detached" });
    await tau.button("Undo").tap();
    await finger.hold(row("Old chore"), menu);
    await page.getByRole("dialog", { name: "Old chore" }).getByRole("menuitem", { name: "Pin" }).tap();
    await tau.list.getByText("Pinned").waitFor();
    await place(tau).toBe("0 ");

    await tau.button("Filter by project").tap();
    await entry(tau, "site").tap();
    await row("Old chore").waitFor({ state: "detached" });
    await row("New footer").waitFor();
    await tau.button("New thread").tap();
    await tau.says("What should site do next?");
    await place(tau).toMatch(/^1 \?draft=/);

    // A hardware keyboard sends on Return. An on-screen one, which takes part of the page, starts a new line.
    await tau.composer.tap();
    await page.setViewportSize({ width: 390, height: 500 });
    await page.locator("body[data-keyboard]").waitFor();
    await page.keyboard.type("One\nTwo");
    expect(await tau.composer.inputValue()).toBe("One\nTwo");
    await page.setViewportSize(PHONE.viewport);
    await page.locator("body:not([data-keyboard])").waitFor();
    await page.keyboard.press("Enter");
    await tau.shows(/You said: One/);
    await place(tau).toMatch(/^1 \?thread=/);
    await tau.button("Back").tap();
    await place(tau).toBe("0 ");

    await nav.getByRole("button", { name: "Usage" }).tap();
    await place(tau).toBe("1 ?page=usage");
    await page.reload();
    await page.getByRole("heading", { name: "Usage" }).waitFor();
    await nav.getByRole("button", { name: "Settings" }).tap();
    await place(tau).toBe("1 ?settings=");
    await audit(tau, "a phone's Settings");
    await tau.button("General").tap();
    await place(tau).toBe("2 ?settings=general");
    expect(await nav.count()).toBe(0);
    await audit(tau, "a page of a phone's Settings");
    await page.reload();
    await tau.says("Transcript detail");
    await systemBack(tau);
    await tau.button("General").waitFor();
    await systemBack(tau);
    await tau.button("New thread").waitFor();
    await place(tau).toBe("0 ");
    await page.evaluate(() => history.forward());
    await tau.button("General").waitFor();

    // The system's text size counts, up to one and a half.
    const textSize = () => expect.poll(() => page.evaluate(() => getComputedStyle(document.body).fontSize));
    await textSize().toBe("16px");
    await finger.cdp.send("Page.setFontSizes", { fontSizes: { standard: 40 } });
    await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));
    await textSize().toBe("24px");
  },
);

journey("a tablet shows the list beside the chat, and a desktop loads no touch code", async ({ box, visit }) => {
  const first = box.session((session) => session.user("First errand").reply("One."));
  box.session((session) => session.user("Second errand").reply("Two."), { ageMs: 60_000 });
  const tablet = await visit(first.id, { ...PHONE, viewport: { width: 1180, height: 820 } });
  await tablet.list.getByText("Second errand").tap();
  await tablet.shows("Two.");
  await systemBack(tablet);
  await tablet.shows("One.");
  await tablet.tool("Files");
  await tablet.page.getByRole("tabpanel", { name: "Files" }).waitFor();
  expect(await tablet.composer.isVisible()).toBe(true);
  expect(await tablet.page.getByRole("navigation", { name: "Main pages" }).count()).toBe(0);
  expect(await tablet.page.locator("html").getAttribute("data-device")).toBe("tablet");
  expect(await fetchedTouch(tablet)).toBe(true);
  await audit(tablet, "a tablet");

  const desktop = await visit(first.id);
  await desktop.list.getByText("Second errand").waitFor();
  expect(await fetchedTouch(desktop)).toBe(false);
  await desktop.composer.fill("Half a thought");
  await desktop.page.setViewportSize({ width: 500, height: 800 });
  await desktop.button("Back").click();
  await desktop.list.getByText("First errand").click();
  await place(desktop).toBe(`1 ?thread=${first.id}`);
  await desktop.shows("One.");
  await desktop.palette("Open a thread to the side", "Second errand");
  // A tab's facts stay in its head, unlike the chat's.
  const isBeside = (element: Element) =>
    element.getBoundingClientRect().bottom <= element.closest(".document-head")!.getBoundingClientRect().bottom;
  await desktop.button("Switch to this thread").waitFor();
  expect(await desktop.page.locator(".document-head .thread-facts").evaluate(isBeside)).toBe(true);
  await desktop.page.setViewportSize({ width: 1280, height: 800 });
  await desktop.list.getByText("Second errand").waitFor();
  expect(await desktop.composer.inputValue()).toBe("Half a thought");
});
