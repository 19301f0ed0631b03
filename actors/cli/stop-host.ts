import { setTimeout as sleep } from "node:timers/promises";
import { host } from "../../machines/protocol/host.ts";
import { isAlive } from "../system/process-trees.ts";
import { readHostFile } from "../system/state-folder.ts";
import type { CliContext } from "./context.ts";
import { findHost, OutdatedHost } from "./reach-host.ts";

const QUIT_DEADLINE_MS = 15_000;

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
  const deadline = Date.now() + QUIT_DEADLINE_MS;
  while (readHostFile(context.paths)?.pid === pid && Date.now() < deadline) await sleep(10);
  if (Date.now() >= deadline && isAlive(pid)) process.kill(pid, "SIGKILL");
  return true;
}
