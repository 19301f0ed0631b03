// Decides each connection of the browser, by the addresses that it would really go to.
import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { Refusal } from "tau/kit";
import type { services } from "tau/kit/host";
import type * as z from "zod/mini";

export type ExecutionPolicy = z.infer<typeof services.protocol.messages.policy.reply>;

export interface Rules {
  readonly policy: ExecutionPolicy;
  /** Tau's own ports on this computer. */
  readonly ownPorts: readonly number[];
}

export interface Network {
  lookUp(name: string): Promise<LookupAddress[]>;
  ownAddresses(): string[];
}

const REAL_NETWORK: Network = {
  lookUp: (name) => lookup(name, { all: true }),
  ownAddresses: () => Object.values(networkInterfaces()).flatMap((found = []) => found.map(({ address }) => address)),
};

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** A list also matches an IPv4 address that is spelled as IPv6. */
function localAddressTest(more: readonly string[] = []): (address: string) => boolean {
  const list = new BlockList();
  list.addSubnet("127.0.0.0", 8);
  for (const address of ["0.0.0.0", "::", "::1", ...more]) list.addAddress(address, familyOf(address));
  return (address) => list.check(address, familyOf(address));
}
const isLoopback = localAddressTest();

/** Returns the addresses that are known without asking a name server. */
function knownAddressesOf(name: string): string[] | undefined {
  if (isIP(name)) return [name];
  return name === "localhost" || name.endsWith(".localhost") ? ["127.0.0.1", "::1"] : undefined;
}

export function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === "https:" ? 443 : 80));
}

/** The addresses to dial for a URL. Dial these and not its name, which could give others the next time. */
export async function admit(url: URL, { policy, ownPorts }: Rules, network = REAL_NETWORK): Promise<LookupAddress[]> {
  const name = url.hostname.replace(/^\[|\]$|\.$/g, "");
  const known = knownAddressesOf(name);
  // This is checked before any DNS lookup, since a name can carry data out.
  const isAllowed =
    policy.network === "any" || known?.every(isLoopback) || policy.hosts?.some((host) => host.toLowerCase() === name);
  if (!isAllowed)
    throw new Refusal("forbidden", `This project's policy does not allow ${name}. ${policy.reason ?? ""}`.trim());
  const addresses =
    known?.map((address) => ({ address, family: isIP(address) })) ??
    (await network.lookUp(name).catch(() => {
      throw new Refusal("not-found", `The name ${name} was not found.`);
    }));
  if (ownPorts.includes(portOf(url))) {
    const isOwn = localAddressTest(network.ownAddresses());
    if (addresses.some(({ address }) => isOwn(address)))
      throw new Refusal("forbidden", `${url.host} is Tau itself, which Preview cannot reach.`);
  }
  return addresses;
}
