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
import { UserManager } from "../../support/systemd.ts";

/** A real user manager. logind belongs to the machine, so `loginctl` and `systemd-inhibit` are stand-ins. */
function withManager(box: Sandbox) {
  const { TMPDIR, NODE_COMPILE_CACHE, STAND_IN_SOCKET } = box.env;
  const manager = new UserManager(box, { TMPDIR, NODE_COMPILE_CACHE, STAND_IN_SOCKET, WAYLAND_DISPLAY: "wayland-0" });
  const [bin, notes] = [join(box.root, "bin"), join(box.root, "notes")];
  const script = (name: string, text: string) => {
    box.write(join(bin, name), `#!/bin/sh\n${text}\n`);
    chmodSync(join(bin, name), 0o755);
  };
  box.write(join(notes, "calls"), "");
  script("systemctl", `echo "$*" >>"${notes}/calls"; exec /bin/systemctl "$@"`);
  script("loginctl", `case $* in *enable-linger*) echo yes > "${notes}/linger" ;; *) cat "${notes}/linger" ;; esac`);
  script("systemd-inhibit", `echo "$@" > "${notes}/awake"; shift $(($# - 1)); "$1"; rm "${notes}/awake"`);
  box.env.PATH = `${bin}:${box.env.PATH}`;
  return Object.assign(manager, {
    script,
    unit: join(box.home, ".config/systemd/user/tau.service"),
    isAwake: () => existsSync(join(notes, "awake")),
    restarts: () => readFileSync(join(notes, "calls"), "utf8").match(/restart .*tau\.service/g)?.length,
    host: () => JSON.parse(readFileSync(join(box.state, "host.json"), "utf8")),
  });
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
    await systemd.start();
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
    const inTheWay = join(systemd.unit, "../default.target.wants");
    box.write(inTheWay, "");
    await row.getByRole("button", { name: "Install" }).click();
    await tau.says("ended with code 1. Failed to enable unit");
    expect(existsSync(systemd.unit)).toBe(false);
    rmSync(inTheWay);

    await toggle("Keep this computer awake").click();
    await expect.poll(() => toggle("Keep this computer awake").isChecked()).toBe(true);
    expect(systemd.isAwake()).toBe(false);
    const release = box.model.hold("Keep going");
    const thread = await box.send("Keep going");
    await expect.poll(() => systemd.isAwake()).toBe(true);
    await row.getByRole("button", { name: "Install" }).click();
    await tau.says("The service takes over when the running threads have finished.");
    await expect.poll(() => box.processes("host --service")).toHaveLength(1);
    expect(await box.tau("service")).toContain(`Another Tau process is running (process ${first.pid})`);
    expect(readFileSync(systemd.unit, "utf8")).not.toContain("not-for-the-unit");
    expect(systemd.show("UnitFileState")).toBe("enabled");
    release();

    await tau.says("systemd runs Tau, also while you are logged out.");
    expect(systemd.host()).toMatchObject({ service: true, port: first.port });
    expect(await box.status(thread)).toBe("idle");
    expect((await box.transcript(thread)).at(-1)).toContain("All done.");
    await expect.poll(() => systemd.isAwake()).toBe(false);
    expect(await box.tau("service", "install")).toContain(`(process ${systemd.host().pid})`);
    expect(systemd.restarts()).toBe(1);

    await toggle("Invisible display").click();
    await tau.says(/on display :\d+/);
    await expect.poll(() => systemd.restarts()).toBe(2);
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
    expect(globSync("**/tau*", { cwd: join(systemd.unit, "..") })).toEqual([]);
    expect(systemd.show("LoadState")).toBe("not-found");
    expect((await box.attempt("service", "start")).stderr).toContain("No service is installed");
  },
);

journey(
  "systemd restarts a crashed host and starts it at login, and no stop leaves an agent's processes",
  async ({ box }) => {
    const systemd = withManager(box);
    await systemd.start();
    expect(await box.tau("service", "install")).toContain("The service runs Tau");
    const isServing = () =>
      existsSync(join(box.state, "host.json")) && `${systemd.host().pid}` === systemd.show("MainPID");
    expect([systemd.show("ActiveState"), isServing()]).toEqual(["active", true]);
    const work = async (command: string) => {
      const thread = await box.send(bash(`${command}; echo >next`));
      await expect.poll(() => box.processes(command).map((found) => found.command)).toContain(command);
      return thread;
    };

    const crashed = await work("sleep 711");
    process.kill(systemd.host().pid, "SIGKILL");
    await expect.poll(() => [systemd.show("NRestarts"), isServing()]).toEqual(["1", true]);
    expect([box.processes("sleep 711"), await box.status(crashed)]).toEqual([[], "interrupted"]);

    // A program without Tau's tag, as an editor that Tau opens, is in the unit's cgroup too, but outlives it.
    await box.tau("run", bash("env -u TAU_PROCESS_TAG setsid -f sleep 712 >/dev/null 2>&1"));
    await work("sleep 713");
    await box.tau("service", "stop");
    expect([systemd.show("ActiveState"), systemd.show("Result")]).toEqual(["inactive", "success"]);
    await expect
      .poll(() =>
        box
          .processes()
          .map(({ command }) => command)
          .filter((command) => !command.includes("systemd --user")),
      )
      .toEqual(["sleep 712"]);
    expect(await box.tau("service")).toContain("It is not running.");

    expect(await box.tau("service", "start")).toContain(`(process ${systemd.show("MainPID")})`);
    const before = systemd.host().pid;
    expect(await box.tau("service", "restart")).toContain(`(process ${systemd.show("MainPID")})`);
    expect(systemd.host().pid).not.toBe(before);

    await systemd.end();
    await systemd.start();
    await expect.poll(isServing).toBe(true);

    // Its host outlives the unit's file for as long as a turn runs.
    await work("sleep 714");
    expect(await box.tau("service", "uninstall")).toContain("until `tau quit`");
    expect([isServing(), existsSync(systemd.unit)]).toEqual([true, false]);
    await box.tau("quit");
    await expect.poll(() => [systemd.show("ActiveState"), box.processes("sleep")]).toEqual(["inactive", []]);
    expect(existsSync(join(box.project, "next"))).toBe(false);
  },
);

journey(
  "a service of another version is restarted, then rewritten, but not during a turn or by an older Tau",
  async ({ box }) => {
    const systemd = withManager(box);
    const folder = join(box.root, `it's "my" 100%h $HOME \${USER} copy`);
    const old = copyAs(folder, "0.0.1");
    const oldTau = (...args: string[]) => box.spawn(process.execPath, [old, ...args]).ended;
    expect(await oldTau("service", "install")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("cannot be reached"),
    });
    await systemd.start();
    expect((await oldTau("service", "install")).stdout).toContain("The service runs Tau 0.0.1");

    // An update in place.
    copyAs(folder, "0.0.2");
    expect((await oldTau("threads")).stderr).toContain("The service has gone from Tau 0.0.1 to 0.0.2.");
    expect(systemd.restarts()).toBe(2);

    const release = box.model.hold("Keep going");
    const thread = (await oldTau("run", "--detach", "Keep going")).stdout.trim();
    await expect.poll(() => existsSync(join(box.state, "host.working"))).toBe(true);
    expect((await box.attempt("threads")).stderr).toContain("The service stays on Tau 0.0.2 while a turn runs.");
    release();
    await expect.poll(() => existsSync(join(box.state, "host.working"))).toBe(false);
    expect((await box.attempt("threads")).stderr).toContain(`The service has gone from Tau 0.0.2 to ${version}.`);
    expect(systemd.restarts()).toBe(4);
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
    await systemd.start();
    await box.tau("service", "install", "--display");
    const protocol = "const protocol = { messages: { where: kit.repeatable('read', {}, z.string()) } };";
    const where = "() => [process.env.DISPLAY, process.env.WAYLAND_DISPLAY, ...process.argv.slice(-2)].join()";
    const parts = {
      "host.ts": hostPart(`tool("where", () => host.peer.ask({ path: "window/it", protocol }, "where", {}))`, protocol),
      "window.ts": hostPart(`api.actors.of(() => api.serve(protocol, { where: ${where} }))`, protocol),
    };
    await installKit(box, "native", parts, { permissions: ["tools"] });
    expect(box.processes("window.js")).toEqual([]);
    expect(await resultOf(box, use("where")), readFileSync(systemd.journal, "utf8")).toMatch(
      /^:2\d\d,,--unseen,--ozone-platform=x11$/,
    );
    // A turn that ends out of its sight would have it notify, on the user's real screen.
    const unseen = await desk.shown();
    const release = box.model.hold("Keep going");
    const thread = await box.send("Keep going");
    await unseen.list.getByText("Keep going").waitFor();
    release();
    await expect.poll(() => box.status(thread)).toBe("idle");
    systemd.systemctl("stop", "--no-block", "tau-window.service");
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
