import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { audit, STILL } from "../../support/audit.ts";
import type { TauPage } from "../../support/browser.ts";
import { journey } from "../../support/journey.ts";
import { gzipped, releaseServer, stalled, zipOf } from "../../support/release-server.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const SDK = "@agentclientprotocol/sdk";
const STAND_IN = readFileSync(inRoot("tests/system/antigravity/stand-in.ts"), "utf8").replace(
  SDK,
  import.meta.resolve(SDK),
);

function archiveOf(version: string): Promise<Buffer> {
  return zipOf(
    ["agy_acp_server.par", `#!/bin/sh\nexec "${process.execPath}" "$(dirname "$0")/agent.mts" ${version} "$@"\n`],
    ["agent.mts", STAND_IN],
    ["localharness_external", randomBytes(3_900_000), { level: 0 }],
  );
}

const offering = (release: object) => ({ kitSettings: { "tau.acp/antigravityRelease": release } });
const folderOf = (box: Sandbox, runtime = "antigravity") => join(box.state, "runtimes", runtime);
const releasesIn = (box: Sandbox) => readdirSync(join(folderOf(box), "releases"));
const rowOf = ({ page }: TauPage, name = "Google's server") => page.getByRole("group", { name, exact: true });
const click = (tau: TauPage, name: string) => rowOf(tau).getByRole("button", { name, exact: true }).click();
const confirm = ({ page }: TauPage, name: string) => page.getByRole("dialog").getByRole("button", { name }).click();
const ask = async (box: Sandbox, ...args: string[]) => JSON.parse(await box.tau("run", ...args, "hello"));

async function openCard(tau: TauPage) {
  await tau.palette("Providers");
  await tau.button("Set up Antigravity").or(rowOf(tau, "Antigravity").getByRole("button")).click();
}

journey(
  "Antigravity is downloaded from its card, signs in, and runs with its own home folder",
  async ({ box, visit }) => {
    const [server, google] = [await releaseServer(), await releaseServer()];
    const consent = Promise.withResolvers<ServerResponse>();
    google.answer = consent.resolve;
    box.env.SIGN_IN_PAGE = google.publish("consent", Buffer.of()).url;
    const runtimes = { second: { like: "antigravity" } };
    box.config({ ...offering(server.publish("1.0.0", await archiveOf("1.0.0"))), runtimes });
    const usersHome = join(box.home, ".gemini");
    box.write(join(usersHome, "skills/mine/SKILL.md"), "Mine");
    box.write(join(usersHome, "settings.json"), {
      mcpServers: { notes: { command: "notes" }, unsupported: { type: "sse", url: "http://127.0.0.1/sse" } },
    });
    const usersFiles = readdirSync(usersHome, { recursive: true });

    const tau = await visit(undefined, STILL);
    await openCard(tau);
    await tau.says(/Version 1\.0\.0 is 4 MB from 127/);
    expect(server.requests).toEqual([]);

    server.answer = stalled;
    await tau.button("Download").dblclick({ delay: 50 });
    await tau.says("2 of 4 MB");
    await audit(tau, "downloading");
    await tau.press("Enter");
    await tau.says(/Version 1\.0\.0 is 4 MB/);
    expect(releasesIn(box)).toEqual([]);

    server.answer = gzipped;
    await click(tau, "Download");
    await tau.says("Version 1.0.0 is installed.");
    await rowOf(tau, "Status").getByText("Sign-in needed").waitFor();
    await tau.button("Sign in…").click();
    await tau.page.getByRole("link", { name: /^Open 127/ }).waitFor();
    (await consent.promise).end("a token");
    await rowOf(tau, "Status").getByText("1 model · version 1.0.0").waitFor();

    expect(await ask(box, "--runtime", "antigravity")).toEqual({
      version: "1.0.0",
      args: process.platform === "linux" ? ["--uid="] : [],
      home: join(folderOf(box), "gemini-home"),
      skills: ["built-in", "mine"],
      by: "new",
      servers: ["tau", "notes"],
    });
    expect(readdirSync(usersHome, { recursive: true })).toEqual(usersFiles);
    expect((await box.attempt("run", "--runtime", "second", "hello")).stderr).toContain("not signed in");
    box.write(join(folderOf(box, "second"), "gemini-home/token"), "another");
    expect((await ask(box, "--runtime", "second")).home).toBe(join(folderOf(box, "second"), "gemini-home"));

    await tau.button("Sign out…").click();
    await confirm(tau, "Sign out");
    await rowOf(tau, "Status").getByText("Sign-in needed").waitFor();
    await click(tau, "Remove…");
    await confirm(tau, "Remove");
    await rowOf(tau, "Status").getByText("Not installed").waitFor();
    await tau.says(/Version 1\.0\.0 is 4 MB/);
    expect(releasesIn(box)).toEqual([]);
    await expect.poll(() => box.processes("agent.mts")).toEqual([]);
  },
);

journey("an update survives a wrong archive and a crash, and waits for the running turn", async ({ box, visit }) => {
  const server = await releaseServer();
  box.config(offering(server.publish("1.9.0", await archiveOf("1.9.0"))));
  box.write(join(folderOf(box), "gemini-home/token"), "a token");
  box.write(join(box.home, ".gemini/config/mcp_config.json"), { mcpServers: { notes: { command: "notes" } } });
  let tau = await visit(undefined, STILL);
  await openCard(tau);
  await click(tau, "Download");
  await rowOf(tau, "Status").getByText("version 1.9.0").waitFor();
  const before = releasesIn(box);

  box.config(offering(server.publish("1.10.0", await archiveOf("1.10.0"))));
  await tau.says("1.10.0 is available");
  server.answer = (response, archive) => response.end(Buffer.alloc(archive.length));
  await click(tau, "Update");
  await tau.says(/SHA-256 checksum does not match.*1\.9\.0 stays in use/);
  await audit(tau, "failed");

  server.answer = stalled;
  await click(tau, "Update");
  await tau.says("2 of 4 MB");
  await box.killAll();
  expect(releasesIn(box)).toEqual(before);
  await tau.page.close();

  server.answer = gzipped;
  tau = await visit(undefined, STILL);
  await tau.says("Antigravity 1.10.0 is available.");
  await tau.button("Show").click();
  const thread = await box.tau("run", "--detach", "--runtime", "antigravity", "hold");
  await expect.poll(async () => (await box.transcript(thread)).join()).toContain('"version":"1.9.0"');
  await click(tau, "Update");
  await tau.says("Version 1.10.0 takes over once no Antigravity turn runs.");
  expect(await box.status(thread)).toBe("running");
  await box.tau("stop", thread);
  await rowOf(tau, "Status").getByText("version 1.10.0").waitFor();
  await tau.says("Version 1.10.0 is installed.");
  expect(releasesIn(box)).toHaveLength(1);
  expect(await ask(box, "--thread", thread)).toMatchObject({
    version: "1.10.0",
    by: "load",
    servers: ["tau", "notes"],
  });
});

journey(
  "the card offers no download while offline, and even a trusted project cannot configure one",
  async ({ box, visit }) => {
    const server = await releaseServer();
    box.write(join(box.project, ".tau/config.json"), offering(server.publish("9.0.0", await archiveOf("9.0.0"))));
    box.write(join(box.agentDir, "trust.json"), { [box.project]: true });
    const tau = await visit(undefined, STILL);
    await openCard(tau);
    await tau.says("Tau does not reach dl.google.com while TAU_OFFLINE is set.");
    expect(await tau.button("Download").isDisabled()).toBe(true);
    await audit(tau, "offline");
    expect(existsSync(join(folderOf(box), "releases"))).toBe(false);
  },
);
