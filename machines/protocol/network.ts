// Where the host can be reached, and how a client knows that it is the host.
import * as z from "zod/mini";
import { command, repeatable, wholeFeed } from "./actor.ts";

/** Which listener a connection came through. Only `loopback` proves that the client is on this computer. */
export type Trust = "loopback" | "network" | "proxy";

/** What a listener knows of a connection before its first frame. */
export interface Arrival {
  readonly trust: Trust;
  /** The client's IP address. Behind a proxy, the one that the proxy names. */
  readonly address: string;
  /** The pin of the key that this connection was shown. Only the `network` listeners show one. */
  readonly pin?: string;
  /** The tailnet user that Tailscale Serve names. It is only for display, and proves nothing. */
  readonly user?: string;
}

/** The SHA-256 of a public key (its SubjectPublicKeyInfo), in base64url. */
export const keyPin = z.string().check(z.regex(/^[\w-]{43}$/, "not a key's pin"));

/** A client that asks for this TLS server name is shown the host's own key, whatever certificate browsers get. */
export const HOST_KEY_NAME = "host-key.tau.invalid";

const text = z.string().check(z.maxLength(300));

export const endpoint = z.object({
  /** An origin, such as `https://192.168.1.5:7470`. */
  url: text,
  kind: z.enum(["proxy", "name", "magicdns", "lan", "tailscale", "mdns", "ipv6"]),
  label: text,
  /** A proxy answers here, not the host's key, so a client checks the certificate's chain and name instead of the pin. */
  ca: z.boolean(),
  /** A browser is shown a certificate that an authority has signed for this address. */
  trusted: z.boolean(),
});
export type Endpoint = z.infer<typeof endpoint>;

export const hostIdentity = z.object({
  id: text,
  name: text,
  /** The host has no key until network access has been on. */
  pin: z.optional(keyPin),
  /** Endpoints that a browser trusts come first. Loopback is left out, since it differs for each computer. */
  endpoints: z.array(endpoint).check(z.maxLength(100)),
});
/** What a host says about itself to another one. */
export type HostIdentity = z.infer<typeof hostIdentity>;

const NO_PORT = "a port is a number from 1 to 65535";
const port = z.int(NO_PORT).check(z.gte(1, NO_PORT), z.lte(65_535, NO_PORT));
const path = z.string().check(z.minLength(1, "name a file"), z.maxLength(4096));

export const networkSettings = z.object({
  /** Listens on every interface. */
  lan: z.boolean(),
  /** Listens on Tailscale's addresses, and for Tailscale Serve. */
  tailscale: z.boolean(),
  /** Announces the host with Bonjour while `lan` listens. */
  announce: z.boolean(),
  port,
  proxyPort: port,
  /** The HTTPS origin of the user's own reverse proxy. */
  proxyUrl: z.nullable(text),
  /** The user's own PEM files, for browsers. */
  certificate: z.nullable(z.object({ cert: path, key: path })),
});
export type NetworkSettings = z.infer<typeof networkSettings>;

export const NETWORK_DEFAULTS: NetworkSettings = {
  lan: false,
  tailscale: false,
  announce: true,
  port: 7470,
  proxyPort: 7471,
  proxyUrl: null,
  certificate: null,
};

const certificateInfo = z.object({
  own: z.boolean(),
  issuer: z.string(),
  /** The SHA-256 of the certificate, as a browser shows it. */
  fingerprint: z.string(),
  expiresAt: z.number(),
});
export type CertificateInfo = z.infer<typeof certificateInfo>;

const networkView = z.extend(hostIdentity, {
  settings: networkSettings,
  /** The origin of the listener that is always there. */
  loopback: z.string(),
  /** What is bound right now, as `address:port`. */
  listeners: z.array(z.object({ trust: z.enum(["network", "proxy"]), at: z.string() })),
  /** What browsers are shown on the `network` listeners. */
  certificate: z.optional(certificateInfo),
  /** Each says what is wrong and what to do. */
  problems: z.array(z.string()),
});
export type NetworkView = z.infer<typeof networkView>;

/** The address of the host's network access: its settings and the addresses that it listens on. */
export const network = {
  path: "network",
  protocol: {
    feed: wholeFeed("owner", networkView),
    messages: {
      /** For a client that keeps the host's addresses. */
      identity: repeatable("read", {}, hostIdentity),
      /** Changes the given settings, checks the interfaces again, and answers once the listeners have settled. */
      configure: command("owner", z.partial(networkSettings).shape, networkView),
      /** Asks the local network for other hosts, for two seconds. Anyone can answer: only pairing proves a host. */
      discover: repeatable("owner", {}, z.array(z.extend(hostIdentity, { pin: keyPin }))),
    },
  },
};
