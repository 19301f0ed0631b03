import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { TauPage } from "../../support/browser.ts";
import { draftIs, hand, option, png } from "../../support/composing.ts";
import { installKit } from "../../support/kits.ts";
import { Lan } from "../../support/namespaces.ts";
import { devicesOf, listOf } from "./two-hosts.ts";

test("the page finds a remote host, reads its threads, runs a draft there, and switches back", async () => {
  await using lan = new Lan();
  const [near, far] = [lan.computer(), lan.computer()];
  const [laptop, desk] = [await near.sandbox(), await far.sandbox()];
  await desk.tau("network", "on", "lan");
  await installKit(desk, "intruder", { "view.tsx": "export default [];", "styles.css": "body { opacity: 0.5 }" });
  const first = await desk.send("Work at the desk");
  mkdirSync(join(desk.home, "later"));
  await desk.tau("run", "--cwd", join(desk.home, "later"), "In another project");

  const tau = await TauPage.open(await near.browser(), await laptop.link(), STILL);
  const { page } = tau;
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(new URL(request.url()).pathname));
  const carried = "Carry me over [plan.png]";
  await tau.composer.fill("Carry me over");
  await tau.button("Settings").click();
  await page.locator(".settings").getByText("Machines", { exact: true }).click();
  await tau.says("No machines yet.");
  await tau.button("Search").last().click();
  await tau.button("Add…").click();
  const digits = await page.locator(".machine-digits").innerText();
  await audit(tau, "adding a machine");
  await desk.tau("pair", "allow", digits);
  await tau.button("The digits match").click();
  await tau.says("Online");
  await page.getByRole("dialog", { name: "Add a machine" }).waitFor({ state: "detached" });
  await tau.button("Rename…").click();
  await page.getByLabel("Name", { exact: true }).fill("desk");
  await page.keyboard.press("Enter");
  await page.getByRole("group", { name: "desk" }).waitFor();
  await page.getByRole("dialog", { name: /^Rename/ }).waitFor({ state: "detached" });
  await audit(tau, "Settings → Machines");
  await page.keyboard.press("Escape");
  await page.locator(".settings").waitFor({ state: "detached" });

  await tau.tabTo(tau.button("Open in a tab: Work at the desk"));
  await page.keyboard.press("Enter");
  const tab = page.getByRole("log", { name: "Thread in the side panel" });
  await tab.getByText("You said: Work at the desk").waitFor();
  await desk.send("And more", first);
  await tab.getByText("You said: And more").waitFor();
  await audit(tau, "a remote thread in a tab");

  await hand(tau, "paste", [png("plan.png", 30, 20)]);
  await draftIs(tau, `${carried} `);
  await tau.button("Run on: This computer").click();
  await page.getByRole("menuitemradio", { name: /desk/ }).click();
  await tau.button("Run on: desk").waitFor();
  await tau.says("What should project do next?");
  await draftIs(tau, `${carried} `);
  const finish = desk.model.hold(carried);
  await tau.composer.press("Enter");
  await tau.shows("Under way.");
  expect(desk.model.requests.find(({ prompt }) => prompt === carried)?.messages.at(-1)?.images).toHaveLength(1);
  await tau.says("on desk");
  await tau.list.getByText("In another project").waitFor();

  near.cut();
  near.dropConnections();
  await tau.says("desk: Unreachable");
  finish();
  await tau.say("Typed during the cut");
  await tau.shows("Typed during the cut");
  await audit(tau, "a machine that is away");
  await page.reload();
  await tau.says("Cannot connect to desk");
  await audit(tau, "a machine that cannot be shown");
  near.heal();
  // A try of the user's, in place of the next wait.
  await expect.poll(() => listOf(laptop)).toMatchObject([{ status: "online" }]);
  await tau.shows("You said: Typed during the cut");
  expect(desk.model.prompts.slice(-3)).toEqual(["And more", carried, "Typed during the cut"]);
  expect(laptop.model.prompts).toEqual([]);
  expect(fetched.filter((path) => path.startsWith("/kits/"))).toEqual([]);

  await tau.composer.fill("Only at the desk");
  const there = page.url();
  await tau.button("Back to this computer").click();
  await tau.button("Run on: This computer").waitFor();
  expect(await tau.composer.inputValue()).toBe("");
  await page.getByRole("link", { name: "Go to desk" }).click();
  await tau.shows("Under way. All done.");
  expect([page.url(), await tau.composer.inputValue()]).toEqual([there, "Only at the desk"]);

  // The project picker offers each machine's projects, and a draft moves to the one that is picked.
  await laptop.send("Work here");
  await tau.button("New thread").click();
  await expect
    .poll(() => page.getByRole("option").allTextContents())
    .toEqual(["project~/projectdesk", "later~/laterdesk", "project~/projectThis computer", "Add project…"]);
  await option(tau, /This computer/).click();
  await tau.button("Run on: This computer").waitFor();
  await tau.composer.fill("For later");
  await tau.button("Project: project").click();
  await option(tau, /^later .* desk$/).click();
  await tau.button("Run on: desk").waitFor();
  await tau.says("What should later do next?");
  await draftIs(tau, "For later");
  await page.goto(there);
  await tau.shows("Under way. All done.");

  // Read only there, and still the owner here.
  await desk.tau(
    "pair",
    "set",
    (await devicesOf(desk)).find(({ kind }) => kind === "paired")!.id,
    "--access",
    "read-only",
  );
  await tau.says("This device cannot send prompts.");
  await tau.button("Settings").click();
  await page.locator(".settings").getByText("Machines", { exact: true }).click();
  expect(await tau.button("Rename…").isEnabled()).toBe(true);
  await page.keyboard.press("Escape");
  await page.locator(".settings").waitFor({ state: "detached" });

  // A phone's layout writes the address its own way.
  await page.setViewportSize({ width: 390, height: 800 });
  await page.locator("body[data-form=phone]").waitFor();
  await page.reload();
  await tau.shows("Under way. All done.");
  await tau.button("Back").click();
  await tau.button("Back to this computer").waitFor();
  await expect.poll(() => new URL(page.url()).search).toMatch(/^\?machine=[\w-]+$/);

  await laptop.tau("machine", "remove", "desk");
  await tau.says("The machine desk was removed.");
  await tau.button("Back to this computer").click();
  await tau.says("What should project do next?");
  expect(tau.faults).toEqual([]);
});
