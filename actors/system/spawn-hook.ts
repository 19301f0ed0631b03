// Changes how this process starts others, also where the call is Pi's, an extension's or a library's.
import { ChildProcess } from "node:child_process";

/** What Node hands to a new process. `args` starts with the program's own name. */
export interface Spawning {
  file: string;
  args: string[];
  envPairs?: string[];
  detached?: boolean;
  windowsHide?: boolean;
}

interface Spawner {
  spawn: (this: unknown, how: Spawning) => unknown;
}

export function beforeEachSpawn(change: (how: Spawning) => void): void {
  // Every function of `node:child_process` ends in one of these two.
  const synchronous = (process as unknown as { binding: (name: string) => Spawner }).binding("spawn_sync");
  for (const spawner of [ChildProcess.prototype as unknown as Spawner, synchronous]) {
    const { spawn } = spawner;
    spawner.spawn = function (how) {
      change(how);
      return spawn.call(this, how);
    };
  }
}

/**
 * On Windows a worker has no console, so each program that it starts would open a window for one. The worker cannot be
 * given a hidden console: Electron never has one, and a Node that is not detached is killed with the host before it has
 * ended its commands. A detached program gets no console, and may be meant to show a window.
 */
export function hideChildConsoles(platform = process.platform): void {
  if (platform === "win32") beforeEachSpawn((how) => (how.windowsHide ||= !how.detached));
}
