import { sshAdmission, type AddHostRequest } from "../../../machines/protocol/adding-remote-hosts.ts";
// The first contact with a remote host, for each kind of route.
import type { Clock } from "../../../machines/protocol/clock.ts";
import type { Grant } from "../../../machines/protocol/frames.ts";
import { type HostIdentity, keyPin, NETWORK_DEFAULTS } from "../../../machines/protocol/network.ts";
import { parsePairingLink } from "../../../machines/protocol/pairing-link.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { pair } from "../../../transports/pair.ts";
import { nobodyAt } from "../../../transports/served.ts";
import { checkFor } from "../../client/dial.ts";
import { askToPair } from "../../client/pair.ts";
import { openDirect } from "./direct.ts";
import { RemoteHostLink } from "./link.ts";
import { type DirectRoute, MAX_PLACES, type Route, withEndpoints } from "./saved.ts";
import { openSsh } from "./ssh.ts";

export interface HandshakeOptions {
  /** The names that this host's devices get on the remote host. */
  readonly names: { readonly name: string; readonly companion?: string };
  readonly clock: Clock;
  readonly signal: AbortSignal;
  readonly environment: () => Promise<NodeJS.ProcessEnv>;
  /** Throws unless a remote host with that id may be added by that route. Called as soon as both are known. */
  readonly validate: (id: string, route: Route) => void;
  readonly showDigits: (digits: string, mustConfirm: boolean) => void;
  /** Resolves once the user has said that the digits match. */
  readonly confirmed: Promise<void>;
}

export interface HandshakeResult {
  readonly identity: HostIdentity;
  readonly route: Route;
  readonly grant: Grant;
}

async function handshakeOverSsh(
  { target, tau }: AddHostRequest,
  { names, signal, environment, validate }: HandshakeOptions,
): Promise<HandshakeResult> {
  const route = { kind: "ssh", target, tau } as const;
  const channel = await openSsh(route, "admit", await environment(), signal);
  const peer = pair(channel, { directory: nobodyAt, closed: () => {} });
  const identity = await peer.ask(sshAdmission, "identity", {});
  validate(identity.id, route);
  return { identity, route, grant: await peer.ask(sshAdmission, "admit", names) };
}

async function routeTo({ target, pin }: AddHostRequest): Promise<DirectRoute> {
  const hasScheme = target.includes("://");
  const url = URL.parse(hasScheme ? target : `https://${target}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username !== "" || url.pathname !== "/")
    throw new Refusal(
      "invalid",
      "Enter a pairing link, an address such as desk.local:7470, or ssh://[user@]host[:port].",
    );
  if (!hasScheme && !/:\d+\/?$/.test(target)) url.port = String(NETWORK_DEFAULTS.port);
  const ca = pin === undefined && url.protocol === "https:" && (await checkFor(url.origin)) === "ca";
  return { kind: "direct", places: [{ url: url.origin, ca }], pin };
}

async function handshakeDirectly(request: AddHostRequest, options: HandshakeOptions): Promise<HandshakeResult> {
  const { names, clock, signal, validate, showDigits } = options;
  const link = request.target.includes("#") ? parsePairingLink(request.target) : undefined;
  const given: DirectRoute = link
    ? {
        kind: "direct",
        places: link.addresses.slice(0, MAX_PLACES),
        pin: link.pin && Refusal.unlessValid(keyPin, link.pin, "link"),
      }
    : await routeTo(request);
  if (link) validate(link.host, given);
  const opened = await openDirect(given, signal);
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
    open: (stop) => openDirect(found, stop),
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

export async function handshake(request: AddHostRequest, options: HandshakeOptions): Promise<HandshakeResult> {
  if (/^ssh:/i.test(request.target)) return handshakeOverSsh(request, options);
  if (request.tau !== undefined)
    throw new Refusal("invalid", "A custom `tau` command can only be used with an ssh:// address.");
  return handshakeDirectly(request, options);
}
