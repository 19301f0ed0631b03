import { readOnce } from "../../machines/client/link/watching.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { findRemoteHost, type RemoteHostInfo, machines, peerOn } from "../../machines/protocol/remote-hosts.ts";
import { oneLine, tell } from "./output.ts";

export async function remoteHostNamed(peer: Peer, given: string): Promise<RemoteHostInfo> {
  const list = await readOnce(peer, machines);
  const found = findRemoteHost(list, given);
  if (found) return found;
  const known =
    list.length > 0 ? `There are ${list.map(({ name }) => name).join(", ")}.` : "Add one with `tau machine add`.";
  throw new Refusal("not-found", `There is no machine ${JSON.stringify(given)}. ${known}`);
}

/** Fails at once if the remote host is unreachable. After that, a command survives a disconnect and says it waits. */
export async function reachRemoteHost(peer: Peer, given: string): Promise<Peer> {
  const { id, name } = await remoteHostNamed(peer, given);
  const [checked] = await peer.ask(machines, "check", { id });
  if (checked?.status !== "online") throw new Refusal("failed", `${name} cannot be reached. ${checked?.problem ?? ""}`);
  const watch = peer.watch(machines);
  let wasAway = false;
  watch.subscribe(() => {
    const now = watch.current.status === "ready" ? findRemoteHost(watch.current.state, id) : undefined;
    if (now?.status === "unreachable" && !wasAway) tell(oneLine(`Waiting for ${name}. ${now.problem ?? ""}`));
    else if (now?.status === "online" && wasAway) tell(`${name} is back.`);
    else return;
    wasAway = !wasAway;
  });
  return peerOn(peer, id);
}
