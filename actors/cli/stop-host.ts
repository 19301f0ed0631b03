import { setTimeout as sleep } from "node:timers/promises";
import { host } from "../../machines/protocol/host.ts";
import { activityOf } from "../system/host-activity.ts";
import { readHostFile } from "../system/state-folder.ts";
import type { CliContext } from "./context.ts";
import { findHost, OutdatedHost } from "./reach-host.ts";

const QUIT_DEADLINE_MS = 15_000;
/** A slow checkout or hook can take this long before Tau gives up on it. */
const JOBS_DEADLINE_MS = 660_000;
const QUIET_WAIT_MS = 1000;

async function untilJobsEnd(pid: number): Promise<void> {
  const say = (): unknown => process.stderr.write("Waiting for Tau to finish changing files…\n");
  const timer = setTimeout(say, QUIET_WAIT_MS);
  const deadline = Date.now() + JOBS_DEADLINE_MS;
  while (activityOf(pid)?.jobs.length && Date.now() < deadline) await sleep(50);
  clearTimeout(timer);
}

/** Stops the running host, of whichever version. Returns whether there was one. */
export async function stopHost(context: Pick<CliContext, "paths">): Promise<boolean> {
  const pid = readHostFile(context.paths)?.pid;
  // Only a host that answers is signalled: after a crash, its process id may be another program's.
  const found = await findHost(context).catch((error: unknown) =>
    error instanceof OutdatedHost ? error : Promise.reject(error as Error),
  );
  if (!found || pid === undefined) return false;
  if (found instanceof OutdatedHost) process.kill(pid, "SIGTERM");
  else found.peer.send(host, "quit", {});
  const isRunning = (): boolean => readHostFile(context.paths)?.pid === pid;
  const untilItEnds = async (): Promise<void> => {
    await untilJobsEnd(pid);
    const deadline = Date.now() + QUIT_DEADLINE_MS;
    while (isRunning() && Date.now() < deadline) await sleep(10);
  };
  await untilItEnds();
  // A host's last work can be to compact a large store, which it publishes as a job.
  if (isRunning() && activityOf(pid)?.jobs.length) await untilItEnds();
  if (isRunning()) process.kill(pid, "SIGKILL");
  return true;
}
