// Real systemd for the tests of the service: its parser of units, and a user manager of the test's own.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, globSync, mkdirSync, openSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import type { Sandbox } from "./sandbox.ts";

/** Throws at any complaint about the unit. `runtime` is a scratch folder. */
export function readUnit(path: string, runtime: string) {
  const verify = (more: object) =>
    spawnSync("systemd-analyze", ["--user", "verify", path], {
      env: { PATH: "/usr/bin:/bin", HOME: runtime, XDG_RUNTIME_DIR: runtime, ...more },
      encoding: "utf8",
    });
  const { status, stdout, stderr, error } = verify({});
  if (error) throw error;
  if (status !== 0 || stdout + stderr !== "") throw new Error(`systemd-analyze objects to ${path}: ${stdout}${stderr}`);
  const dump = verify({ SYSTEMD_LOG_LEVEL: "debug" }).stdout;
  const all = (key: string) => [...dump.matchAll(new RegExp(`^\\s+${key}: (.*)$`, "gm"))].map(([, value]) => value!);
  const words = all("Command Line")[0]!.match(/"(\\.|[^"\\])*"|\S+/g)!;
  // At the start, systemd replaces variables in all words but the program. None is set here.
  const argv = words
    .map((word) => (word.startsWith('"') ? word.slice(1, -1).replaceAll(/\\(.)/g, "$1") : word))
    .map((word, at) =>
      at === 0 ? word : word.replaceAll(/\$\$|\$\{\w+\}|^\$\w+$/g, (found) => (found === "$$" ? "$" : "")),
    );
  const env = Object.fromEntries(all("Environment").map((pair) => /^(\w+)=(.*)$/.exec(pair)!.slice(1)));
  const units = (key: string) =>
    all(key)
      .map((value) => value.split(" ")[0]!)
      .filter((name) => name.startsWith("tau"));
  return { argv, env, unset: all("UnsetEnvironment"), needs: [...units("Wants"), ...units("BindsTo")], all };
}

/** All that a user manager needs. The machine's other user units are left out. */
const BASIC_UNITS = "/usr/lib/systemd/user/{{default,basic,paths,sockets,timers,shutdown}.target,app.slice}";

/**
 * Runs in a new mount namespace. With an empty /run, the manager cannot reach the machine's own systemd, bus or journal.
 * It finds only the units in the scratch folders, and its cgroup namespace shows only the new cgroup.
 */
const START_MANAGER = `
  set -e
  mount -t tmpfs tmpfs /run
  mkdir -p /run/systemd/system
  for folder in /etc/systemd /etc/xdg /usr/lib/systemd/user-*generators; do
    if [ -d "$folder" ]; then mount -t tmpfs tmpfs "$folder"; fi
  done
  mount --bind "$XDG_RUNTIME_DIR/basic-units" /usr/lib/systemd/user
  mount -t tmpfs tmpfs /sys/fs/cgroup
  mount -t cgroup2 cgroup2 /sys/fs/cgroup
  exec /lib/systemd/systemd --user --log-target=console --log-level=warning`;

/** This process's own cgroup, so that whatever limits it also limits the manager. */
function ownCgroup(): string {
  const mount = /^\S+ (\S+) cgroup2 rw/m.exec(readFileSync("/proc/mounts", "utf8"))?.[1];
  const own = /^0::(.*)$/m.exec(readFileSync("/proc/self/cgroup", "utf8"))?.[1];
  if (process.getuid?.() !== 0 || !mount || !own)
    throw new Error("A systemd user manager needs a cgroup, and so root and a writable cgroup2 file system.");
  return join(mount, own);
}

/**
 * A user manager for the sandbox's home, in a cgroup and in namespaces of its own, which end with the test. The sandbox's
 * `systemctl --user` reaches it through XDG_RUNTIME_DIR. `session` has the variables that a login would give it.
 */
export class UserManager {
  /** What the manager and its units print. */
  readonly journal: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #cgroup: string;
  #exited: Promise<unknown> | undefined;

  constructor(box: Sandbox, session: NodeJS.ProcessEnv) {
    const runtime = join(box.root, "runtime");
    mkdirSync(runtime, { mode: 0o700 });
    for (const unit of globSync(BASIC_UNITS)) cpSync(unit, join(runtime, "basic-units", basename(unit)));
    this.journal = join(runtime, "journal");
    box.write(join(box.home, ".config/systemd/user.conf"), "[Manager]\nDefaultStandardOutput=inherit\n");
    box.env.XDG_RUNTIME_DIR = runtime;
    this.#env = { ...session, HOME: box.home, XDG_RUNTIME_DIR: runtime, PATH: "/usr/bin:/bin" };
    this.#cgroup = join(ownCgroup(), basename(box.root));
    onTestFinished(() => this.end());
  }

  /** As at a login. */
  async start(): Promise<void> {
    mkdirSync(this.#cgroup);
    const enter = 'echo $$ >"$1/cgroup.procs" && exec unshare --cgroup --mount --propagation private sh -c "$2"';
    const output = openSync(this.journal, "a");
    const manager = spawn("/bin/sh", ["-c", enter, "sh", this.#cgroup, START_MANAGER], {
      env: this.#env,
      stdio: ["ignore", output, output],
      detached: true,
    });
    this.#exited = once(manager, "exit");
    await expect
      .poll(() => manager.exitCode !== null || this.systemctl("is-active", "default.target") === "active")
      .toBe(true);
    if (manager.exitCode !== null) throw new Error(`systemd did not start: ${readFileSync(this.journal, "utf8")}`);
  }

  /** Kills the manager and all below it, as a power cut would. */
  async end(): Promise<void> {
    if (!existsSync(this.#cgroup)) return;
    writeFileSync(join(this.#cgroup, "cgroup.kill"), "1");
    await this.#exited;
    await expect.poll(() => readFileSync(join(this.#cgroup, "cgroup.events"), "utf8")).toContain("populated 0");
    const below = globSync("**/cgroup.procs", { cwd: this.#cgroup }).map((file) => join(this.#cgroup, file, ".."));
    for (const cgroup of below.toSorted((a, b) => b.length - a.length)) rmdirSync(cgroup);
  }

  systemctl(...args: string[]): string {
    return spawnSync("systemctl", ["--user", ...args], { env: this.#env, encoding: "utf8" }).stdout.trim();
  }

  show(property: string, unit = "tau.service"): string {
    return this.systemctl("show", "--value", `--property=${property}`, unit);
  }
}
