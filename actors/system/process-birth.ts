import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { inPowerShell, SCRIPTS } from "../../machines/system/windows.ts";
import { unlessGone } from "./folders.ts";
import { isAlive, ON_WINDOWS } from "./process-trees.ts";

const BIRTH_KEPT_MS = 10_000;
const birthsOnWindows = new Map<number, string | undefined>();

/** Asking means starting PowerShell, so the answer is cached briefly. */
function birthOnWindows(pid: number): string | undefined {
  if (!isAlive(pid)) return undefined;
  if (!birthsOnWindows.has(pid)) {
    const [file, ...args] = inPowerShell(process.env, SCRIPTS.birthOf(pid));
    birthsOnWindows.set(pid, spawnSync(file, args, { encoding: "utf8", windowsHide: true }).stdout.trim() || undefined);
    setTimeout(() => birthsOnWindows.delete(pid), BIRTH_KEPT_MS).unref();
  }
  return birthsOnWindows.get(pid);
}

/** Distinguishes a process from a later one with the same id. Returns `undefined` if it has ended. */
export function birthOf(pid: number): string | undefined {
  if (ON_WINDOWS) return birthOnWindows(pid);
  if (process.platform !== "linux") {
    const { stdout } = spawnSync("/bin/ps", ["-o", "lstart=", "-p", `${pid}`], {
      encoding: "utf8",
      env: { TZ: "UTC" },
    });
    return stdout.trim() || undefined;
  }
  const stat = unlessGone(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat?.replace(/^.*\) /s, "").split(" ");
  if (!fields || fields[0] === "Z") return undefined;
  return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${fields[19]}`;
}

/** Differs between boots, machines and containers. If the system hides its first process, it differs for each caller. */
export function bootId(): string {
  try {
    return (ON_WINDOWS ? undefined : birthOf(1)) ?? crypto.randomUUID();
  } catch {
    return crypto.randomUUID();
  }
}
