import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import { audit, STILL } from "../support/audit.ts";
import { draftIs } from "../support/composing.ts";
import { bash, journey } from "../support/journey.ts";

journey(
  "by keyboard: a kit's tabs ask about unsaved work, and its other contributions appear in their slots",
  async ({ box, visit }) => {
    await box.tau("kit", "install", "--yes", inRoot("tests/support/sample-kit"));
    box.write(join(box.project, "a.txt"), "Text");
    const tau = await visit(undefined, STILL);
    const tabs = () => expect.poll(() => tau.page.getByRole("tab").locator(".cut").allTextContents());
    for (const text of ["Pill from the kit", "Inline from the kit", "Sample's section could not be shown"])
      await tau.says(text);
    await expect
      .poll(() =>
        tau
          .button("Project: project")
          .locator("img")
          .evaluate((image: HTMLImageElement) => image.naturalWidth),
      )
      .toBe(16);
    await tau.press("ControlOrMeta+Shift+M");
    await tau.page.getByRole("option", { name: /^First/ }).waitFor();
    await tau.press("Shift+Enter");
    await tau.page.getByRole("option", { name: /^First.*Selected/ }).waitFor();
    await tau.press("Escape");
    await tau.say(bash("true"));
    for (const text of ["Card for 1 command", "Action from the kit", "Fact from the kit"]) await tau.says(text);
    await tau.settled();

    await tau.palette("Attach the jotting");
    await draftIs(tau, "[jot.txt] ");
    await tau.page.getByRole("dialog").waitFor({ state: "detached" });
    await tau.page.locator(".mirror .chip").click({ force: true });
    await tau.says("A jotting of 4 letters");
    await tau.button("Remove").click();
    await draftIs(tau, " ");

    await tau.palette("Jotting 1");
    await tau.focusIn(tau.page.getByRole("textbox", { name: "Note" }));
    await tau.page.keyboard.type("milk");
    await tau.page.getByRole("tab", { name: "Note: milk unsaved" }).waitFor();
    await tau.palette("Jotting 2");
    await tabs().toEqual(["Note: milk", "Note 2"]);
    await tau.palette("Close the other tabs");
    await tau.says("You have unsaved changes in Note: milk.");
    await audit(tau, "the question about unsaved work");
    await tau.press("Escape");
    await tau.press("Alt+w");
    await tau.says("Note 2 has closed");
    await tabs().toEqual(["Note: milk"]);
    expect(await tau.page.getByRole("textbox", { name: "Note" }).inputValue()).toBe("milk");
    await tau.press("Alt+w");
    await tau.tabTo(tau.button("Close and discard"));
    await tau.press("Enter");
    await tau.says("Note 1 has closed");
    await tau.focusIn(tau.composer);

    await tau.press("ControlOrMeta+p");
    await tau.pick("a.txt");
    await tau.tabTo(tau.button("Say the path"), "Shift+Tab");
    await tau.press("Enter");
    await tau.says("In front: file:a.txt");
    await tau.button("More tools").click();
    await tau.choose("Low panel");
    await tau.page.getByRole("region", { name: "Bottom panel" }).getByText("In the drawer").waitFor();
    await tau.palette("Jotting 2");
    await tabs().toEqual(["a.txt", "Note 2"]);
    await tau.page.reload();
    await tabs().toEqual(["a.txt", "Note 2"]);
    await tau.says("Not on a phone");
    await tau.page.setViewportSize({ width: 600, height: 800 });
    await tau.page.getByText("Not on a phone").waitFor({ state: "detached" });
    await tau.page.setViewportSize({ width: 1280, height: 800 });

    await tau.palette("Be loud");
    await tau.focusIn(tau.page.getByRole("switch", { name: "Be loud" }));
    await tau.press("Space", "Escape");
    await tau.says("In the drawer");
    await box.tau("kit", "off", "test.sample");
    await tabs().toEqual(["a.txt"]);
    expect(await tau.page.getByRole("region", { name: "Bottom panel" }).count()).toBe(0);
    expect(JSON.parse(readFileSync(join(box.home, ".tau/config.json"), "utf8")).kitSettings).toEqual({
      "test.sample/loud": true,
    });
  },
);

journey(
  "with every kit off the page matches safe mode, and turning kits on and off again leaves nothing behind",
  async ({ box, visit }) => {
    const { id } = box.session((session) => session.turns(1));
    const ids = (await box.json<{ id: string }[]>("kit", "list")).map((kit) => kit.id);
    box.config({ extensions: { disabled: ids } });
    await box.tau("quit");
    await box.host("--safe");
    const tau = await visit(id);
    /** Every element and style that the page has, and all that the palette offers. */
    const all = async () => {
      await tau.press("ControlOrMeta+k");
      const row = tau.page.getByRole("option").first();
      await row.waitFor();
      const commands = await row.getAttribute("aria-setsize");
      await tau.press("Escape");
      const page = await tau.page.evaluate(() => ({
        root: document.documentElement.outerHTML.split(">")[0]!.replace(' style=""', ""),
        sheets: [...document.querySelectorAll("link[data-kit]")].map((link) => link.outerHTML),
        icon: document.querySelector("link[rel=icon]")!.getAttribute("href")!.split("/").at(-1),
        elements: [...document.querySelectorAll("#root :not(.sidebar-note, .sidebar-note *, svg *)")].map(
          ({ tagName, classList }) => `${tagName}.${classList[0]}`,
        ),
      }));
      return { commands, ...page };
    };
    await tau.shows("Answer 1.");
    await tau.button("Model: First").waitFor();
    await tau.says("$0.");
    const core = await all();
    // Importing the bundled views is what links their stylesheet.
    const viewsImported = () => tau.page.locator("link[rel=stylesheet][href*=bundled-views]").count();
    expect(await viewsImported()).toBe(0);

    await box.tau("quit");
    await box.host();
    box.config({});
    await tau.list.waitFor();
    expect(await viewsImported()).toBe(1);
    await tau.say("Hello");
    await tau.shows("You said: Hello");
    await tau.settled();
    expect(await all()).not.toEqual(core);
    expect(box.model.requests[0]!.tools).toContain("ask_questions");

    box.config({ extensions: { disabled: ids } });
    await tau.list.waitFor({ state: "detached" });
    await tau.say("Again");
    await tau.shows("You said: Again");
    await tau.settled();
    expect(box.model.requests.at(-1)!.tools).toEqual(["read", "bash", "edit", "write"]);
    // Back to the transcript that was compared.
    await tau.threadMenu("Show the conversation tree");
    await tau.page.getByRole("option", { name: /Answer 1\./ }).click();
    await tau.log.getByText("You said: Hello").waitFor({ state: "detached" });
    await expect.poll(all).toEqual(core);
    expect(box.processes("kit-process")).toEqual([]);
  },
);
