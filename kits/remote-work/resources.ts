import { readdir, readFile } from "node:fs/promises";
import { availableParallelism, cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, modelsOf, threads } from "tau/kit";
import type { Peer } from "../common/api.ts";
import type { Resources } from "./protocol.ts";

const SAMPLE_MS = 500;
const POWER_SUPPLIES = "/sys/class/power_supply";

function cpuTimes(): { idle: number; all: number } {
  const times = cpus().map((core) => core.times);
  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
  return { idle: sum(times.map(({ idle }) => idle)), all: sum(times.flatMap((core) => Object.values(core))) };
}

/** Only Linux says so without a program of its own. */
async function isOnBattery(): Promise<boolean> {
  const names = await readdir(POWER_SUPPLIES).catch(() => []);
  const states = names
    .filter((name) => name.startsWith("BAT"))
    .map((name) => readFile(`${POWER_SUPPLIES}/${name}/status`, "utf8").catch(() => ""));
  return (await Promise.all(states)).includes("Discharging\n");
}

export async function measureResources(peer: Peer): Promise<Resources> {
  const before = cpuTimes();
  await sleep(SAMPLE_MS);
  const after = cpuTimes();
  const { rows } = await peer.ask(threads, "list", { limit: 500 });
  return {
    cores: availableParallelism(),
    cpu: 1 - (after.idle - before.idle) / (after.all - before.all) || 0,
    freeMemory: process.availableMemory(),
    turns: rows.filter(({ status }) => status === "running").length,
    onBattery: await isOnBattery(),
  };
}

/** Why that peer's host cannot run a thread on the runtime, or on its model. */
export async function problemOfRuntime(peer: Peer, runtime: string, model?: string): Promise<string | undefined> {
  try {
    const { models, problem, program } = await peer.ask(modelsOf(runtime), "refresh", {});
    // Some programs name their models only inside a session.
    if (models.length === 0) return program?.state === "ready" ? undefined : (problem ?? "No model is set up.");
    return model === undefined || models.some(({ key }) => key === model) ? undefined : `It has no model ${model}.`;
  } catch (error) {
    return messageOf(error);
  }
}
