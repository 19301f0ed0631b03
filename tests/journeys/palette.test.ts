import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { bash, journey } from "../support/journey.ts";

journey(
  "by keyboard, in safe mode: the palette finds commands, submenus, settings and every thread",
  async ({ box, visit }) => {
    const oldest = box.session((session) => session.user("The oldest thread").reply("It mentions a wombat."), {
      ageMs: 1e9,
    });
    for (let newer = 0; newer < 110; newer++) box.session((session) => session.user(`Newer ${newer}`).reply("Fine."));
    await box.host("--safe");
    await box.tau("search", "wombat");
    const tau = await visit(undefined, STILL);
    const palette = tau.page.getByRole("dialog", { name: "Command palette" });
    const field = palette.getByRole("combobox");
    const headings = () => palette.locator(".option-heading").allTextContents();

    await tau.palette("The oldest");
    await tau.shows("It mentions a wombat.");
    expect(tau.page.url()).toContain(oldest.id);
    await tau.palette("Newer 7");
    await tau.shows("Fine.");
    await tau.palette("wombat");
    await tau.shows("It mentions a wombat.");

    // A level has its own search, and going back gives the earlier one its query again.
    await tau.composer.focus();
    await tau.palette("theme");
    await palette.getByRole("option", { name: "System Current" }).waitFor();
    await audit(tau, "a level of the palette");
    await tau.press("Backspace");
    await expect.poll(() => field.inputValue()).toBe("theme");
    await expect.poll(headings).toEqual(["Commands", "Settings"]);
    await tau.press("Enter");
    await tau.pick("Dark");
    await expect.poll(() => tau.page.locator("html").getAttribute("data-theme")).toBe("dark");
    await tau.focusIn(tau.composer);

    // The focus returns through a dialog that the palette opened, and to the composer if nothing had it.
    await tau.log.focus();
    await tau.palette("Rename");
    await tau.focusIn(tau.page.getByRole("dialog").getByRole("textbox"));
    await tau.press("Escape");
    await tau.focusIn(tau.log);
    // Behind the timer with which a closed dialog looks for a lost focus.
    await tau.log.evaluate((log) => new Promise((blurred) => setTimeout(() => blurred(log.blur()))));
    await tau.press("ControlOrMeta+k");
    await tau.focusIn(field);
    await tau.press("Escape");
    await tau.focusIn(tau.composer);

    await tau.palette("Set model", "Second");
    await tau.button("Model: Second").waitFor();
    await tau.palette("Set thinking", "High");
    await tau.button("Thinking: high").waitFor();
    await tau.palette("Set transcript detail", "Everything");
    await tau.button("More tools").click();
    await tau.page.getByRole("menuitem", { name: "Transcript detail" }).click();
    await tau.page.getByRole("menuitemradio", { name: "Everything", checked: true }).click();
    await tau.composer.focus();
    await tau.say(bash("sleep 600"));
    await tau.button("Stop").waitFor();
    await tau.palette("Stop the agent");
    await tau.settled();

    await tau.palette("Threads running at once");
    await tau.focusIn(tau.page.getByRole("textbox", { name: "Threads running at once" }));
    await tau.palette("New thread with agent", "Pi");
    await tau.says("What should project do next?");
  },
);

journey("Tau handles /tree, /clone, /fork and /reload itself, and sends none to the model", async ({ box, visit }) => {
  const greeting = (text: string) =>
    `export default (pi) => pi.registerCommand("greet", { handler: async (_, { ui }) => ui.notify("${text}") });`;
  box.extension("greet", greeting("The first greeting"));
  const { id } = box.session((session) => session.turns(2));
  const tau = await visit(id);
  await tau.shows("Answer 2.");
  await tau.say("/greet");
  await tau.shows("The first greeting");
  await tau.settled();
  box.extension("greet", greeting("The second greeting"));
  await tau.say("/reload");
  await tau.says("were reloaded");
  await tau.say("/greet");
  await tau.shows("The second greeting");
  await tau.settled();

  await tau.say("/tree");
  await tau.focusIn(tau.page.getByRole("dialog"));
  await tau.press("Escape");
  await tau.say("/clone");
  await expect.poll(() => tau.page.url()).not.toContain(id);
  await tau.shows("Answer 2.");
  await tau.say("/fork");
  await tau.pick("Question 2");
  await expect.poll(() => tau.composer.inputValue()).toBe("Question 2");
  expect([(await box.json<unknown[]>("threads")).length, box.model.requests.length]).toEqual([3, 0]);
});

journey(
  "by keyboard: a recorded shortcut warns of a collision, works only in its context, and can be reset",
  async ({ box, visit }) => {
    box.config('{\n  // Mine\n  "keybindings": { "thread.compact": [] }\n}\n');
    const written = () => readFileSync(join(box.home, ".tau/config.json"), "utf8");
    const tau = await visit(undefined, STILL);
    const sidebar = tau.page.getByRole("complementary", { name: "Sidebar" });
    const row = tau.page.getByRole("group", { name: "Show or hide the sidebar" });
    const find = async () => {
      await tau.press("ControlOrMeta+,");
      await tau.focusIn(tau.page.getByRole("combobox", { name: "Search settings" }));
      await tau.page.keyboard.type("hide the sidebar");
      await tau.press("Enter");
      await tau.focusIn(row);
    };
    await tau.focusIn(tau.composer);
    await find();
    await tau.press("Enter");
    await tau.focusIn(tau.page.getByLabel("Shortcut", { exact: true }));
    await tau.press("ControlOrMeta+k");
    await tau.says("“Command palette” uses this shortcut too");
    await audit(tau, "recording a chord");
    await tau.press("Alt+j", "Tab");
    await tau.page.keyboard.type("composerFocus &&");
    await tau.says("needs a name at its end");
    await tau.page.keyboard.type(" editableFocus");
    await tau.press("Enter");
    await expect.poll(written).toMatch(/\/\/ Mine[^]*"key": "alt\+j",\s+"when": "composerFocus && editableFocus"/);
    await tau.focusIn(row);
    await tau.press("Escape");
    await tau.focusIn(tau.composer);

    await tau.press("ControlOrMeta+b", "Alt+j");
    await sidebar.waitFor({ state: "hidden" });
    await tau.press("Tab", "Shift+Tab", "Shift+Tab", "Alt+j");
    expect(await sidebar.isVisible()).toBe(false);

    await find();
    await tau.tabTo(row.getByRole("button", { name: "Reset" }), "Shift+Tab");
    await tau.press("Enter");
    await expect.poll(written).not.toContain("alt+j");
    await tau.press("ControlOrMeta+,", "ControlOrMeta+b");
    await sidebar.waitFor();
  },
);
