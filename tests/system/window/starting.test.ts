import { hash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { desktopJourney as journey } from "../../support/desktop.ts";
import { bash } from "../../support/journey.ts";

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
    const files: Record<string, string> = { "/Tau.AppImage": next };
    const feed = createServer(({ url = "" }, response) => {
      const file = files[url.replace(/\?.*/, "").replace("-arm64", "")];
      response.writeHead(file ? 200 : 404).end(file);
    });
    await once(feed.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => feed.close().closeAllConnections());
    const publish = (version: string, content: string) =>
      (files["/latest-linux.yml"] = JSON.stringify({
        version,
        files: [{ url: "Tau.AppImage", sha512: hash("sha512", content, "base64") }],
      }));

    const mount = join(box.root, ".mount_Tau123456");
    const image = join(box.root, "Tau.AppImage");
    const url = `http://127.0.0.1:${(feed.address() as AddressInfo).port}`;
    box.write(join(mount, "resources/app-update.yml"), {
      provider: "generic",
      url,
      updaterCacheDirName: "tau-updater",
    });
    box.write(
      image,
      `#!/bin/sh\necho "$*" >>"$0.calls"\nexport APPIMAGE="$0" APPDIR="${mount}" LD_LIBRARY_PATH="${mount}/usr/lib"\n` +
        // The window may ask the feed, while the host stays offline.
        `export TAU_OFFLINE="$ELECTRON_RUN_AS_NODE"\n` +
        `exec "${desk.writeBinary(join(mount, "tau-desktop"))}" "$@"\n`,
    );
    chmodSync(image, 0o755);
    const tau = await desk.open([], {
      TAU_ELECTRON: image,
      STAND_IN_RESOURCES: join(mount, "resources"),
    });
    expect(readFileSync(`${image}.calls`, "utf8")).toContain("host --background");
    await tau.say(bash('echo "[$APPIMAGE$LD_LIBRARY_PATH]"'));
    await tau.shows("The tool gave: []");
    await tau.settled();

    const check = () => desk.act("appMenu", "Help > Check for Updates…");
    publish("0.0.1", next);
    await check();
    await tau.says("Tau is up to date.");
    publish("99.0.0", "something else");
    await desk.act("appMenu", "File > Settings…");
    await tau.button("Desktop").click();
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
