import { chmodSync, cpSync, existsSync, globSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { version } from "../../../package.json" with { type: "json" };
import { audit, STILL } from "../../support/audit.ts";
import { desktopJourney } from "../../support/desktop.ts";
import { bash, journey } from "../../support/journey.ts";
import { hostPart, installKit, resultOf, use } from "../../support/kits.ts";
import { program } from "../../support/programs.ts";
import type { Sandbox } from "../../support/sandbox.ts";

/** Puts stand-ins for all that would reach this machine's own systemd first on the PATH. */
function withManager(box: Sandbox) {
  const [bin, runtime] = [join(box.root, "bin"), join(box.root, "runtime")];
  const script = (name: string, text: string) => {
    box.write(join(bin, name), `#!/bin/sh\n${text}\n`);
    chmodSync(join(bin, name), 0o755);
  };
  script("systemctl", `exec "${process.execPath}" "${inRoot("tests/support/systemd-stand-in.ts")}" "${runtime}" "$@"`);
  script(
    "loginctl",
    `case $* in *enable-linger*) echo yes > "${runtime}/linger" ;; *) cat "${runtime}/linger" ;; esac`,
  );
  script("systemd-inhibit", `echo "$@" > "${runtime}/awake"; shift $(($# - 1)); "$1"; rm "${runtime}/awake"`);
  box.env.PATH = `${bin}:${box.env.PATH}`;
  const { HOME, TMPDIR, NODE_COMPILE_CACHE, STAND_IN_SOCKET } = box.env;
  box.write(join(runtime, "environment.json"), {
    HOME,
    TMPDIR,
    NODE_COMPILE_CACHE,
    STAND_IN_SOCKET,
    WAYLAND_DISPLAY: "wayland-0",
  });
  return {
    script,
    runtime,
    unit: join(box.home, ".config/systemd/user/tau.service"),
    has: (name: string) => existsSync(join(runtime, name)),
    calls: (verb: string) => readFileSync(join(runtime, "calls"), "utf8").split(`${verb} tau.service`).length - 1,
    host: () => JSON.parse(readFileSync(join(box.state, "host.json"), "utf8")),
  };
}

/** The built Tau in another folder, as another version. */
function copyAs(folder: string, other: string): string {
  cpSync(inRoot("dist"), join(folder, "dist"), {
    recursive: true,
    filter: (path) => !/dist\/(page\/assets|types)/.test(path),
  });
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  if (!existsSync(join(folder, "node_modules"))) symlinkSync(inRoot("node_modules"), join(folder, "node_modules"));
  for (const file of globSync("dist/{cli.cjs,chunks/*}", { cwd: folder }).map((name) => join(folder, name)))
    writeFileSync(file, readFileSync(file, "utf8").replace(`version = "${version}"`, `version = "${other}"`));
  return join(folder, "dist/tau.js");
}

journey(
  "the service waits for a turn, takes over on the same port, and gets an invisible display",
  async ({ box, visit }) => {
    const systemd = withManager(box);
    box.env.OPENAI_API_KEY = "not-for-the-unit";
    const tau = await visit(undefined, STILL);
    const first = systemd.host();
    const openSection = async () => {
      await tau.palette("Run as a service");
      await row.getByRole("button").waitFor();
    };
    const row = tau.page.getByRole("group", { name: "Run as a service" });
    const toggle = (name: string) => tau.page.getByRole("switch", { name });

    // A refusal leaves nothing behind.
    await openSection();
    box.write(join(systemd.runtime, "refuse-enable"), "");
    await row.getByRole("button", { name: "Install" }).click();
    await tau.says("ended with code 1. Access denied");
    expect(existsSync(systemd.unit)).toBe(false);
    rmSync(join(systemd.runtime, "refuse-enable"));

    await toggle("Keep this computer awake").click();
    await expect.poll(() => toggle("Keep this computer awake").isChecked()).toBe(true);
    expect(systemd.has("awake")).toBe(false);
    const release = box.model.hold("Keep going");
    const thread = await box.send("Keep going");
    await expect.poll(() => systemd.has("awake")).toBe(true);
    await row.getByRole("button", { name: "Install" }).click();
    await tau.says("The service takes over when the running threads have finished.");
    await expect.poll(() => box.processes("host --service")).toHaveLength(1);
    expect(await box.tau("service")).toContain(`Another host is running (process ${first.pid})`);
    expect(readFileSync(systemd.unit, "utf8")).not.toContain("not-for-the-unit");
    expect(systemd.has("tau.service.enabled")).toBe(true);
    release();

    await tau.says("systemd runs Tau, also while you are logged out.");
    expect(systemd.host()).toMatchObject({ service: true, port: first.port });
    expect(await box.status(thread)).toBe("idle");
    expect((await box.transcript(thread)).at(-1)).toContain("All done.");
    await expect.poll(() => systemd.has("awake")).toBe(false);
    expect(await box.tau("service", "install")).toContain(`(process ${systemd.host().pid})`);
    expect(systemd.calls("restart")).toBe(1);

    await toggle("Invisible display").click();
    await tau.says(/on display :\d+/);
    await expect.poll(() => systemd.calls("restart")).toBe(2);
    const { display } = await box.json<{ display: string }>("service", "status");
    const look = (env: object) => box.spawn(program("xdpyinfo"), [], { env: { DISPLAY: display, ...env } }).ended;
    await expect.poll(async () => (await look({ XAUTHORITY: join(box.state, "display.cookie") })).code).toBe(0);
    expect((await look({})).stderr).toContain("Authorization required");
    await expect
      .poll(() =>
        box
          .processes("host --service")
          .map(({ pid }) => readFileSync(`/proc/${pid}/environ`, "utf8"))
          .join(),
      )
      .toContain("XAUTHORITY");
    await expect.poll(async () => (await box.json<{ running: boolean }>("status")).running).toBe(true);
    systemd.script("systemd-inhibit", "echo Failed to inhibit: Access denied >&2; exit 1");
    expect(await box.tau("run", bash('xdpyinfo | grep -o "1920x1080 pixels"; echo "wayland=$WAYLAND_DISPLAY"'))).toBe(
      "The tool gave: 1920x1080 pixels\nwayland=",
    );
    await expect.poll(() => readFileSync(join(box.state, "host.log"), "utf8")).toContain("not kept awake");
    await tau.page.reload();
    await tau.composer.waitFor();
    await openSection();
    await tau.says("Failed to inhibit: Access denied");
    await audit(tau, "Service");

    // After `tau quit`, the next command has the service start the host.
    await box.tau("quit");
    await expect.poll(() => box.processes("host --service")).toEqual([]);
    await box.tau("threads");
    expect(systemd.host()).toMatchObject({ service: true, port: first.port });

    expect(await box.tau("service", "uninstall")).toBe("Removed the service.");
    await expect.poll(() => [...box.processes("host --service"), ...box.processes("Xvfb")]).toEqual([]);
    expect(globSync("*", { cwd: join(systemd.unit, "..") })).toEqual([]);
    expect(systemd.has("tau.service.enabled")).toBe(false);
    expect((await box.attempt("service", "start")).stderr).toContain("No service is installed");
  },
);

journey(
  "a service of another version is restarted, then rewritten, but not during a turn or by an older Tau",
  async ({ box }) => {
    const systemd = withManager(box);
    const folder = join(box.root, `it's "my" 100%h $HOME \${USER} copy`);
    const old = copyAs(folder, "0.0.1");
    const oldTau = (...args: string[]) => box.spawn(process.execPath, [old, ...args]).ended;
    box.write(join(systemd.runtime, "refuse-show"), "");
    expect(await oldTau("service", "install")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("cannot be reached"),
    });
    rmSync(join(systemd.runtime, "refuse-show"));
    expect((await oldTau("service", "install")).stdout).toContain("The service runs Tau 0.0.1");

    // An update in place.
    copyAs(folder, "0.0.2");
    expect((await oldTau("threads")).stderr).toContain("The service has gone from Tau 0.0.1 to 0.0.2.");
    expect(systemd.calls("restart")).toBe(2);

    const release = box.model.hold("Keep going");
    const thread = (await oldTau("run", "--detach", "Keep going")).stdout.trim();
    await expect.poll(() => existsSync(join(box.state, "host.working"))).toBe(true);
    expect((await box.attempt("threads")).stderr).toContain("The service stays on Tau 0.0.2 while a turn runs.");
    release();
    await expect.poll(() => existsSync(join(box.state, "host.working"))).toBe(false);
    expect((await box.attempt("threads")).stderr).toContain(`The service has gone from Tau 0.0.2 to ${version}.`);
    expect(systemd.calls("restart")).toBe(4);
    expect((await box.transcript(thread)).at(-1)).toContain("All done.");

    const { pid } = systemd.host();
    expect(await oldTau("threads")).toMatchObject({ code: 0, stderr: "" });
    expect(systemd.host()).toMatchObject({ pid, version });

    // Its copy is deleted, as by an update of Node.
    await oldTau("service", "install");
    await box.tau("service", "stop");
    rmSync(folder, { recursive: true });
    await box.tau("threads");
    expect(systemd.host()).toMatchObject({ service: true, version });
  },
);

desktopJourney(
  "a kit's window part starts the window on the invisible display, and a newer window repairs the service",
  async ({ box, desk }) => {
    const systemd = withManager(box);
    await box.tau("service", "install", "--display");
    const protocol = "const protocol = { messages: { where: kit.repeatable('read', {}, z.string()) } };";
    const where = "() => [process.env.DISPLAY, process.env.WAYLAND_DISPLAY, ...process.argv.slice(-2)].join()";
    const parts = {
      "host.ts": hostPart(`tool("where", () => host.peer.ask({ path: "window/it", protocol }, "where", {}))`, protocol),
      "window.ts": hostPart(`api.actors.of(() => api.serve(protocol, { where: ${where} }))`, protocol),
    };
    await installKit(box, "native", parts, { permissions: ["tools"] });
    expect(box.processes("window.js")).toEqual([]);
    expect(await resultOf(box, use("where")), readFileSync(join(systemd.runtime, "journal"), "utf8")).toMatch(
      /^:2\d\d,,--unseen,--ozone-platform=x11$/,
    );
    // A turn that ends out of its sight would have it notify, on the user's real screen.
    const unseen = await desk.shown();
    const release = box.model.hold("Keep going");
    const thread = await box.send("Keep going");
    await unseen.list.getByText("Keep going").waitFor();
    release();
    await expect.poll(() => box.status(thread)).toBe("idle");
    await box.spawn("systemctl", ["--user", "stop", "tau-window.service"]).ended;
    await desk.gone();
    expect([...desk.made("Notification"), ...desk.made("setBadgeCount")]).toEqual([]);

    const old = copyAs(join(box.root, "old"), "0.0.1");
    await expect.poll(() => existsSync(join(box.state, "host.working"))).toBe(false);
    const { stdout } = await box.spawn(process.execPath, [old, "service", "install"]).ended;
    expect(stdout).toContain("The service runs Tau 0.0.1");
    await box.tau("app");
    await expect.poll(() => systemd.host()).toMatchObject({ service: true, version });
    expect(readFileSync(systemd.unit, "utf8")).toContain("ELECTRON_RUN_AS_NODE=1");
    await box.tau("service", "uninstall");
  },
);
