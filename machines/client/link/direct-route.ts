// How a client that can see TLS keys reaches a host, and recognises it.
import * as z from "zod/mini";
import { keyPin } from "../../protocol/network.ts";

export const MAX_PLACES = 16;

const place = z.object({ url: z.string(), ca: z.boolean() });
/** An address, and whether it is verified by a certificate rather than by the key. */
export type Place = z.infer<typeof place>;

/** The first place is the address at which the host was added. */
export const directRoute = z.object({ kind: z.literal("direct"), places: z.array(place), pin: z.optional(keyPin) });
export type DirectRoute = z.infer<typeof directRoute>;

/** Replaces the addresses that the host announced earlier with these. It cannot change its key this way. */
export function withEndpoints({ places, pin }: DirectRoute, endpoints: readonly Place[]): DirectRoute {
  const named = endpoints
    .filter(({ url, ca }) => url.startsWith("https://") && url !== places[0]?.url && (ca || pin !== undefined))
    .map(({ url, ca }) => ({ url, ca }));
  return { kind: "direct", places: [...places.slice(0, 1), ...named].slice(0, MAX_PLACES), pin };
}

/** Anyone can claim an id. A known id needs the same key, or the same address if a certificate proves that address. */
export function leadsToSameHost(known: DirectRoute, { places: [first], pin }: DirectRoute): boolean {
  if (known.pin === undefined) return known.places[0]?.url === first?.url;
  // A proxy shows no key, so whoever runs one can name the pin of any host.
  return known.pin === pin && (!first?.ca || known.places.some(({ url, ca }) => ca && url === first.url));
}
