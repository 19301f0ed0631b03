// Works out from the settings and the interfaces what to bind, and which endpoints each binding gives.
import type { Endpoint, NetworkSettings } from "../../protocol/network.ts";

export interface Address {
  readonly interface: string;
  readonly address: string;
}

export interface Proxied {
  readonly url: string;
  readonly label: string;
}

export interface Dependencies {
  /** The addresses of every interface except loopback. */
  readonly addresses: readonly Address[];
  /** The `.local` name that the announcement answers to. */
  readonly mdnsName: string;
  readonly magicDns?: string;
  /** The proxies that forward to the proxy listener, or `undefined` if nothing needs that listener. */
  readonly proxies?: readonly Proxied[];
  /** The names in the user's own certificate, and whether an authority has signed it for a name or address. */
  readonly names: readonly string[];
  readonly isSignedFor: (host: string) => boolean;
}

export interface Binding {
  readonly trust: "network" | "proxy";
  /** `undefined`: every interface. */
  readonly address?: string;
  readonly port: number;
  readonly endpoints: readonly Endpoint[];
  /** The addresses of the interfaces to announce it on. */
  readonly announceOn: readonly string[];
}

const KINDS: Endpoint["kind"][] = ["proxy", "name", "magicdns", "lan", "tailscale", "mdns", "ipv6"];
/** These interfaces lead only to this computer's containers and virtual machines. */
const VIRTUAL = /^(docker|br-|veth|virbr|podman|cni|lxcbr|lxdbr|vmnet|vboxnet|bridge1\d\d)/;
const TAILNET_V6 = /^fd7a:115c:a1e0:/;
const SHARED_V4 = /^100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\./;
const PRIVATE_V4 = /^(10\.|192\.168\.|169\.254\.|172\.(1[6-9]|2\d|3[01])\.)/;

const isV6 = (address: string): boolean => address.includes(":");

export function isInTailnetRange(address: string): boolean {
  return TAILNET_V6.test(address) || SHARED_V4.test(address);
}

/** Carriers and clouds also use 100.64/10, so a Tailscale interface is recognised by its name or IPv6 address. */
export function tailscaleAddresses(addresses: readonly Address[]): Address[] {
  const interfaces = addresses
    .filter((found) => /^tailscale/i.test(found.interface) || TAILNET_V6.test(found.address))
    .map((found) => found.interface);
  return addresses.filter((found) => interfaces.includes(found.interface) && isInTailnetRange(found.address));
}

export function localAddresses(addresses: readonly Address[]): string[] {
  const tailnet = tailscaleAddresses(addresses);
  return addresses
    .filter((found) => !tailnet.includes(found) && !VIRTUAL.test(found.interface) && !found.address.startsWith("fe80:"))
    .map(({ address }) => address);
}

export function hostAndPort(host: string, port: number): string {
  return `${isV6(host) ? `[${host}]` : host}:${port}`;
}

export function nameOf({ address = "*", port }: Binding): string {
  return hostAndPort(address, port);
}

/** Removes duplicates, and puts the addresses that a browser trusts first. */
export function ranked(endpoints: readonly Endpoint[]): Endpoint[] {
  return endpoints
    .filter(({ url }, index) => endpoints.findIndex((other) => other.url === url) === index)
    .toSorted((a, b) => Number(b.trusted) - Number(a.trusted) || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind))
    .slice(0, 100);
}

export function bindingsOf(settings: NetworkSettings, around: Dependencies): Binding[] {
  const { port, proxyPort } = settings;
  const direct = (host: string, kind: Endpoint["kind"], label: string): Endpoint => ({
    url: `https://${hostAndPort(host, port)}`.replace(/:443$/, ""),
    kind,
    label,
    ca: false,
    trusted: around.isSignedFor(host),
  });
  const named = [
    ...(around.magicDns ? [direct(around.magicDns, "magicdns", "MagicDNS")] : []),
    ...around.names.map((name) => direct(name, "name", "Your certificate")),
  ];
  const tailnet = tailscaleAddresses(around.addresses).map(({ address }) => ({
    address,
    endpoints: [direct(address, "tailscale", isV6(address) ? "Tailscale, IPv6" : "Tailscale"), ...named],
  }));
  const bindings: Binding[] = [];

  if (settings.lan) {
    const local = localAddresses(around.addresses);
    const announceOn = settings.announce ? local.filter((address) => !isV6(address)) : [];
    const endpoints = local.map((address) =>
      isV6(address)
        ? direct(address, "ipv6", "IPv6")
        : direct(address, "lan", PRIVATE_V4.test(address) || SHARED_V4.test(address) ? "Local network" : "Internet"),
    );
    if (announceOn.length > 0) endpoints.push(direct(around.mdnsName, "mdns", "Bonjour"));
    endpoints.push(...tailnet.flatMap((found) => found.endpoints), ...named);
    bindings.push({ trust: "network", port, endpoints, announceOn });
  } else if (settings.tailscale)
    bindings.push(...tailnet.map((found): Binding => ({ trust: "network", port, announceOn: [], ...found })));

  if (around.proxies) {
    const endpoints = around.proxies.map((proxy): Endpoint => ({ ...proxy, kind: "proxy", ca: true, trusted: true }));
    bindings.push({ trust: "proxy", address: "127.0.0.1", port: proxyPort, endpoints, announceOn: [] });
  }
  return bindings;
}
