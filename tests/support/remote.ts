// Clients of a host that runs in a network namespace, for tests that need no browser.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { WebSocket } from "ws";
import { waitFor } from "xstate";
import { connect, type Connection } from "../../actors/client/connection.ts";
import { dial } from "../../actors/client/dial.ts";
import type { Check } from "../../actors/client/dialer.ts";
import { askToPair } from "../../actors/client/pair.ts";
import { realClock as clock } from "../../actors/system/clock.ts";
import { readOnce } from "../../machines/client/link/watching.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { connections, type PairingRequest } from "../../machines/protocol/connections.ts";
import type { Channel } from "../../transports/channel.ts";
import { nodeSocketChannel } from "../../transports/node-socket.ts";
import type { Lan, Computer } from "./namespaces.ts";
import type { Sandbox } from "./sandbox.ts";

export function hostFileOf(box: Sandbox): { pid: number; port: number; token: string } {
  return JSON.parse(readFileSync(join(box.state, "host.json"), "utf8"));
}

/** Resolves once the host has let it in or turned it away. */
export async function signIn(lan: Lan, open: () => Channel, token: string): Promise<Connection> {
  const connection = connect({ dial: open, credential: () => ({ token }), clock });
  lan.defer(() => connection.actor.stop());
  await waitFor(connection.actor, (now) => now.matches({ linked: "online" }) || now.matches("signedOut"), {
    timeout: 30_000,
  });
  return connection;
}

/** The owner, on the host's own machine. */
export async function ownerOf(lan: Lan, computer: Computer, box: Sandbox): Promise<Peer> {
  const { port, token } = hostFileOf(box);
  const origin = await computer.tunnelTo(`http://127.0.0.1:${port}`);
  const open = () => nodeSocketChannel(new WebSocket(`${origin}/link`, { headers: { host: `127.0.0.1:${port}` } }));
  return (await signIn(lan, open, token)).peer;
}

/** Pairs a device with the owner's yes. Gives its token, its digits, and the request as the owner saw it. */
export async function pairAt(owner: Peer, origin: string, check: Check) {
  const { code, id } = await owner.ask(connections, "invite", {});
  const shown = Promise.withResolvers<string>();
  const granted = askToPair({
    dial: () => dial(origin, check),
    name: "Laptop",
    code,
    showDigits: shown.resolve,
    clock,
  });
  const digits = await Promise.race([shown.promise, granted]);
  const { requests } = await readOnce(owner, connections);
  const request = requests.find(({ link }) => link === id) as PairingRequest;
  await owner.ask(connections, "allow", { request: request.id });
  return { ...(await granted), digits, request };
}
