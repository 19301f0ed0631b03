import { createInterface } from "node:readline";
import type { Peer } from "../../machines/protocol/actor.ts";
import { addingRemoteHosts, type AddHostRequest } from "../../machines/protocol/adding-remote-hosts.ts";
import { spaced } from "../../machines/protocol/pairing-digits.ts";
import { machines, STATUS_WORDS } from "../../machines/protocol/remote-hosts.ts";
import { print, printList, tell } from "./output.ts";
import { remoteHostNamed } from "./reach-remote-host.ts";

export async function list(peer: Peer, json?: boolean): Promise<void> {
  printList(
    await peer.ask(machines, "check", {}),
    json,
    ({ name, status, access, addresses: [address = ""], problem = "" }) => [
      name,
      `${STATUS_WORDS[status]}${access === "read" ? ", Read only" : ""}`,
      `${address}  ${problem}`,
    ],
    "There are no other machines yet. Add one with `tau machine add`.",
  );
}

async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`${question} [y/N] `);
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim());
  return false;
}

export async function add(peer: Peer, request: AddHostRequest): Promise<void> {
  const attempt = crypto.randomUUID();
  const watch = peer.watch(addingRemoteHosts);
  const stop = watch.subscribe(() => {
    const own = watch.current.status === "ready" ? watch.current.state.find(({ id }) => id === attempt) : undefined;
    if (own?.digits === undefined) return;
    stop();
    tell(`Allow the request on the other machine, but only if it shows ${spaced(own.digits)}.`);
    if (own.unconfirmed)
      void confirm("Does it show these digits?").then((yes) =>
        peer.send(addingRemoteHosts, yes ? "confirm" : "cancel", { attempt }),
      );
  });
  process.once("SIGINT", () => peer.send(addingRemoteHosts, "cancel", { attempt }));
  const { name } = await peer.ask(addingRemoteHosts, "add", request, attempt);
  print(`Added ${name}.`);
}

export async function rename(peer: Peer, given: string, name: string): Promise<void> {
  await peer.ask(machines, "rename", { id: (await remoteHostNamed(peer, given)).id, name });
}

export async function remove(peer: Peer, given: string): Promise<void> {
  const { id, name } = await remoteHostNamed(peer, given);
  await peer.ask(machines, "remove", { id });
  tell(`Removed ${name}. It still lists this machine as a paired device until that expires or is revoked there.`);
}
