import { Refusal } from "./refusal.ts";

export interface PairingAddress {
  /** An origin, such as `https://192.168.1.5:7421`. */
  readonly url: string;
  /** A certificate authority has signed for it, so it is checked by chain and name instead of by the pin. */
  readonly ca: boolean;
}

/** `<address>/#pair=<code>&host=<id>&name=<name>&key=<pin>&at=<address>&ca=<address>`. No server is sent a fragment. */
export interface PairingLink {
  readonly code: string;
  readonly host: string;
  readonly name: string;
  readonly pin?: string;
  /** The link's own address comes first. */
  readonly addresses: readonly PairingAddress[];
}

export function formatPairingLink({ code, host, name, pin, addresses }: PairingLink): string {
  const fields = new URLSearchParams({ pair: code, host, name, ...(pin && { key: pin }) });
  for (const [index, { url, ca }] of addresses.entries()) if (ca || index > 0) fields.append(ca ? "ca" : "at", url);
  // A fragment may hold these as they are, which keeps the QR code small.
  return `${addresses[0]?.url}/#${fields.toString().replaceAll(/%3A|%2F/g, decodeURIComponent)}`;
}

function webAddress(text: string): URL | undefined {
  const url = URL.parse(text.trim());
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

export function parsePairingLink(text: string): PairingLink {
  const link = webAddress(text);
  const fields = new URLSearchParams(link?.hash.slice(1));
  const [code, host] = [fields.get("pair"), fields.get("host")];
  if (!link || !code || !host)
    throw new Refusal(
      "invalid",
      "That pairing link is incomplete. Run `tau pair` on the other machine to get a new one.",
    );
  const originsAt = (field: string): string[] => fields.getAll(field).flatMap((url) => webAddress(url)?.origin ?? []);
  const vouched = originsAt("ca");
  const urls = new Set([link.origin, ...vouched, ...originsAt("at")]);
  return {
    code,
    host,
    name: fields.get("name") ?? link.hostname,
    pin: fields.get("key") ?? undefined,
    addresses: [...urls].map((url) => ({ url, ca: vouched.includes(url) })),
  };
}
