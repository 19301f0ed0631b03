// Checks the network interfaces and the certificates, and works out what should listen.
import { networkInterfaces } from "node:os";
import {
  type Address,
  type Binding,
  bindingsOf,
  type Proxied,
  tailscaleAddresses,
} from "../../../machines/host/network/plan.ts";
import type { NetworkSettings } from "../../../machines/protocol/network.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import { hostKeyIn, isCurrent, type KeyPair, namesIn, readOwnCertificate, isSignedFor } from "./certificates.ts";
import { askTailscale, type Tailnet } from "./tailscale.ts";

export interface Plan {
  readonly bindings: readonly Binding[];
  readonly host?: KeyPair;
  readonly own?: KeyPair;
  /** With the addresses that Tailscale had when it answered, unless it has failed to answer since. */
  readonly tailnet?: Tailnet & { readonly addresses?: string };
  readonly problems: readonly string[];
}

export const NO_PLAN: Plan = { bindings: [], problems: [] };

export interface SurveyOptions {
  readonly settings: NetworkSettings;
  /** One list for each kit that holds the proxy listener. */
  readonly published: readonly (readonly Proxied[])[];
  readonly last: Plan;
  readonly thorough: boolean;
  readonly folder: string;
  readonly mdnsName: string;
  readonly now: number;
  readonly environment: () => Promise<NodeJS.ProcessEnv>;
}

export function ownAddresses(): Address[] {
  return Object.entries(networkInterfaces()).flatMap(([name, found = []]) =>
    found.filter(({ internal }) => !internal).map(({ address }) => ({ interface: name, address })),
  );
}

async function tailnetOf(options: SurveyOptions, addresses: string): Promise<Plan["tailnet"]> {
  const { settings, last, thorough, environment } = options;
  if (!settings.tailscale) return undefined;
  if (!thorough && last.tailnet?.addresses === addresses) return last.tailnet;
  const answer = await askTailscale(await environment(), settings.proxyPort);
  // Forgetting Serve's address after one missed answer would lock out a remote device.
  return answer ? { ...answer, addresses } : { served: [], ...last.tailnet, addresses: undefined };
}

export async function survey(options: SurveyOptions): Promise<Plan> {
  const { settings, published, last, folder, mdnsName, now } = options;
  const problems: string[] = [];
  const addresses = ownAddresses();
  const onTailnet = tailscaleAddresses(addresses).map(({ address }) => address);
  const tailnet = await tailnetOf(options, onTailnet.join());
  if (tailnet && onTailnet.length === 0 && tailnet.served.length === 0)
    problems.push("Tailscale is not connected on this machine. Run `tailscale up` to connect it.");

  let host: KeyPair | undefined;
  let own: KeyPair | undefined;
  if (settings.lan || settings.tailscale) {
    host = await hostKeyIn(folder, mdnsName, now).catch((error: unknown) => void problems.push(messageOf(error)));
    try {
      own = settings.certificate ? readOwnCertificate(settings.certificate) : undefined;
    } catch (error) {
      // A renewal writes one file before the other.
      own = last.own;
      problems.push(
        `${messageOf(error)} Browsers are shown ${own ? "the last good one" : "the self-signed certificate"} until that is fixed.`,
      );
    }
    if (own && !isCurrent(own, now))
      problems.push(
        "Your certificate has expired or is not valid yet. Renew it, and Tau will load the new files automatically.",
      );
  }

  const proxies = [
    ...(tailnet?.served ?? []),
    ...(settings.proxyUrl === null ? [] : [{ url: settings.proxyUrl, label: "Your proxy" }]),
    ...published.flat(),
  ];
  const bindings = bindingsOf(settings, {
    addresses,
    mdnsName,
    magicDns: onTailnet.length > 0 ? tailnet?.magicDns : undefined,
    proxies: settings.tailscale || proxies.length > 0 || published.length > 0 ? proxies : undefined,
    names: own ? namesIn(own) : [],
    isSignedFor: (name) => own !== undefined && isSignedFor(own, name, now),
  });
  return { bindings: bindings.filter(({ trust }) => host || trust === "proxy"), host, own, tailnet, problems };
}
