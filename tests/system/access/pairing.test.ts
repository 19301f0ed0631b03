import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { raceAt, races } from "../../../kits/race/protocol.ts";
import { terminalsOf } from "../../../kits/terminal/protocol.ts";
import { readOnce } from "../../../machines/client/link/watching.ts";
import type { ConnectionList, Invitation } from "../../../machines/protocol/connections.ts";
import { parsePairingLink } from "../../../machines/protocol/pairing-link.ts";
import { threadAt } from "../../../machines/protocol/thread.ts";
import { threads } from "../../../machines/protocol/threads.ts";
import { audit, STILL } from "../../support/audit.ts";
import { TauPage } from "../../support/browser.ts";
import { journey } from "../../support/journey.ts";
import { askAs, pairedPeer, peerWith } from "./devices.ts";

async function digitsOn({ page }: TauPage): Promise<string> {
  const digits = page.getByLabel("Pairing digits").filter({ hasText: /\d/ });
  return (await digits.textContent())!;
}

journey("an owner pairs a browser, limits it to reading, and revokes it", async ({ box, browser, visit }) => {
  box.git("init", "-q");
  box.git("commit", "-q", "--allow-empty", "-m", "First");
  const thread = await box.send("Hello");
  const owner = await visit(thread, STILL);
  const second = await visit(thread, STILL);
  await owner.palette("Connections");
  await owner.button("Pair a device…").click();
  const link = (await owner.page.getByRole("dialog").locator("code").textContent())!;
  await audit(owner, "the link");

  const device = await TauPage.open(browser, link.replace("#", `?thread=${thread}#`), STILL);
  onTestFinished(() => device.page.context().close());
  const digits = await digitsOn(device);
  expect([await digitsOn(owner), await digitsOn(second)]).toEqual([digits, digits]);
  expect(device.page.url()).not.toContain("pair=");
  await audit(device, "asking to pair");
  await owner.page.getByRole("dialog", { name: "Pair a device" }).waitFor({ state: "detached" });
  await audit(owner, "the request");
  // What the owner was typing answers nothing, and closing the dialog leaves the request waiting.
  await second.focusIn(second.page.getByLabel("Pairing digits"));
  await second.press("y", "Space", "Enter");
  await owner.button("Close").click();
  await owner.button("Answer…").click();
  // The two browsers of the owner have taken the first names. A second request waits behind this one.
  const name = owner.page.getByLabel("Device name");
  expect(await name.inputValue()).toBe("Chrome on Linux (3)");
  const stranger = await askAs(box, "Chrome on Linux", (await box.json<Invitation>("pair")).code);
  await owner.says("1 other device also wants to pair");
  await audit(owner, "two requests");
  await box.tau("pair", "deny", stranger.digits);
  await expect(stranger.outcome).rejects.toThrow("denied");
  await name.fill("Kitchen tablet");
  await owner.button("Allow").click();
  await second.page.getByRole("dialog", { name: "A device asks to pair" }).waitFor({ state: "detached" });

  // Full: daily work, but nothing of the owner's.
  await device.say("From the phone");
  await device.shows("You said: From the phone");
  await device.settled();
  await device.tool("Files");
  await device.page.getByRole("tabpanel", { name: "Files" }).waitFor();
  await device.page.goto(link.replace(/#.*/, `?thread=${thread}&settings=connections`));
  await device.says("Paired as Full");
  expect(await device.button("Pair a device…").count()).toBe(0);

  const row = (name: string) => owner.page.getByRole("group", { name, exact: true });
  await row("Kitchen tablet").getByRole("button", { name: /^More/ }).click();
  await owner.choose("Rename…");
  await owner.page.getByLabel("Name", { exact: true }).fill("Phone");
  await owner.press("Enter");
  await row("Chrome on Linux (2)").waitFor();
  await row("Phone").getByRole("button", { name: "Access: Full" }).click();
  await owner.choose("Read only");
  await device.says("Paired as Read only");
  await audit(owner, "Connections");

  await row("Phone").getByRole("button", { name: /^More/ }).click();
  await owner.choose("Revoke…");
  await owner.button("Revoke").click();
  await device.says("This device is no longer paired");
  await device.page.reload();
  await device.says("Its access was revoked or has expired.");
  await audit(device, "revoked");

  // It may ask again without a link, and a denial says so.
  await device.button("Ask to pair").click();
  await box.tau("pair", "deny", ...(await digitsOn(device)).split(" "));
  await device.says("The pairing request was denied.");
  await audit(device, "denied");

  // A sign-in link makes it the owner's with a new token, and such a browser can be signed out.
  await device.page.evaluate((hash) => (location.hash = hash), new URL(await box.link()).hash);
  await device.button("Pair a device…").waitFor();
  await owner.button("Revoke all…").click();
  await owner.button("Revoke").click();
  for (const other of [device, second]) await other.says("This browser has been signed out");
  expect((await box.json<ConnectionList>("pair", "list")).devices).toMatchObject([{ kind: "browser" }]);
  expect(device.faults).toEqual([]);
});

journey("`tau pair` asks on a terminal, and manages devices without one", async ({ box }) => {
  const onTerminal = async (typed: string) => {
    // util-linux's `script` gives the command a real pseudo-terminal.
    const { child, output, ended } = box.spawn("script", ["-qefc", '"$NODE" "$TAU" pair --expires 30', "/dev/null"], {
      env: { NODE: process.execPath, TAU: inRoot("dist/tau.js") },
    });
    await expect.poll(() => output.stdout).toContain("Waiting…");
    const { code } = parsePairingLink(/http:\S+/.exec(output.stdout)![0]);
    const { digits, outcome } = await askAs(box, "Laptop", code);
    await expect.poll(() => output.stdout).toContain("[y/N]");
    expect(output.stdout).toContain(`${digits.slice(0, 3)} ${digits.slice(3)}`);
    child.stdin!.write(typed);
    return [
      (await ended).code,
      await outcome.then(
        ({ access }) => access,
        ({ message }) => message,
      ),
    ];
  };
  for (const no of ["\n", "\u0003"]) expect(await onTerminal(no)).toEqual([1, "The pairing request was denied."]);
  expect(await onTerminal("y\n")).toEqual([0, "write"]);
  expect(await box.tau("pair", "list")).toMatch(/^\w{12} +Full +last seen .* after 30 days unused +Laptop$/);

  await box.tau("pair", "set", "Laptop", "--name", "Old laptop", "--access", "read-only", "--expires", "never");
  const waiting = await askAs(box, "Tablet", (await box.json<Invitation>("pair")).code);
  expect(await box.tau("pair", "list")).toMatch(/Waiting .* Tablet\n.*Read only .*never expires +Old laptop$/);
  expect(await box.attempt("pair", "allow", "12345")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no waiting request 12345"),
  });
  expect(await box.attempt("pair", "revoke")).toMatchObject({ code: 2 });
  expect(await box.tau("pair", "revoke", "Old laptop")).toBe("Old laptop is revoked.");

  const hostFile = () => readFileSync(join(box.state, "host.json"), "utf8");
  const before = hostFile();
  await box.tau("pair", "rotate-token");
  expect(hostFile()).not.toBe(before);
  await box.tau("pair", "revoke", "--all");
  await expect(waiting.outcome).rejects.toThrow("denied");
});

journey(
  "revoking a device stops its turn and race, holds its prompts and closes its terminals, and affects no other device",
  async ({ box }) => {
    box.model.hold("Mine");
    const release = box.model.hold("Owner's");
    const [owners, own] = [await box.send("Owner's"), crypto.randomUUID()];
    const [phone, owner] = [await pairedPeer(box, "full"), peerWith(box)];
    await phone.ask(threads, "start", { id: own, cwd: box.project, text: "Mine" });
    await phone.ask(threadAt(owners), "prompt", { text: "Queued" });
    await box.send("Kept", owners);
    await phone.ask(terminalsOf(owners), "open", { cwd: box.project });
    const kept = await owner.ask(terminalsOf(owners), "open", { cwd: box.project });
    box.git("init", "-q");
    box.git("commit", "-q", "--allow-empty", "-m", "First");
    const entries = ["a", "b"].map((label) => ({ runtime: "pi", label }));
    const race = crypto.randomUUID();
    await phone.ask(races, "start", { id: race, cwd: box.project, entries, prompt: { text: "Mine" } });
    await expect.poll(() => box.model.prompts).toContain("Mine");

    await box.tau("pair", "revoke", "full");
    await expect.poll(() => readOnce(owner, terminalsOf(owners))).toMatchObject([{ id: kept }]);
    await expect.poll(() => box.status(own)).toBe("idle");
    await expect
      .poll(async () => (await readOnce(owner, raceAt(race))).entrants.map(({ problem }) => problem))
      .toEqual(["It was stopped.", "It was stopped."]);
    release();
    await expect.poll(() => box.transcript(owners)).toContain("assistant: You said: Kept");
    expect((await box.transcript(owners)).at(-1)).toBe("held: Queued");
  },
);
