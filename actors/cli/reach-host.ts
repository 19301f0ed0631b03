import { existsSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "xstate";
import type { Peer } from "../../machines/protocol/actor.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { dialFromNode } from "../../transports/node-socket.ts";
import { connect } from "../client/connection.ts";
import { realClock } from "../system/clock.ts";
import { AS_NODE, stableCommand } from "../system/own-node.ts";
import { type HostFile, readHostFile } from "../system/state-folder.ts";
import type { CliContext } from "./context.ts";
import { tell } from "./output.ts";

const START_DEADLINE_MS = 30_000;

export interface ReachedHost {
  readonly peer: Peer;
  readonly file: HostFile;
  readonly hangUp: () => void;
}

/** What a newly started host reports to the command that started it. */
export type StartReport = { warnings: readonly string[] } | { error: string } | { taken: true };

export class OutdatedHost extends Refusal {
  constructor(file: HostFile) {
    super(
      "failed",
      `A different version of Tau is running (${file.version}, process ${file.pid}). Run \`tau quit\`, then try again.`,
    );
  }
}

/** Connects to the running host, if there is one. A command does not outlive its host: it fails once the link is gone. */
export async function findHost({ paths }: Pick<CliContext, "paths">): Promise<ReachedHost | undefined> {
  const file = readHostFile(paths);
  if (!file) return undefined;
  const { peer, actor } = connect({
    dial: () => dialFromNode(`ws://127.0.0.1:${file.port}/link`),
    credential: () => ({ token: file.token }),
    client: "cli",
    clock: realClock,
  });
  const greeted = await waitFor(actor, (snapshot) => !snapshot.matches({ linked: "greeting" }));
  if (!greeted.matches({ linked: "online" })) {
    actor.stop();
    if (greeted.matches("outdated")) throw new OutdatedHost(file);
    return undefined;
  }
  // A link that drops while the host lives, as after Ctrl-Z, is dialled again.
  actor.subscribe((snapshot) => {
    if (snapshot.matches("linked") || (snapshot.context.failures < 3 && readHostFile(paths)?.token === file.token))
      return;
    peer.end("Tau stopped. Your prompts are saved. Run `tau threads` to see the state of each thread.");
    queueMicrotask(() => actor.stop());
  });
  return { peer, file, hangUp: () => void actor.stop() };
}

export function spawnHost({ cli, paths }: Pick<CliContext, "cli" | "paths">, safe: boolean): Promise<StartReport> {
  // Most commands find a host running, and need not load this.
  const { spawn } = process.getBuiltinModule("node:child_process");
  const [program, ...args] = stableCommand(cli);
  const child = spawn(program, [...args, "host", "--background", ...(safe ? ["--safe"] : [])], {
    env: { ...process.env, ...AS_NODE },
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  child.unref();
  return new Promise((resolve, reject) => {
    child.on("message", resolve).on("error", reject);
    const ended = (): void => resolve({ error: `Tau exited during startup. See ${paths.log} for details.` });
    // An AppImage's mount keeps the channel open.
    child.on("disconnect", ended).on("exit", (code) => code === 0 || ended());
  });
}

/** A host that a service or window started, or that restarted by itself, had no command to show the warning. */
function mentionRepair({ paths }: CliContext, wasWarned: boolean): void {
  if (!existsSync(paths.repairNotice)) return;
  if (!wasWarned) tell("Tau's database was damaged and has been repaired. `tau doctor` lists what was lost.");
  rmSync(paths.repairNotice, { force: true });
}

/** Connects to the host, and starts one if needed. If several start at once, the one that gets the lock serves all. */
export async function reachHost(context: CliContext, { safe = false } = {}): Promise<ReachedHost> {
  let deadline = Date.now() + START_DEADLINE_MS;
  let [nextSpawn, repaired, wasWarned] = [0, false, false];
  while (Date.now() < deadline) {
    const file = readHostFile(context.paths);
    if (file?.service && file.version !== context.version && !repaired) {
      const message = await (await import("../service/repair.ts")).repairService(context);
      if (message) tell(message);
      [repaired, deadline] = [true, Date.now() + START_DEADLINE_MS];
    }
    const found = await findHost(context);
    if (found) {
      mentionRepair(context, wasWarned);
      return found;
    }
    if (Date.now() < nextSpawn) {
      await sleep(25);
      continue;
    }
    const report = await spawnHost(context, safe);
    if ("error" in report) throw new Refusal("failed", report.error);
    if ("warnings" in report) report.warnings.forEach(tell);
    wasWarned ||= "warnings" in report && report.warnings.length > 0;
    nextSpawn = Date.now() + 1000;
  }
  throw new Refusal(
    "failed",
    `Another Tau process is using ${context.paths.folder} but does not answer. Run \`tau quit\`, and see ${context.paths.log} for details.`,
  );
}
