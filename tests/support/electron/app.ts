import { spawn } from "node:child_process";
import { EventEmitter } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { App, Event } from "electron";
import { isAlive } from "../../../actors/system/process-trees.ts";
import manifest from "../../../package.json" with { type: "json" };
import { ask, controls, tell } from "./screen-link.ts";

/** Returns whether a listener has prevented the default. */
export function prevented(emitter: EventEmitter, name: string, details: object = {}, ...args: unknown[]): boolean {
  const event = {
    ...details,
    defaultPrevented: false,
    preventDefault: (): void => void (event.defaultPrevented = true),
  };
  emitter.emit(name, event satisfies Event, ...args);
  return event.defaultPrevented;
}

let ready = false;
let userData = "";
const started = Promise.withResolvers<void>();

/** Electron throws for these, or ignores them, at the wrong time. */
export function demand(when: "before" | "after", call: string): void {
  if (ready !== (when === "after")) throw new Error(`${call} works only ${when} the app is ready.`);
}

export function becomeReady(): void {
  ready = true;
  started.resolve();
}

export const app = Object.assign(new EventEmitter(), {
  isPackaged: process.env.STAND_IN_RESOURCES !== undefined,
  commandLine: { hasSwitch: (name) => process.argv.includes(`--${name}`) } as App["commandLine"],
  whenReady: () => started.promise,
  getName: () => "Tau",
  getVersion: () => manifest.version,
  getPath: () => userData,
  setName: () => {},
  setPath(_name, path) {
    demand("before", "setPath");
    userData = path;
  },
  enableSandbox() {
    demand("before", "enableSandbox");
    tell("enableSandbox");
  },
  requestSingleInstanceLock(data) {
    const [lock, handed] = [join(userData, "SingletonLock"), join(userData, "SingletonData")];
    const holder = existsSync(lock) ? Number(readFileSync(lock, "utf8")) : 0;
    if (holder && isAlive(holder)) {
      writeFileSync(handed, JSON.stringify(data));
      return !process.kill(holder, "SIGUSR2");
    }
    process.on("SIGUSR2", () => app.emit("second-instance", {}, [], "/", JSON.parse(readFileSync(handed, "utf8"))));
    writeFileSync(lock, String(process.pid));
    // A process that has ended may wait a while to be reaped.
    process.on("exit", () => app.releaseSingleInstanceLock());
    return true;
  },
  releaseSingleInstanceLock: (): void => writeFileSync(join(userData, "SingletonLock"), ""),
  focus: () => tell("app.focus"),
  setActivationPolicy: (policy) => tell("setActivationPolicy", policy),
  setBadgeCount: (count) => (tell("setBadgeCount", count), true),
  relaunch({ execPath = process.execPath, args = process.argv.slice(1) } = {}) {
    // On Linux, Chromium starts Electron's helper with NoNewPrivs.
    const helper = ["--no-new-privs", "/bin/sh", "-c", 'read -r _; exec "$@"', "sh", execPath, ...args];
    spawn("setpriv", helper, { stdio: ["pipe", "ignore", "ignore"], detached: true });
  },
  quit() {
    if (!prevented(app, "before-quit")) app.exit();
  },
  exit(code = 0) {
    // A second instance ends at once. Any other first lets what it has told the test arrive.
    if (!ready) process.exit(code);
    void ask("exit", code).finally(() => process.exit(code));
  },
} satisfies Partial<App>);

controls.app = (name: string) => app.emit(name, {});
controls.quit = () => app.quit();
process.on("SIGTERM", () => app.quit());
