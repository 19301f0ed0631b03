import { hash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { type Desktop, desktopJourney as journey } from "../../support/desktop.ts";
import { bash } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";

/** Serves `download` as the update of the app with those resources. The result publishes a version with a content's checksum. */
async function updateFeed(box: Sandbox, resources: string, name: string, download: string) {
  const files: Record<string, string> = { [`/${name}`]: download };
  const feed = createServer(({ url = "" }, response) => {
    const file = files[url.replace(/\?.*/, "").replace("-arm64", "")];
    response.writeHead(file ? 200 : 404).end(file);
  });
  await once(feed.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => feed.close().closeAllConnections());
  const url = `http://127.0.0.1:${(feed.address() as AddressInfo).port}`;
  box.write(join(resources, "app-update.yml"), { provider: "generic", url, updaterCacheDirName: "tau-updater" });
  return (version: string, content = download) =>
    (files["/latest-linux.yml"] = JSON.stringify({
      version,
      files: [{ url: name, sha512: hash("sha512", content, "base64") }],
    }));
}

/** Waits for the window that replaces the first one, and returns its process's NoNewPrivs flag. */
async function flagAfterRelaunch(box: Sandbox, desk: Desktop): Promise<string | undefined> {
  await expect.poll(() => desk.pages).toHaveLength(2);
  await desk.shown();
  return noNewPrivs(box.processes("window.js")[0]!.pid);
}
const noNewPrivs = (pid: number) => /NoNewPrivs:\s(\d)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1];

journey("without a window, `tau app` says why and opens the browser instead", async ({ box, desk }) => {
  const app = (env: NodeJS.ProcessEnv, ...args: string[]) => box.start(["app", ...args], { env }).ended;
  const noDisplay = await app({ DISPLAY: undefined });
  expect(noDisplay.stderr).toContain("no display for Tau's window");
  expect(noDisplay.stdout).toMatch(/Sign in at http:\/\/127\.0\.0\.1:\d+\/\?project=.*#\S+/);

  const broken = join(box.root, "broken");
  box.write(broken, "#!/bin/sh\necho No libnss3 >&2; exit 127");
  chmodSync(broken, 0o755);
  const fell = await app({ TAU_ELECTRON: broken });
  expect(fell).toMatchObject({ code: 0, stdout: expect.stringContaining("Opening Tau in your browser") });
  expect(readFileSync(/See (\S+) for details/.exec(fell.stderr)![1]!, "utf8")).toBe("No libnss3\n");

  expect(await app({}, "missing")).toMatchObject({ code: 2, stderr: expect.stringContaining("There is no folder") });
  expect((await app({ TAU_ELECTRON: "/not/there" })).stderr).toContain("TAU_ELECTRON is set to /not/there");
  expect((await app({}, "--safe")).stderr).toContain("not in safe mode");

  desk.answers.showMessageBox = () => ({ response: 0 });
  expect((await box.spawn(desk.binary, [inRoot("dist/window.js"), "--no-sandbox"]).ended).code).toBe(1);
  expect(desk.made("showMessageBox")[0].message).toContain("sandbox");
  expect(desk.made("BrowserWindow")).toEqual([]);
});

journey(
  "an AppImage's host does not inherit its mount's variables, and the real updater replaces the file",
  async ({ box, desk }) => {
    const installed = join(box.root, "installed");
    const next = `#!/bin/sh\necho started >"${installed}"\n`;
    const mount = join(box.root, ".mount_Tau123456");
    const image = join(box.root, "Tau.AppImage");
    const publish = await updateFeed(box, join(mount, "resources"), "Tau.AppImage", next);
    box.write(
      image,
      `#!/bin/sh\necho "$*" >>"$0.calls"\nexport APPIMAGE="$0" APPDIR="${mount}" LD_LIBRARY_PATH="${mount}/usr/lib"\n` +
        // The window may ask the feed, while the host stays offline.
        `export TAU_OFFLINE="$ELECTRON_RUN_AS_NODE"\n` +
        `exec "${desk.writeBinary(join(mount, "tau-desktop"))}" "$@"\n`,
    );
    chmodSync(image, 0o755);
    let tau = await desk.open([], {
      TAU_ELECTRON: image,
      STAND_IN_RESOURCES: join(mount, "resources"),
    });
    expect(readFileSync(`${image}.calls`, "utf8")).toContain("host --background");
    await tau.say(bash('echo "[$APPIMAGE$LD_LIBRARY_PATH]"'));
    await tau.shows("The tool gave: []");
    await tau.settled();

    // It comes back through its file, since its mount ends with it.
    await tau.palette("Relaunch the window").catch(() => expect(tau.page.isClosed()).toBe(true));
    expect(await flagAfterRelaunch(box, desk)).toBe(noNewPrivs(process.pid));
    expect(readFileSync(`${image}.calls`, "utf8").match(/window\.js/g)).toHaveLength(2);
    tau = await desk.shown();

    const check = () => desk.act("appMenu", "Help > Check for Updates…");
    publish("0.0.1", next);
    await check();
    await tau.says("Tau is up to date.");
    publish("99.0.0", "something else");
    await desk.act("appMenu", "File > Settings…");
    await tau.button("Check now").click();
    await tau.says(/The last attempt failed.*checksum mismatch/);
    publish("99.0.0", next);
    await check();
    await tau.button("Restart and update").waitFor();
    expect(readFileSync(image, "utf8")).not.toBe(next);

    await tau.button("Restart").click({ noWaitAfter: true });
    await desk.gone();
    await expect.poll(() => readFileSync(installed, "utf8")).toBe("started\n");
    expect((await box.json<{ running: boolean }>("status")).running).toBe(false);
  },
);

journey("after a deb's update, the app comes back and its agents can still use sudo", async ({ box, desk }) => {
  const [resources, bin] = [join(box.root, "resources"), join(box.root, "bin")];
  box.write(join(resources, "package-type"), "deb");
  for (const name of ["dpkg", "apt-get"]) {
    box.write(join(bin, name), `#!/bin/sh\ncp "$2" "${box.root}/installed"\n`);
    chmodSync(join(bin, name), 0o755);
  }
  (await updateFeed(box, resources, "Tau.deb", "The new package"))("99.0.0");
  const binary = join(box.root, "tau-desktop");
  // The window may ask the feed, while the host stays offline.
  box.write(
    desk.writeBinary(binary),
    readFileSync(binary, "utf8").replace("\n", '\nexport TAU_OFFLINE="$ELECTRON_RUN_AS_NODE"\n'),
  );
  const tau = await desk.open([], {
    TAU_ELECTRON: binary,
    STAND_IN_RESOURCES: resources,
    PATH: `${bin}:${box.env.PATH}`,
  });
  await desk.act("appMenu", "Help > Check for Updates…");
  await tau.button("Restart").click({ noWaitAfter: true });
  expect(await flagAfterRelaunch(box, desk)).toBe(noNewPrivs(process.pid));
  expect(readFileSync(join(box.root, "installed"), "utf8")).toBe("The new package");
  expect(await box.tau("run", bash("grep NoNewPrivs /proc/self/status"))).toMatch(
    new RegExp(`NoNewPrivs:\\s${noNewPrivs(process.pid)}`),
  );
});
