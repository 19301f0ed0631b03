// Remote hosts. The local host keeps the connections, and relays them at `machine/<id>/<address there>`.
import * as z from "zod/mini";
import { access, type Address, command, type Peer, type Protocol, repeatable, wholeFeed } from "./actor.ts";

/** A host's own id. Safe as part of an address and of a storage key. */
export const remoteHostId = z.string().check(z.regex(/^[\w-]{1,64}$/, "not a machine's id"));

/** Trying again would not help with these refusals, so Tau waits for the user. */
export const remoteHostRefusal = z.enum(["key-changed", "signed-out", "outdated"]);
export type RemoteHostRefusal = z.infer<typeof remoteHostRefusal>;

/** `idle`: nobody needs it, so there is no connection. */
const remoteHostStatus = z.enum(["idle", "connecting", "online", "unreachable", ...remoteHostRefusal.options]);
export type RemoteHostStatus = z.infer<typeof remoteHostStatus>;

/** The label for each status of a remote host. */
export const STATUS_WORDS: Record<RemoteHostStatus, string> = {
  idle: "Not connected",
  connecting: "Connecting",
  online: "Online",
  unreachable: "Unreachable",
  "key-changed": "Key changed",
  "signed-out": "Access denied",
  outdated: "Needs an update",
};

export const remoteHostInfo = z.object({
  id: remoteHostId,
  name: z.string(),
  addresses: z.array(z.string()),
  /** The key that it must present. Absent if OpenSSH verifies the host. */
  pin: z.optional(z.string()),
  /** The status of the caller's connection: the companion's for a kit, and otherwise the owner's. */
  status: remoteHostStatus,
  /** Why it is not online, and what to do. */
  problem: z.optional(z.string()),
  /** What that connection may do there, while it is online. */
  access: z.optional(access),
  /** It has a companion device, so the local host's kits may work there. */
  agents: z.boolean(),
  /** The companion device was rejected at its last attempt. */
  agentsRefused: z.optional(z.boolean()),
});
/** A remote host that this host is paired with, and whether it can be reached. */
export type RemoteHostInfo = z.infer<typeof remoteHostInfo>;

export const remoteHostName = z
  .string()
  .check(
    z.trim(),
    z.regex(/^[^\p{Cc}]+$/u, "a name is one line of text"),
    z.maxLength(80, "a name can be up to 80 characters long"),
  );

/**
 * The owner's list of remote hosts. A kit with the permission `machines` sees only those that have a companion device,
 * and may only watch the list and `check`.
 */
export const machines = {
  path: "machines",
  protocol: {
    feed: wholeFeed("owner", z.array(remoteHostInfo)),
    messages: {
      /** Connects now, and answers once each is online or has failed. Without `id`, all of them. */
      check: repeatable("owner", { id: z.optional(z.string()) }, z.array(remoteHostInfo)),
      rename: command("owner", { id: z.string(), name: remoteHostName }),
      remove: command("owner", { id: z.string() }),
    },
  },
};

const RELAYED = /^machine\/([^/]*)\/(.*)$/s;

export function splitRelayed(path: string): { hostId: string; path: string } | undefined {
  const [, hostId, rest = ""] = RELAYED.exec(path) ?? [];
  return hostId === undefined ? undefined : { hostId, path: rest };
}

/**
 * Returns a {@link Peer} for a remote host. While that is unreachable, asks and watches wait, and then continue under the same
 * ids. An ask that is refused as `disconnected` may have arrived, so repeat it under its id.
 */
export function peerOn(peer: Peer, hostId: string): Peer {
  const there = <P extends Protocol>({ path, protocol }: Address<P>): Address<P> => ({
    path: `machine/${hostId}/${path}`,
    protocol,
  });
  return {
    send: (to, type, payload) => peer.send(there(to), type, payload),
    ask: (to, type, payload, id, signal) => peer.ask(there(to), type, payload, id, signal),
    watch: (to) => peer.watch(there(to)),
  };
}

/** Finds a remote host in a list by its id, or by its name, ignoring case. */
export function findRemoteHost(list: readonly RemoteHostInfo[], given: string): RemoteHostInfo | undefined {
  return list.find(({ id }) => id === given) ?? list.find(({ name }) => name.toLowerCase() === given.toLowerCase());
}
