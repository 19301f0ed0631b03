// The hosts that the mobile app has paired with, and those that it finds on the local network.
import * as z from "zod/mini";
import { type DirectRoute, directRoute, leadsToSameHost, MAX_PLACES } from "../client/link/direct-route.ts";
import { deviceName } from "../protocol/frames.ts";
import { keyPin } from "../protocol/network.ts";
import { Refusal } from "../protocol/refusal.ts";
import { remoteHostId } from "../protocol/remote-hosts.ts";

export const savedHost = z.object({ id: remoteHostId, name: deviceName, route: directRoute, token: z.string() });
export type SavedHost = z.infer<typeof savedHost>;

/** What a Bonjour record claims. Anyone can publish one, so only pairing proves a host. */
export type NearbyHost = Omit<SavedHost, "token">;

const MAX_NEARBY = 100;

const announcement = z.object({
  port: z.int().check(z.gte(1), z.lte(65_535)),
  ipv4Addresses: z.array(z.ipv4()),
  txtRecord: z.object({ id: remoteHostId, name: deviceName, pin: keyPin }),
});

/** Returns `undefined` for a service that is not a usable Tau host. */
export function nearbyHostIn(service: unknown): NearbyHost | undefined {
  const { data } = announcement.safeParse(service);
  const places = (data?.ipv4Addresses ?? [])
    .filter((address) => !/^(127|0)\./.test(address))
    .slice(0, MAX_PLACES)
    .map((address) => ({ url: `https://${address}:${data?.port}`, ca: false }));
  if (!data || places.length === 0) return undefined;
  const { id, name, pin } = data.txtRecord;
  return { id, name, route: { kind: "direct", places, pin } };
}

/** Lists each host once. A record with another key is listed separately, so that it cannot replace the real one. */
export function listNearby(found: Iterable<NearbyHost>): NearbyHost[] {
  const distinct = new Map(Array.from(found, (host) => [`${host.id} ${host.route.pin}`, host]));
  return [...distinct.values()].slice(0, MAX_NEARBY);
}

/** Returns the saved host that this record announces, with the record's addresses added to its own. */
export function savedAs(hosts: readonly SavedHost[], { id, route }: NearbyHost): SavedHost | undefined {
  const known = hosts.find((host) => host.id === id && host.route.pin === route.pin);
  if (!known) return undefined;
  const added = route.places.filter(({ url }) => known.route.places.every((place) => place.url !== url));
  return { ...known, route: { ...known.route, places: [...known.route.places, ...added].slice(0, MAX_PLACES) } };
}

/** Throws unless a host with that id may be saved. An impostor would otherwise get the real host's drafts and outbox. */
export function checkNewHost(hosts: readonly SavedHost[], id: string, route: DirectRoute): void {
  Refusal.unlessValid(remoteHostId, id, "id of that host");
  const known = hosts.find((host) => host.id === id);
  if (known && !leadsToSameHost(known.route, route))
    throw new Refusal(
      "forbidden",
      `That host says it is ${known.name}, which is saved with a different key or address. If that is correct, remove ${known.name} first.`,
    );
}
