import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { TauPage } from "../../support/browser.ts";
import { Lan } from "../../support/namespaces.ts";
import { pairedHosts } from "./paired.ts";

test("the page continues a thread on a remote host, brings its work back, and runs a race there", async () => {
  await using lan = new Lan();
  const { near, laptop, desk } = await pairedHosts(lan);
  desk.model.on("Improve it", ({ model, results }, reply) =>
    results.length === 0 ? reply.call("bash", { command: `echo ${model} >> a.txt` }) : reply.say("Improved."),
  );
  const tau = await TauPage.open(await near.browser(), await laptop.link(), STILL);
  const { page } = tau;
  const palette = page.getByRole("dialog", { name: "Command palette" });
  await tau.say("Remember the word pelican");
  await tau.shows("You said: Remember the word pelican");
  await tau.settled();
  await tau.palette("Continue on another machine");
  await tau.pick("desk");
  await tau.button("Back to this computer").waitFor();
  await tau.shows("You said: Remember the word pelican");
  await tau.say("Improve it");
  await tau.shows("Improved.");
  await tau.settled();
  await tau.palette("Bring this thread's work back");
  const branch = /tau\/\S+(?=\.$)/.exec(await page.getByText(/^Its work is on this computer/).innerText())![0];
  expect(laptop.git("show", `${branch}:a.txt`)).toBe("one\nfirst\n");

  await tau.button("Back to this computer").click();
  await tau.button("Back to this computer").waitFor({ state: "detached" });
  await tau.shows("You said: Remember the word pelican");
  await tau.press("ControlOrMeta+Shift+o");
  await page
    .getByRole("option", { name: /This computer/ })
    .first()
    .click();
  await tau.says("What should project do next?");
  for (const model of ["First", "Second"]) {
    await tau.palette("Race models", model);
    await tau.button(`Remove ${model}`).waitFor();
    await palette.waitFor({ state: "detached" });
  }
  await page.getByRole("textbox", { name: "Check" }).fill("grep second a.txt");
  await tau.button("Race on: This computer").click();
  await tau.choose("desk");
  await tau.button("Race on: desk").waitFor();
  await page.reload();
  await tau.button("Race on: desk").waitFor();
  await tau.say("Improve it");
  const winner = page.getByRole("region", { name: "2. Second" });
  await winner.getByText("Winner").waitFor();
  await winner.getByText("on desk").waitFor();

  await page.setViewportSize({ width: 390, height: 800 });
  await page.locator("body[data-form=phone]").waitFor();
  await winner.getByRole("button", { name: "Keep" }).click();
  await winner.getByText("Kept").waitFor();
  await audit(tau, "a race on a phone");
  expect(readFileSync(join(laptop.project, "a.txt"), "utf8")).toBe("one\nsecond\n");
  expect(tau.faults).toEqual([]);
});
