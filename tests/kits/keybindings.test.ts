import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { journey } from "../support/journey.ts";

journey("Keybindings: Pi's file is read and written, and an extension's shortcut runs", async ({ box, visit }) => {
  const path = join(box.agentDir, "keybindings.json");
  box.write(path, { "app.model.select": "alt+m", "app.exit": ["ctrl+q"] });
  box.extension(
    "greeter",
    `export default (pi) => {
      let count = 0;
      pi.registerShortcut("ctrl+alt+g", { description: "Greet", handler: ({ ui }) => ui.notify("Greeting " + ++count) });
      pi.registerShortcut("ctrl+k", { description: "Stumble", handler() { throw new Error("It stumbled"); } });
    };`,
  );
  const release = box.model.hold("Go");
  const tau = await visit();
  const picker = tau.page.getByRole("dialog", { name: "Model" });
  await tau.button("Model: First").and(tau.page.locator("[data-tooltip*='Alt+M'], [data-tooltip*='⌥M']")).waitFor();
  await tau.press("Alt+m");
  await tau.focusIn(picker);
  await tau.press("Escape");

  await tau.say("Go");
  await tau.shows("Under way.");
  await tau.press("Control+Alt+g");
  await tau.shows("Greeting 1");
  release();
  await tau.shows("All done.");
  await tau.settled();
  // The palette keeps its chord.
  await tau.palette("Stumble");
  await tau.shows(/greeter\.ts failed: It stumbled/);
  expect(box.model.prompts).toEqual(["Go"]);

  const record = async (chord: string) => {
    await tau.page
      .getByRole("group", { name: "Show the conversation tree…" })
      .getByRole("button", { name: "Add a shortcut" })
      .click();
    await tau.focusIn(tau.page.getByLabel("Shortcut", { exact: true }));
    await tau.press(chord, "Enter");
  };
  await tau.press("ControlOrMeta+,");
  await tau.page.getByRole("navigation").getByText("Keybindings").click();
  await record("Control+Alt+y");
  await expect
    .poll(() => JSON.parse(readFileSync(path, "utf8")))
    .toEqual({ "app.model.select": "alt+m", "app.exit": ["ctrl+q"], "app.session.tree": "ctrl+alt+y" });

  box.write(path, "{ broken");
  await tau.says(`${path} cannot be read`);
  await record("Alt+y");
  await tau.button("Copy the message").waitFor();
  expect(readFileSync(path, "utf8")).toBe("{ broken");
});
