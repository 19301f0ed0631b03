// The first contact with a remote host, for each kind of route.
import { sshAdmission, type AddHostRequest } from "../../../machines/protocol/adding-remote-hosts.ts";
import type { Grant } from "../../../machines/protocol/frames.ts";
import type { HostIdentity } from "../../../machines/protocol/network.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { pair } from "../../../transports/pair.ts";
import { nobodyAt } from "../../../transports/served.ts";
import { checkFor, dial } from "../../client/dial.ts";
import { contactAt, type ContactOptions, pairWith } from "../../client/first-contact.ts";
import type { Route } from "./saved.ts";
import { openSsh } from "./ssh.ts";

export interface HandshakeOptions extends Required<ContactOptions> {
  readonly environment: () => Promise<NodeJS.ProcessEnv>;
  readonly validate: (id: string, route: Route) => void;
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

export async function handshake(request: AddHostRequest, options: HandshakeOptions): Promise<HandshakeResult> {
  if (/^ssh:/i.test(request.target)) return handshakeOverSsh(request, options);
  if (request.tau !== undefined)
    throw new Refusal("invalid", "A custom `tau` command can only be used with an ssh:// address.");
  const dialer = { dial, checkFor };
  const contact = await contactAt(dialer, request.target, request.pin);
  if (contact) return pairWith(dialer, contact, options);
  throw new Refusal(
    "invalid",
    "Enter a pairing link, an address such as desk.local:7470, or ssh://[user@]host[:port].",
  );
}
