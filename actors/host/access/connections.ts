import { connections, type Device, type Invitation } from "../../../machines/protocol/connections.ts";
import { HOST_TOKEN } from "../../../machines/protocol/frames.ts";
import type { HostIdentity } from "../../../machines/protocol/network.ts";
import { formatPairingLink } from "../../../machines/protocol/pairing-link.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { serve, type Served } from "../../../transports/served.ts";
import { newSecret } from "../store/devices.ts";
import type { Authenticator } from "./authenticator.ts";

export interface ConnectionsOptions {
  readonly identity: () => HostIdentity | Promise<HostIdentity>;
  readonly loopback: () => string;
  /** Writes a new token to `host.json`. */
  readonly publishToken: (token: string) => void;
  /** Holds back the work that a revoked device has started. */
  readonly revoked: (device: string) => void;
}

/** More addresses would make the QR code too dense for a terminal. A remote host learns the rest once it is paired. */
const ADDRESSES_IN_A_LINK = 4;

function linksTo({ endpoints, id, name, pin }: HostIdentity, loopback: string, code: string): Invitation["links"] {
  const own = { url: loopback, label: "This machine", ca: false };
  return [...endpoints, own].map((first) => {
    const addresses = [...new Set([first, ...endpoints])].slice(0, ADDRESSES_IN_A_LINK);
    return {
      label: first.label,
      local: first === own,
      url: formatPairingLink({ code, host: id, name, pin, addresses }),
    };
  });
}

export async function serveConnections(authenticator: Authenticator, options: ConnectionsOptions): Promise<Served> {
  const { devices } = authenticator;
  const pairing = await authenticator.pairing();
  const find = (id: string): Device => {
    const device = devices.get(id);
    if (!device) throw new Refusal("not-found", `There is no device ${id}. It may have been revoked, or has expired.`);
    return device;
  };
  const revoke = ({ id, kind }: Device): void => {
    devices.remove(id);
    authenticator.disconnectDevice(id);
    authenticator.changed();
    // A browser belongs to the owner, so signing it out is no reason to hold its prompts.
    if (kind !== "browser") options.revoked(id);
  };
  return serve(
    connections.protocol,
    {
      async invite(terms) {
        const identity = await options.identity();
        const link = pairing.invite(terms);
        return { ...link, links: linksTo(identity, options.loopback(), link.code) };
      },
      "cancel-link": ({ link }) => pairing.cancelLink(link),
      allow({ request, ...terms }) {
        const device = pairing.allow(request, terms);
        authenticator.changed();
        return device;
      },
      deny: ({ request }) => pairing.deny(request),
      change({ device: id, ...changes }) {
        const device = find(id);
        const { name = device.name, access = device.access, idleDays = device.idleDays } = changes;
        if (device.kind === "browser" && access !== device.access)
          throw new Refusal(
            "invalid",
            "A browser that signed in with `tau link` always has owner access. To limit it, sign it out and pair it.",
          );
        devices.save({ ...device, name, access, idleDays });
        if (access !== device.access) authenticator.disconnectDevice(id);
        authenticator.changed();
      },
      revoke: ({ device }) => revoke(find(device)),
      "revoke-others"(_, { caller }) {
        const others = devices.list().filter(({ id }) => id !== caller?.device);
        others.forEach(revoke);
        devices.voidCodes();
        for (const link of pairing.links) pairing.cancelLink(link);
        for (const { id } of pairing.requests) pairing.deny(id);
        return others.length;
      },
      "rotate-token"() {
        const token = newSecret();
        devices.voidCodes();
        options.publishToken(token);
        authenticator.token = token;
        // This waits until the answer is on its way, since the caller may be using the old token.
        setImmediate(() => authenticator.disconnectDevice(HOST_TOKEN));
      },
    },
    authenticator.feed,
  );
}
