import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { readOnce } from "../../../machines/client/link/watching.ts";
import type { Peer } from "../../../machines/protocol/actor.ts";
import type { Invitation } from "../../../machines/protocol/connections.ts";
import type { Frame } from "../../../machines/protocol/frames.ts";
import { host } from "../../../machines/protocol/host.ts";
import { kits } from "../../../machines/protocol/kits.ts";
import { modelsOf } from "../../../machines/protocol/models.ts";
import { settingsOf } from "../../../machines/protocol/settings.ts";
import { decode } from "../../../transports/codec.ts";
import { audit, STILL } from "../../support/audit.ts";
import { TauPage } from "../../support/browser.ts";
import { bash, journey } from "../../support/journey.ts";
import { use, writeKit } from "../../support/kits.ts";
import { pairedPeer } from "./devices.ts";

const READ_ONLY = "This device has read-only access.";

/** Fills with what the page asks for or watches from its next load on, and is not allowed. */
function forbiddenTo(page: Page): string[] {
  const asked = new Map<unknown, string>();
  const refused: string[] = [];
  const framesOf = (payload: unknown) => decode(payload as Buffer) as Frame[];
  page.on("websocket", (socket) => {
    socket.on("framesent", ({ payload }) => {
      for (const frame of framesOf(payload)) {
        if (frame.is === "ask") asked.set(frame.id, `${frame.to} ${frame.type}`);
        if (frame.is === "watch") asked.set(frame.watch, frame.to);
      }
    });
    socket.on("framereceived", ({ payload }) => {
      for (const frame of framesOf(payload))
        if ((frame.is === "refused" || frame.is === "ended") && frame.code === "forbidden")
          refused.push(asked.get(frame.is === "refused" ? frame.id : frame.watch)!);
    });
  });
  return refused;
}

journey(
  "a Read-only page shows threads and their agents live, and explains why it cannot act",
  async ({ box, browser }) => {
    box.git("init", "-q");
    box.git("commit", "-q", "--allow-empty", "-m", "First");
    box.model.on(/The task:\nRead everything$/, (_, reply) => (reply.say("Still reading. "), new Promise(() => {})));
    const thread = await box.send(use("agent_spawn", { name: "slow", task: "Read everything" }));
    const link = (await box.json<Invitation>("pair", "--access", "read-only")).links[0]!.url;
    const device = await TauPage.open(browser, link, STILL);
    const { page } = device;
    onTestFinished(() => page.context().close());
    await box.tau("pair", "allow", (await page.getByLabel("Pairing digits").filter({ hasText: /\d/ }).textContent())!);
    await device.list.waitFor();

    const refused = forbiddenTo(page);
    await page.goto(link.replace(/#.*/, `?thread=${thread}`));
    await device.says("This device cannot send prompts.");
    await box.tau("run", "--thread", thread, "Watched from afar");
    await device.shows("You said: Watched from afar");
    await device.button("1 agent working").click();
    await page.getByRole("region", { name: "Agent tree" }).getByText("Read everything").waitFor();
    for (const name of ["Stop all", "Stop slow", /^New thread/])
      await expect.poll(() => device.button(name).first().getAttribute("aria-description")).toBe(READ_ONLY);
    await box.tau("run", "--detach", "--access", "ask", "--thread", thread, bash("echo approved"));
    await device.says("This device cannot answer.");
    await page.locator(".question[data-ready]").waitFor();
    expect(await device.button("Allow once").isDisabled()).toBe(true);
    await audit(device, "a Read-only thread");

    await page.locator("h1 button").click();
    const entry = (name: string) => page.getByRole("menuitem", { name });
    await entry(READ_ONLY).waitFor();
    expect([await entry("Rename…").isDisabled(), await entry("Export as Markdown").isDisabled()]).toEqual([
      true,
      false,
    ]);
    await device.press("Escape");
    await page.getByRole("menu").waitFor({ state: "detached" });
    await device.press("ControlOrMeta+p");
    await page.locator(".toast", { hasText: READ_ONLY }).waitFor();
    await device.press("ControlOrMeta+k");
    const palette = page.getByRole("dialog", { name: "Command palette" });
    for (const name of ["Stop the agent", "Preview a page", "Show a race…"]) {
      await palette.locator("input:focus").fill(name);
      await palette.getByRole("option", { name: new RegExp(`^${name}`), disabled: true }).waitFor();
    }
    await device.press("Escape");
    await palette.waitFor({ state: "detached" });

    await device.button("Settings").click();
    const pages = page.locator(".settings-list .button");
    await pages.first().waitFor();
    for (const name of await pages.all()) {
      await name.click();
      await page.getByRole("heading", { level: 2, name: (await name.textContent())!, exact: true }).waitFor();
      await page.locator(".settings-page > .empty, .settings-part > :not(.callout, .skeleton)").first().waitFor();
    }
    await pages.first().click();
    await page.getByRole("heading", { level: 2, name: "General" }).waitFor();
    expect(await page.getByRole("switch").first().isDisabled()).toBe(true);
    await audit(device, "Read-only Settings");

    await page.setViewportSize({ width: 390, height: 760 });
    await page.goto(link.replace(/#.*/, `?thread=${thread}`));
    await device.says("This device cannot answer.");
    // A click alone, as a finger's is, with no pointer resting there. The tooltips' code comes late.
    await expect
      .poll(async () => {
        await device.button("Terminal").dispatchEvent("click");
        return page.locator(".tooltip").allTextContents();
      })
      .toEqual([READ_ONLY]);
    // That refusal is how a page learns that it has no other machines.
    expect(refused.filter((what) => what !== "machines")).toEqual([]);
    expect(readFileSync(join(box.state, "host.log"), "utf8")).not.toContain(READ_ONLY);
    expect(device.faults).toEqual([]);
  },
);

journey("a Read-only device sees no commands, variables, kit settings or folders outside projects", async ({ box }) => {
  const elsewhere = join(box.home, "elsewhere");
  box.config({
    threads: { idleMinutes: 7 },
    favouriteModels: ["scripted/first"],
    runtimes: {
      work: { like: "codex", command: "/bin/sh", args: ["-c", 'echo "$KEY" >&2; exit 1'], env: { KEY: "SECRET" } },
      gone: { like: "codex", command: "KEY=SECRET codex" },
      SECRET: 5,
    },
    kitSettings: { "some.kit/key": "SECRET" },
  });
  box.piSettings({ shellCommandPrefix: "export KEY=SECRET", transport: "sse" });
  for (const folder of [box.project, elsewhere])
    box.write(join(folder, ".tau/config.json"), { kitSettings: { "some.kit/own": "SECRET" } });
  await box.send("Hello");
  const [reader, writer] = [await pairedPeer(box, "read-only"), await pairedPeer(box, "full")];
  const watch = reader.watch(settingsOf(box.project));
  const seen = () => JSON.stringify(watch.current);
  await expect.poll(seen).toContain('"threads.idleMinutes":7');
  await writer.ask(settingsOf(), "set", { level: "host", key: "threads.idleMinutes", value: 8 });
  await expect.poll(seen).toContain('"threads.idleMinutes":8');
  expect(seen()).toMatch(/"favouriteModels":\["scripted\/first"\].*"pi.transport":"sse"/);
  expect(seen()).not.toContain("SECRET");
  const hosts = await readOnce(reader, settingsOf());
  for (const folder of [elsewhere, join(box.home, "missing")])
    expect(await readOnce(reader, settingsOf(folder))).toEqual(hosts);

  // Why a program or a kit does not start can quote them too.
  const failing = writeKit(box, "failing", { "host.ts": 'export default () => { throw new Error("SECRET") }' });
  await box.attempt("kit", "install", "--yes", failing);
  const looks = [
    (peer: Peer) => readOnce(peer, settingsOf(box.project)),
    (peer: Peer) => peer.ask(modelsOf("work"), "refresh", {}),
    (peer: Peer) => readOnce(peer, modelsOf("work")),
    (peer: Peer) => peer.ask(modelsOf("gone"), "refresh", {}),
    (peer: Peer) => readOnce(peer, kits),
  ];
  for (const look of looks) {
    await expect.poll(async () => JSON.stringify(await look(writer))).toContain("SECRET");
    expect(JSON.stringify(await look(reader))).not.toContain("SECRET");
  }
  expect(await readOnce(reader, modelsOf("work"))).toMatchObject({ program: { state: "failed" } });
  expect(JSON.stringify(await readOnce(reader, host))).not.toContain("SECRET");
});
