// `_tau._tcp`. Its TXT record holds `id`, `name` and `pin`.
import type { EventEmitter } from "node:events";
import { isIPv4 } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Bonjour, type Service } from "bonjour-service";
import * as z from "zod/mini";
import { type Endpoint, type HostIdentity, hostIdentity, keyPin } from "../../../machines/protocol/network.ts";

const TYPE = "tau";
const BROWSE_MS = 2000;
const MAX_FOUND = 100;

const record = z.object({ id: hostIdentity.shape.id, name: hostIdentity.shape.name, pin: keyPin });
export type Found = HostIdentity & { pin: string };

/** One for each interface, since a socket sends its multicast on only one. */
function respondersOn(addresses: readonly string[], failed: (error: unknown) => void): Bonjour[] {
  return addresses.map((address) => {
    // The library passes these on to multicast-dns, and its types know neither them nor that socket's errors.
    const bonjour = new Bonjour({ interface: address, bind: "0.0.0.0" } as object, failed);
    (bonjour as unknown as { server: { mdns: EventEmitter } }).server.mdns.on("error", failed);
    return bonjour;
  });
}

/** `host` is Tau's own name. If Tau claimed the computer's name, the system's responder would give that name up. */
export function announce(
  addresses: readonly string[],
  { host, port, ...txt }: z.infer<typeof record> & { host: string; port: number },
  failed: (error: unknown) => void,
): () => void {
  const responders = respondersOn(addresses, failed);
  const name = `${Buffer.from(txt.name).toString("utf8", 0, 40)} (${txt.id.slice(0, 8)})`;
  for (const responder of responders) responder.publish({ type: TYPE, name, host, port, txt, probe: false });
  return () => responders.forEach((responder) => responder.unpublishAll(() => responder.destroy()));
}

function hostIn({ txt, addresses = [], referer, port }: Service): Found | undefined {
  const named = record.safeParse(txt).data;
  const listed = addresses.filter((address) => isIPv4(address) && !/^(127|0)\./.test(address));
  // Through a reflector, the answer comes from none of the host's own addresses.
  const reachable = referer && listed.includes(referer.address) ? [referer.address] : listed.slice(0, 8);
  const endpoints = reachable.map((address): Endpoint => ({
    url: `https://${address}:${port}`,
    kind: "lan",
    label: "Local network",
    ca: false,
    trusted: false,
  }));
  return named && endpoints.length > 0 ? { ...named, endpoints } : undefined;
}

export async function browse(addresses: readonly string[], failed: (error: unknown) => void): Promise<Found[]> {
  const responders = respondersOn(addresses, failed);
  const browsers = responders.map((responder) => responder.find({ type: TYPE }));
  await sleep(BROWSE_MS / 2);
  // Multicast gets lost, above all on Wi-Fi.
  for (const browser of browsers) browser.update();
  await sleep(BROWSE_MS / 2);
  for (const responder of responders) responder.destroy();
  const found = browsers.flatMap(({ services }) =>
    services.slice(0, MAX_FOUND).flatMap((service) => hostIn(service) ?? []),
  );
  return [...new Map(found.map((host) => [`${host.id} ${host.pin}`, host])).values()];
}
