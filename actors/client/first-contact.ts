// Pairs with a host by its link or address, and finds out how to reach it from then on.
import { type DirectRoute, MAX_PLACES, withEndpoints } from "../../machines/client/link/direct-route.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import type { Grant } from "../../machines/protocol/frames.ts";
import { type HostIdentity, keyPin, NETWORK_DEFAULTS } from "../../machines/protocol/network.ts";
import { type PairingLink, parsePairingLink } from "../../machines/protocol/pairing-link.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { Dialer } from "./dialer.ts";
import { openDirect } from "./direct.ts";
import { askToPair } from "./pair.ts";
import { RemoteHostLink } from "./remote-host-link.ts";

/** A host that is not paired yet. */
export interface Contact {
  readonly route: DirectRoute;
  readonly link?: PairingLink;
}

export interface ContactOptions {
  /** The names that this client's devices get on the host. */
  readonly names: { readonly name: string; readonly companion?: string };
  readonly clock: Clock;
  readonly signal: AbortSignal;
  /** Throws unless a host with that id may be added by that route. Called as soon as both are known. */
  readonly validate: (id: string, route: DirectRoute) => void;
  readonly showDigits: (digits: string, mustConfirm: boolean) => void;
  /** Resolves once the user has said that the digits match. Without it, the caller waits for that itself. */
  readonly confirmed?: Promise<void>;
}

/** Reads a pairing link or an address. Returns `undefined` for any other text. */
export async function contactAt({ checkFor }: Dialer, target: string, pin?: string): Promise<Contact | undefined> {
  if (target.includes("#")) {
    const link = parsePairingLink(target);
    const places = link.addresses.slice(0, MAX_PLACES);
    return { link, route: { kind: "direct", places, pin: link.pin && Refusal.unlessValid(keyPin, link.pin, "link") } };
  }
  const hasScheme = target.includes("://");
  const url = URL.parse(hasScheme ? target : `https://${target}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username !== "" || url.pathname !== "/") return undefined;
  if (!hasScheme && !/:\d+\/?$/.test(target)) url.port = String(NETWORK_DEFAULTS.port);
  const ca = pin === undefined && url.protocol === "https:" && (await checkFor(url.origin)) === "ca";
  return { route: { kind: "direct", places: [{ url: url.origin, ca }], pin } };
}

export async function pairWith(
  { dial }: Dialer,
  { route: given, link }: Contact,
  options: ContactOptions,
): Promise<{ identity: HostIdentity; route: DirectRoute; grant: Grant }> {
  const { names, clock, signal, validate, showDigits } = options;
  if (link) validate(link.host, given);
  const opened = await openDirect(dial, given, signal);
  const pin = given.pin || opened.key;
  const mustConfirm = !link || pin !== given.pin;
  const grant = await askToPair({
    ...names,
    dial: () => opened,
    code: link?.code,
    showDigits: (digits) => showDigits(digits, mustConfirm),
    signal,
    clock,
  });
  // Whoever answered may have approved the request itself. Only the user has seen the other screen.
  if (mustConfirm) await options.confirmed;

  const found: DirectRoute = { kind: "direct", places: [opened.place], pin };
  const first = new RemoteHostLink({
    open: (stop) => openDirect(dial, found, stop),
    token: () => grant.token,
    clock,
    online: () => {},
  });
  const identity = await first.identity().finally(() => first.end(new Refusal("disconnected", "It has ended.")));
  // If a certificate has proved who the host is, the key that it names can be trusted.
  const route = withEndpoints(
    { ...found, pin: pin ?? (opened.place.ca ? identity.pin : undefined) },
    identity.endpoints,
  );
  validate(identity.id, route);
  return { identity, route, grant };
}
