// Who may connect to the host. Only the owner may use these messages.
import * as z from "zod/mini";
import { access, command, repeatable, wholeFeed } from "./actor.ts";
import { deviceName, preset } from "./frames.ts";

/** How a connection came in. Only on `loopback` can it be the owner's. */
const listenerTrust = z.enum(["loopback", "network", "proxy"]);

export const IDLE_DAYS = [30, 90, 365] as const;
/** How many days a token lasts unused. `null` is for ever. */
const idleDays = z.nullable(z.literal(IDLE_DAYS));
export type IdleDays = z.infer<typeof idleDays>;

const device = z.object({
  id: z.string(),
  /** A `browser` signed in by `tau link` and is the owner's. A `companion` is for the agents of a paired host. */
  kind: z.enum(["browser", "paired", "companion"]),
  name: z.string(),
  access,
  idleDays,
  createdAt: z.number(),
  usedAt: z.number(),
  /** When it last sent a command. */
  changedAt: z.nullable(z.number()),
});
export type Device = z.infer<typeof device>;

const from = { trust: listenerTrust, address: z.string(), user: z.optional(z.string()) };

const pairingRequest = z.object({
  id: z.string(),
  /** What the device calls itself, which proves nothing. */
  name: z.string(),
  /** The name of a second device that it asks for, for its agents. */
  companion: z.optional(z.string()),
  digits: z.string(),
  /** Whether the digits depend on the host's key. */
  bound: z.boolean(),
  /** The id of the pairing link that it used. Without one, it found the host by itself. */
  link: z.optional(z.string()),
  /** The access that its pairing link was made for. */
  access: preset,
  expiresAt: z.number(),
  ...from,
});
export type PairingRequest = z.infer<typeof pairingRequest>;

/** `device` is `HOST_TOKEN` for a program that has read `host.json`. */
const openConnection = z.object({ device: z.string(), client: z.string(), since: z.number(), ...from });
export type OpenConnection = z.infer<typeof openConnection>;

const connectionList = z.object({
  requests: z.array(pairingRequest),
  devices: z.array(device),
  open: z.array(openConnection),
  /** The ids of the links that can still be used. */
  links: z.array(z.string()),
});
export type ConnectionList = z.infer<typeof connectionList>;

const invitation = z.object({
  id: z.string(),
  code: z.string(),
  expiresAt: z.number(),
  /** The same link for each address, starting with those that other computers can reach. */
  links: z.array(z.object({ label: z.string(), url: z.string(), local: z.boolean() })),
});
export type Invitation = z.infer<typeof invitation>;

const id = z.string().check(z.maxLength(100));

export const connections = {
  path: "connections",
  protocol: {
    feed: wholeFeed("owner", connectionList),
    messages: {
      /** Makes a link for one request. It is not a command, because a stored answer would contain the secret. */
      invite: repeatable("owner", { access: z.optional(preset), idleDays: z.optional(idleDays) }, invitation),
      "cancel-link": command("owner", { link: id }),
      allow: command(
        "owner",
        { request: id, name: z.optional(deviceName), access: z.optional(preset), idleDays: z.optional(idleDays) },
        device,
      ),
      deny: command("owner", { request: id }),
      /** Changing the preset closes the device's connections, and it reconnects with the new access. */
      change: command("owner", {
        device: id,
        name: z.optional(deviceName),
        access: z.optional(preset),
        idleDays: z.optional(idleDays),
      }),
      revoke: command("owner", { device: id }),
      /** Revokes every other device and browser, and every link and request. Answers with the number of devices. */
      "revoke-others": command("owner", {}, z.int()),
      /** Also voids the sign-in links that are not used yet. */
      "rotate-token": command("owner", {}),
    },
  },
};
