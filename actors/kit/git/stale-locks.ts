// A Git process that is killed leaves its lock files, and every later command in that repository fails on them.
import { globSync, readlinkSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isWithin } from "../../system/folders.ts";
import { runProgram } from "../../system/run-process.ts";

const LOCKS = ["*.lock", "packed-refs.new", "objects/maintenance.lock", "refs/{heads,remotes,tags,tau}/**/*.lock"];
/** `ps` gives a process's age in whole seconds, and a file's times come from a coarse clock. */
const PS_PRECISION_MS = 1100;
const CLOCK_PRECISION_MS = 20;
const PATIENCE_MS = 3000;

/** Only Linux shows a process's folder. Elsewhere, any Git process may be working in these. */
function mayWorkIn(pid: string, folders: readonly string[]): boolean {
  try {
    const cwd = readlinkSync(`/proc/${pid}/cwd`);
    return folders.some((folder) => isWithin(cwd, folder));
  } catch {
    return true;
  }
}

/** When each Git process in those folders started. Windows has no `ps`, but it refuses to delete a lock that is open. */
async function gitStartTimes(folders: readonly string[]): Promise<{ earliest: number; latest: number }[]> {
  const askedAt = Date.now();
  const { stdout } = await runProgram(["ps", "-A", "-o", "pid=,etime=,stat=,comm="], { deadlineMs: 10_000 });
  const found = stdout.matchAll(/^ *(\d+) +(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+) +[^Z ]\S* +(?:.*\/)?git$/gm);
  return [...found].flatMap(([, pid = "", days = 0, hours = 0, minutes, seconds]) => {
    const age = ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds);
    return mayWorkIn(pid, folders)
      ? { earliest: askedAt - age * 1000 - PS_PRECISION_MS, latest: Date.now() - age * 1000 }
      : [];
  });
}

/**
 * Removes the locks that a job's Git process left when it was killed. A lock stays if it is older than the job, or if a
 * Git process that could have made it is still running, as one of the user's may be.
 */
export async function removeStaleLocks(
  root: string,
  folders: ReadonlySet<string>,
  jobStartedAt: number,
): Promise<void> {
  const since = jobStartedAt - CLOCK_PRECISION_MS;
  const madeAt = (lock: string): number => statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  let locks = [...folders]
    .flatMap((cwd) => globSync(LOCKS, { cwd }).map((name) => join(cwd, name)))
    .map((path) => ({ path, at: madeAt(path) }))
    .filter(({ at }) => at >= since);
  for (const deadline = Date.now() + PATIENCE_MS; locks.length > 0 && Date.now() < deadline;) {
    const started = await gitStartTimes([root, ...folders]);
    const mayBeHeld = (at: number): boolean =>
      started.some(({ earliest, latest }) => latest >= since && earliest <= at);
    for (const { path, at } of locks) if (!mayBeHeld(at) && madeAt(path) === at) rmSync(path, { force: true });
    locks = locks.filter(({ path, at }) => madeAt(path) === at);
    if (locks.length > 0) await sleep(100);
  }
}
