import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { TauPage } from "../../support/browser.ts";
import { bash } from "../../support/journey.ts";
import { Lan } from "../../support/namespaces.ts";
import { ScratchCa } from "../../support/scratch-ca.ts";
import { PHONE } from "../phone/finger.ts";
import { standInForTailscale, TAILNET_NAME } from "./tailscale-stand-in.ts";

const digitsOn = ({ page }: TauPage) => page.getByLabel("Pairing digits").filter({ hasText: /\d/ }).textContent();

test("a phone pairs with the host, approves a call, survives a disconnect, and loses access when it is revoked", async () => {
  await using lan = new Lan();
  const [desk, away] = [lan.computer(), lan.computer()];
  const box = await desk.sandbox();
  const tailscale = standInForTailscale(box);
  const ca = new ScratchCa(lan.folder);
  const { cert, key } = ca.issue("tau.test");
  const errand = bash("echo approved >> done.txt");
  const done = join(box.project, "done.txt");
  const thread = await box.tau("run", "--detach", "--access", "ask", errand);

  const owner = await TauPage.open(await desk.browser(), await box.link(), STILL);
  const row = (name: string) => owner.page.getByRole("group", { name, exact: true });
  const dialog = owner.page.getByRole("dialog");
  const field = (name: RegExp) => dialog.getByLabel(name);
  await owner.composer.waitFor();
  await owner.palette("Connections");
  await owner.page.getByRole("switch", { name: "Local network", checked: false }).click();
  await owner.says(`https://${desk.address}:7470`);
  await owner.says("No address has a trusted certificate");
  await audit(owner, "network access");
  await owner.button("Pair a device…").click();
  await owner.says("A browser will warn");
  await owner.button("Cancel the link").click();
  await dialog.waitFor({ state: "detached" });

  await row("Tailscale Serve").getByRole("button", { name: "Set up…" }).click();
  await owner.says("tailscale serve --bg 7471");
  await owner.button("Check").click();
  await owner.says("Tailscale Serve does not forward to Tau yet");
  await audit(owner, "Tailscale Serve");
  tailscale.serve(7471);
  await owner.button("Check").click();
  await dialog.getByText(`Tau is at https://${TAILNET_NAME}`).waitFor();
  await owner.button("Done").click();
  await dialog.waitFor({ state: "detached" });
  await owner.page.getByRole("switch", { name: "Tailscale", checked: true }).click();
  await owner.says("No address has a trusted certificate");

  await row("Your own certificate").getByRole("button", { name: "Set up…" }).click();
  await field(/^Certificate/).fill(cert);
  await owner.button("Save").click();
  await dialog.getByRole("alert").getByText("does not contain a PEM private key").waitFor();
  await audit(owner, "your own certificate");
  await field(/^Private key/).fill(key);
  await owner.press("Enter");
  await dialog.waitFor({ state: "detached" });
  await owner.says("From Scratch CA");

  await owner.button("Pair a device…").click();
  const link = (await dialog.locator("code").textContent())!;
  expect(link).toMatch(/^https:\/\/tau\.test:7470\/#pair=/);
  const phone = await TauPage.open(await away.browser({ ca, names: { "tau.test": desk.address } }), link, PHONE);
  expect(await digitsOn(phone)).toBe(await digitsOn(owner));
  await owner.says(`The request came from ${away.address}, with your pairing link.`);
  await owner.button("Allow").click();

  await phone.list.getByText(/^use bash/).tap();
  await phone.button("Allow once").waitFor();
  expect([await box.status(thread), existsSync(done)]).toEqual(["waiting", false]);
  await phone.button("Allow once").tap();
  await phone.shows("The tool gave");
  await phone.settled();
  expect(readFileSync(done, "utf8")).toBe("approved\n");

  // The link is cut while a reply streams, and a prompt is on its way when the connection dies.
  const send = async (text: string) => {
    await phone.composer.fill(text);
    await phone.button(/^(Send|Queue)/).tap();
  };
  const finish = box.model.hold("Take your time");
  await send("Take your time");
  await phone.shows("Under way.");
  away.cut();
  await send("And then this");
  finish();
  await expect.poll(() => box.transcript(thread)).toContain("assistant: Under way. All done.");
  await expect.poll(() => away.run("ss", "-tnH", "dst", desk.address)).toMatch(/ESTAB\s+\d+\s+[1-9]\d{2,}/);
  away.dropConnections();
  expect(await phone.log.innerText()).not.toContain("All done.");
  away.heal();
  await phone.shows("You said: And then this");
  await phone.settled();
  expect(
    (await phone.log.innerText()).match(/Take your time|Under way\.|All done\.|(You said: )?And then this/g),
  ).toEqual(["Take your time", "Under way.", "All done.", "And then this", "You said: And then this"]);
  expect(box.model.prompts.filter((prompt) => prompt !== errand)).toEqual(["Take your time", "And then this"]);

  const paired = owner.page.getByRole("group").filter({ hasText: `Connected from ${away.address}` });
  await paired.getByRole("button", { name: /^More/ }).click();
  await owner.choose("Revoke…");
  await owner.button("Revoke").click();
  await phone.says("This device is no longer paired");
  await owner.says("No device is paired");
  expect(await phone.page.locator("body").innerText()).not.toContain("And then this");
  await phone.page.reload();
  await phone.says("This device is no longer paired");
  expect([...owner.faults, ...phone.faults]).toEqual([]);
});
