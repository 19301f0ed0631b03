import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { constants, setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { Priority } from "../../machines/protocol/thread.ts";
import { isAlive } from "./process-trees.ts";

const IO_CLASSES = { low: ["-c", "2", "-n", "7"], background: ["-c", "3"] };
const GATHER_MS = 20;
const run = promisify(execFile);

const batches = new Map<Priority, { groups: string[]; done: Promise<unknown> }>();

/** Starting a program blocks the host for a moment, so agents that start together share one `ionice`. */
function lowerDiskPriority(group: number, priority: keyof typeof IO_CLASSES): Promise<unknown> {
  const groups: string[] = [];
  const lowerAll = (): Promise<unknown> => {
    batches.delete(priority);
    // With `-t`, a process that has ended does not stop ionice from handling the rest.
    return run("ionice", ["-t", ...IO_CLASSES[priority], "-P", ...groups]);
  };
  const batch = batches.get(priority) ?? { groups, done: sleep(GATHER_MS).then(lowerAll) };
  batches.set(priority, batch);
  batch.groups.push(`${group}`);
  return batch.done;
}

/** Lowers a process that leads its own group. What it starts from then on inherits that. It never fails a turn. */
export async function lowerPriority(
  pid: number | undefined,
  priority: Priority,
  logError: (message: string, error: unknown) => void,
): Promise<void> {
  if (pid === undefined || priority === "normal") return;
  try {
    // On Linux, each thread has a priority of its own.
    const tasks = process.platform === "linux" ? readdirSync(`/proc/${pid}/task`).map(Number) : [pid];
    for (const task of tasks) setPriority(task, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // The process has ended, or its priority is lower already.
  }
  const failed = (error: unknown): void => {
    // Not every system has the program, and the process may have ended meanwhile.
    if ((error as NodeJS.ErrnoException).code !== "ENOENT" && isAlive(pid))
      logError("An agent's disk priority could not be lowered", error);
  };
  if (process.platform === "linux") await lowerDiskPriority(pid, priority).catch(failed);
  else if (process.platform === "darwin" && priority === "background")
    await run("/usr/sbin/taskpolicy", ["-b", "-p", `${pid}`]).catch(failed);
}
