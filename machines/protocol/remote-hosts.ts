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

/** What the interface calls each status of another machine. */
export const STATUS_WORDS: Record<RemoteHostStatus, string> = {
  idle: "Not connected",
  connecting: "Connecting",
  online: "Online",
  unreachable: "Unreachable",
  "key-changed": "Key changed",
  "signed-out": "Not allowed in",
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
/** Another machine that this host is paired with, and whether it can be reached. */
export type RemoteHostInfo = z.infer<typeof remoteHostInfo>;

export const remoteHostName = z
  .string()
  .check(
    z.trim(),
    z.regex(/^[^\p{Cc}]+$/u, "a name is one line of text"),
    z.maxLength(80, "a name holds at most 80 characters"),
  );

/**
 * The owner's list. A kit with the permission `machines` finds the same actor with only the machines that have a
 * companion, and may only watch it and `check`.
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
 * The same three verbs, on another machine. While that is unreachable, asks and watches wait, and then go on under
 * the same ids. An ask refused as `disconnected` may have arrived: repeat it under its id.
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

/** Finds a machine in a list by its id, or by its name in any case. */
export function findRemoteHost(list: readonly RemoteHostInfo[], given: string): RemoteHostInfo | undefined {
  return list.find(({ id }) => id === given) ?? list.find(({ name }) => name.toLowerCase() === given.toLowerCase());
}
