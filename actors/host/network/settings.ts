import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { NetworkSettings } from "../../../machines/protocol/network.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { readOwnCertificate } from "./certificates.ts";

/** The origin of a proxy. Tau's page lives at the root of one, and tokens cross a network only in TLS. */
export function proxyOrigin(given: string): string {
  const url = URL.parse(given.trim());
  if (url?.protocol === "https:" && url.href === `${url.origin}/`) return url.origin;
  throw new Refusal(
    "invalid",
    `${JSON.stringify(given)} is not a valid proxy address. Use https:// and a host name, with no path.`,
  );
}

function fullPath(given: string): string {
  const path = given.trim().replace(/^~(?=[/\\])/, () => homedir());
  if (!isAbsolute(path)) throw new Refusal("invalid", `Enter the full path of ${given}.`);
  return path;
}

/** Returns the change as it will be stored, and refuses one that could not work. */
export async function checked(
  change: Partial<NetworkSettings>,
  settings: NetworkSettings,
): Promise<Partial<NetworkSettings>> {
  const { port = settings.port, proxyPort = settings.proxyPort, proxyUrl, certificate } = change;
  if (port === proxyPort) throw new Refusal("invalid", `The port and the proxy port cannot both be ${port}.`);
  const paths = certificate && { cert: fullPath(certificate.cert), key: fullPath(certificate.key) };
  if (paths && !isDeepStrictEqual(paths, settings.certificate)) readOwnCertificate(paths);
  const entries = Object.entries({
    ...change,
    proxyUrl: typeof proxyUrl === "string" ? proxyOrigin(proxyUrl) : proxyUrl,
    certificate: paths,
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
