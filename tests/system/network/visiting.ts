// What another machine sees of a host.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { connect, type ConnectionOptions } from "node:tls";
import { WebSocket } from "ws";
import { dial } from "../../../actors/client/dial.ts";
import type { Check } from "../../../actors/client/dialer.ts";
import { nodeSocketChannel } from "../../../transports/node-socket.ts";
import type { Lan, Computer } from "../../support/namespaces.ts";
import { signIn } from "../../support/remote.ts";
import type { ScratchCa } from "../../support/scratch-ca.ts";

/** The TCP addresses that listen on a machine, without loopback's chance ports. */
export const listening = (computer: Computer): string[] =>
  (computer.run("ss", "-ltnH").match(/\S+:\d+/g) ?? []).filter((at) => !/^127\.0\.0\.1:\d{5}$/.test(at)).toSorted();

/** As a browser that trusts `ca` checks the certificate for that name. */
export const asBrowser = (ca: ScratchCa, servername: string) => ({ ca: readFileSync(ca.path), servername });

export const ANY_CERTIFICATE = { rejectUnauthorized: false };

/** The SHA-256 of the certificate that is shown at the end of a tunnel. */
export async function certificateAt(tunnel: string, options: ConnectionOptions): Promise<string> {
  const socket = connect({ host: "127.0.0.1", port: Number(new URL(tunnel).port), ...options });
  try {
    await once(socket, "secureConnect");
    return socket.getPeerCertificate().fingerprint256;
  } finally {
    socket.destroy();
  }
}

interface Request {
  path?: string;
  method?: string;
  headers?: Record<string, string>;
  /** Without it, the request is sent in the clear. */
  tls?: ConnectionOptions;
}

export async function fetchAt(tunnel: string, { tls, ...options }: Request) {
  const where = { host: "127.0.0.1", port: Number(new URL(tunnel).port) };
  const way = tls ? { createConnection: () => connect({ ...where, ...tls }) } : { agent: false };
  const [response] = (await once(request({ ...where, ...options, ...way }).end(), "response")) as [IncomingMessage];
  return { status: response.statusCode, body: await text(response) };
}

/** Dials as the page at `origin` does. */
export function pageChannel(tunnel: string, origin: string, ca: ScratchCa, headers = {}) {
  const { host, hostname } = new URL(origin);
  const options = { ...asBrowser(ca, hostname), origin, headers: { host, ...headers } };
  return nodeSocketChannel(new WebSocket(`${tunnel}/link`, options));
}

export async function visit(lan: Lan, tunnel: string, check: Check, token: string) {
  let dials = 0;
  const { peer, actor } = await signIn(lan, () => (dials++, dial(tunnel, check)), token);
  return { peer, dials: () => dials, isIn: () => actor.getSnapshot().matches({ linked: "online" }) };
}
