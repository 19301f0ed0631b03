import { treeKillCommand } from "../../machines/system/windows.ts";

/** Whether this process runs on Windows. */
export const ON_WINDOWS = process.platform === "win32";

/** For a child that `killTree` is to end. On Windows, `detached` would give each of its own children a console. */
export const OWN_GROUP = { detached: !ON_WINDOWS, windowsHide: true } as const;

/** Returns whether a process with that id exists. */
export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch {
    return false;
  }
}

/** Ends a process with those that it started: its group, or on Windows its descendants. */
export function killTree(pid: number, signal: NodeJS.Signals = "SIGKILL"): void {
  // Most commands come here only for `isAlive`, and need not load this.
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const [file, ...args] = treeKillCommand(process.env, pid);
  try {
    if (ON_WINDOWS) spawnSync(file, args, { stdio: "ignore", windowsHide: true });
    else process.kill(-pid, signal);
  } catch {
    // It has ended already.
  }
}
