import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { findHost } from "../../../actors/cli/reach-host.ts";
import { agentTools } from "../../../kits/agent-tools/protocol.ts";
import { readOnce } from "../../../machines/client/link/watching.ts";
import { modelsOf } from "../../../machines/protocol/models.ts";
import { audit, STILL } from "../../support/audit.ts";
import type { TauPage } from "../../support/browser.ts";
import { journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { FORMULA, LABEL, RUNTIME, PackageSources } from "./package-sources.ts";

const AUTOMATIC = { kitSettings: { "tau.agent-tools/automatic": true } };

/** Starts a host, and reaches its kit. */
async function reach(box: Sandbox) {
  await box.tau("link");
  const { peer } = (await findHost({ paths: { hostFile: join(box.state, "host.json") } } as never))!;
  const status = () => readOnce(peer, agentTools);
  return {
    peer,
    status,
    tool: async () => (await status()).tools?.[0],
    run: (kind: "update" | "switch") => peer.ask(agentTools, "run", { tool: RUNTIME, kind }),
  };
}

async function openRuntimes({ page }: TauPage) {
  await page.keyboard.press("ControlOrMeta+,");
  await page.getByRole("navigation").getByText("Providers", { exact: true }).click();
  return page.locator("section", { has: page.getByRole("heading", { name: "Agent updates" }) });
}

const ask = (box: Sandbox, ...more: string[]) => box.tau("run", "--runtime", RUNTIME, ...more);

journey(
  "a new release is announced once, and a failed update keeps its output and the old version",
  async ({ box, visit }) => {
    const sources = await new PackageSources(box).open();
    await sources.installWithNpm("1.0.0");
    sources.publish("1.1.0");
    box.write(join(box.project, ".tau/config.json"), AUTOMATIC);
    box.write(join(box.agentDir, "trust.json"), { [box.project]: true });
    const tau = await visit(undefined, STILL);
    const { page } = tau;
    await tau.says(`${LABEL} 1.1.0 is available.`);
    await tau.says("Keep agents up to date?");
    await tau.press("ControlOrMeta+Shift+m");
    await page.getByRole("option", { name: /^Gemini CLI, .*1\.1\.0 is available$/ }).waitFor();
    await tau.press("Escape");

    await page.reload();
    await tau.composer.waitFor();
    const section = await openRuntimes(tau);
    await section.getByText("Version 1.0.0 · npm · 1.1.0 is available").waitFor();
    await section.getByText("npm install --global --prefix ~/'npm global' @google/gemini-cli@latest").waitFor();
    expect(await page.locator(".toast").count()).toBe(0);
    expect(await section.getByRole("switch").isChecked()).toBe(false);
    expect(sources.requests).toHaveLength(1);

    sources.beforeDownload = () => false;
    await section.getByRole("button", { name: "Update now" }).click();
    const log = page.getByRole("list", { name: "Update history" });
    await log.getByText(`${LABEL} could not be updated. The installed version is 1.0.0.`).waitFor();
    await log.getByText("Output").click();
    await log.getByText(/403 Forbidden/).waitFor();
    await audit(tau, "Agent updates");

    sources.beforeDownload = () => {};
    await section.getByRole("button", { name: "Update now" }).click();
    await log.getByText(`${LABEL} was updated from 1.0.0 to 1.1.0.`).waitFor();
    await section.getByText("Version 1.1.0 · npm · Up to date").waitFor();
    await tau.says("1 model · version 1.1.0");

    sources.publish("1.2.0");
    await section.getByRole("button", { name: "Refresh" }).click();
    await section.getByText("1.2.0 is available").waitFor();
    await section.getByRole("switch").click();
    await log.getByText(`${LABEL} was updated from 1.1.0 to 1.2.0.`).waitFor();
    expect(JSON.parse(readFileSync(join(box.home, ".tau/config.json"), "utf8"))).toMatchObject(AUTOMATIC);
  },
);

journey(
  "an automatic update waits for the turns of every instance, and the next prompt waits for the new version",
  async ({ box }) => {
    const sources = await new PackageSources(box).open();
    await sources.installWithNpm("1.0.0");
    box.config({ ...AUTOMATIC, runtimes: { second: { like: RUNTIME } } });
    const { peer, tool, status } = await reach(box);
    await expect.poll(tool).toMatchObject({ runtimes: [RUNTIME, "second"], newest: "1.0.0" });
    const finish = box.model.hold("Slowly");
    const thread = await box.tau("run", "--runtime", "second", "--detach", "Slowly");
    await expect.poll(() => box.model.requests.map(({ prompt }) => prompt)).toContain("Slowly");

    const [asked, sent] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    sources.beforeDownload = () => (asked.resolve(), sent.promise);
    sources.publish("1.1.0");
    await peer.ask(agentTools, "refresh", {});
    expect(await tool()).toMatchObject({ doing: "waiting", version: "1.0.0" });
    finish();
    await asked.promise;
    await box.send("Meanwhile", thread);
    await expect.poll(() => box.status(thread)).toBe("running");
    sent.resolve();
    await expect
      .poll(() => box.transcript(thread))
      .toEqual(["user: Slowly", "assistant: Answered by 1.0.0", "user: Meanwhile", "assistant: Answered by 1.1.0"]);
    expect((await status()).log).toMatchObject([{ automatic: true, outcome: "done", from: "1.0.0", left: "1.1.0" }]);
    await expect.poll(() => readOnce(peer, modelsOf(RUNTIME))).toMatchObject({ models: [{ name: "Model of 1.1.0" }] });
  },
);

journey(
  "a Homebrew install is updated, is restored if the switch to npm fails, and is replaced by npm once confirmed",
  async ({ box, visit }) => {
    const sources = await new PackageSources(box).open();
    sources.installWithBrew("1.0.0");
    sources.bottle("1.1.0");
    sources.publish("1.2.0");
    box.config(AUTOMATIC);
    const tau = await visit(undefined, STILL);
    const section = await openRuntimes(tau);
    await section.getByText("Version 1.1.0 · Homebrew formula · Homebrew has 1.1.0, npm 1.2.0").waitFor();
    await tau.button("Switch to npm…").click();
    await tau.button("Switch").waitFor();
    await audit(tau, "Switch to npm");
    await tau.button("Cancel").click();
    expect(sources.brewCalls).toEqual([`upgrade --formula ${FORMULA}`]);

    sources.beforeDownload = () => false;
    await tau.button("Switch to npm…").click();
    await tau.button("Switch").click();
    await tau.says(`${LABEL} could not switch to npm. Homebrew's 1.1.0 is back.`);
    expect(sources.brewCalls.slice(1)).toEqual(
      ["fetch", "uninstall", "reinstall"].map((verb) => `${verb} --formula ${FORMULA}`),
    );
    expect(await ask(box, "Hello")).toBe("Answered by 1.1.0");

    sources.beforeDownload = () => {};
    await tau.button("Switch to npm…").click();
    await tau.button("Switch").click();
    await section.getByText("Version 1.2.0 · npm · Up to date").waitFor();
    expect(sources.hasBrewed).toBe(false);
  },
);

journey(
  "a Homebrew install is restored if the host dies during the switch to npm, or if npm's copy would not be used",
  async ({ box }) => {
    const sources = await new PackageSources(box).open();
    sources.installWithBrew("1.0.0");
    sources.publish("1.1.0");
    box.env.TAU_GEMINI_COMMAND = join(box.home, "homebrew/bin/tiny-agent");
    const first = await reach(box);
    await expect.poll(first.tool).toMatchObject({ toNpm: { version: "1.1.0" } });
    const killed = Promise.withResolvers<void>();
    sources.beforeDownload = () => box.killAll().then(killed.resolve);
    await first.run("switch");
    await killed.promise;
    expect(sources.hasBrewed).toBe(false);

    sources.beforeDownload = () => {};
    const { status, tool, run } = await reach(box);
    await expect.poll(tool).toMatchObject({ source: "formula", version: "1.0.0" });
    expect((await status()).log).toMatchObject([{ kind: "repair", outcome: "done", left: "1.0.0" }]);

    await run("switch");
    await expect
      .poll(async () => (await status()).log[0])
      .toMatchObject({ outcome: "restored", output: expect.stringContaining("would not use npm's copy") });
    expect(await ask(box, "Hello")).toBe("Answered by 1.0.0");
  },
);

journey(
  "no update check is made offline, and no update runs in safe mode or when updates are forbidden",
  async ({ box }) => {
    const sources = await new PackageSources(box).open();
    await sources.installWithNpm("1.0.0");
    sources.publish("1.1.0");
    box.config(AUTOMATIC);
    for (const [variable, newest] of [["TAU_OFFLINE"], ["TAU_NO_RUNTIME_UPDATES", "1.1.0"]] as const) {
      box.env[variable] = "1";
      const { peer, tool, run } = await reach(box);
      await peer.ask(agentTools, "refresh", {});
      const found = await tool();
      expect([found?.version, found?.newest, found?.doing]).toEqual(["1.0.0", newest, undefined]);
      expect(sources.requests.length > 0).toBe(newest !== undefined);
      await expect(run("update")).rejects.toThrow(`while ${variable} is set`);
      await box.tau("quit");
      delete box.env[variable];
    }
    await box.host("--safe");
    await expect((await reach(box)).run("update")).rejects.toThrow(/turned off|no kit/i);
    expect(sources.requests.filter((url) => url.endsWith(".tgz"))).toEqual([]);
  },
);
