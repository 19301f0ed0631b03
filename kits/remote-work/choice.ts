import { setTimeout as sleep } from "node:timers/promises";
import { machines, messageOf, peerOn, readOnce, Refusal } from "tau/kit";
import type { Peer } from "../common/api.ts";
import type { RemoteHostInfo } from "../machines/protocol.ts";
import { type RemoteHostLoad, receiver, type Resources } from "./protocol.ts";
import { measureResources, problemOfRuntime } from "./resources.ts";

const MIN_FREE_DISK = 1024 ** 3;
const MIN_FREE_MEMORY = 300 * 1024 ** 2;
const PATIENCE_MS = 30_000;
/** How long it takes until a host's own count of turns includes the work that it was just given. */
const UNCOUNTED_MS = 10_000;
const HERE = "";

let recent: { id: string; at: number }[] = [];

export interface Need {
  readonly runtime: string;
  readonly model?: string;
}

async function loadOf(peer: Peer, { id, name }: RemoteHostInfo, need?: Need): Promise<RemoteHostLoad> {
  const there = peerOn(peer, id);
  const ask = async (): Promise<Partial<RemoteHostLoad>> => {
    const [standing] = await peer.ask(machines, "check", { id });
    if (standing?.status !== "online") return { problem: standing?.problem ?? "It cannot be reached." };
    const resources = await there.ask(receiver, "resources", {});
    const readiness = await there.ask(receiver, "readiness", { runtime: need?.runtime });
    const problem = [
      readiness.git === undefined && "Git is not installed there.",
      readiness.freeDisk < MIN_FREE_DISK && "It has under 1 GB of disk left.",
      resources.freeMemory < MIN_FREE_MEMORY && "It has under 300 MB of memory left.",
      need && (await problemOfRuntime(there, need.runtime, need.model)),
    ].find((text) => typeof text === "string");
    return { resources, readiness, problem };
  };
  const late = sleep(PATIENCE_MS, { problem: "It did not answer in time." }, { ref: false });
  return {
    id,
    name,
    ...(await Promise.race([ask().catch((error: unknown) => ({ problem: messageOf(error) })), late])),
  };
}

export async function loadsOf(peer: Peer, need?: Need): Promise<RemoteHostLoad[]> {
  return Promise.all((await readOnce(peer, machines)).map((remoteHost) => loadOf(peer, remoteHost, need)));
}

function busyness(id: string, { cpu, turns, cores, onBattery }: Resources): number {
  return cpu + (turns + recent.filter((given) => given.id === id).length) / cores + (onBattery ? 0.5 : 0);
}

/** The remote host of that name if it is ready, or for `auto` the least busy host. `undefined` is the local host. */
export async function chooseMachine(peer: Peer, wanted: string, need: Need): Promise<RemoteHostLoad | undefined> {
  if (wanted !== "auto") {
    const known = await readOnce(peer, machines);
    const remoteHost =
      known.find(({ id }) => id === wanted) ?? known.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
    const names = ["auto", ...known.map(({ name }) => name)].join(", ");
    if (!remoteHost)
      throw new Refusal(
        "not-found",
        `No machine named "${wanted}" accepts agents from this one. Choose one of: ${names}.`,
      );
    const load = await loadOf(peer, remoteHost, need);
    if (load.problem !== undefined) throw new Refusal("failed", `${load.name} is not ready. ${load.problem}`);
    return load;
  }
  const [others, resources, problem] = await Promise.all([
    loadsOf(peer, need),
    measureResources(peer),
    problemOfRuntime(peer, need.runtime, need.model),
  ]);
  recent = recent.filter(({ at }) => Date.now() - at < UNCOUNTED_MS);
  const [best] = [{ id: HERE, name: "", resources, problem }, ...others]
    .flatMap((load) =>
      load.resources && load.problem === undefined ? [{ load, busy: busyness(load.id, load.resources) }] : [],
    )
    .toSorted((a, b) => a.busy - b.busy);
  recent.push({ id: best?.load.id ?? HERE, at: Date.now() });
  return best?.load.id === HERE ? undefined : best?.load;
}
