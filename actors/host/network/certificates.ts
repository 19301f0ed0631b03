// The host's own key, which clients pin, and the user's own certificate, which browsers are shown.
import { createPrivateKey, generateKeyPairSync, X509Certificate } from "node:crypto";
import { existsSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { createSecureContext } from "node:tls";
import writeFileAtomic from "write-file-atomic";
import type { CertificateInfo } from "../../../machines/protocol/network.ts";
import { messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import { readSmallFile } from "../../system/small-file.ts";

const DAY_MS = 86_400_000;
/** Apple's systems refuse a certificate that lasts longer than 398 days. */
const LIFETIME_MS = 395 * DAY_MS;
const RENEW_WITHIN_MS = 30 * DAY_MS;

export interface KeyPair {
  /** Both in PEM. `cert` may hold a chain. */
  readonly cert: string;
  readonly key: string;
  readonly leaf: X509Certificate;
}

function orRefuse<Value>(read: () => Value, sentence: string): Value {
  try {
    return read();
  } catch {
    throw new Refusal("invalid", sentence);
  }
}

function certificateIn(path: string): X509Certificate | undefined {
  try {
    return new X509Certificate(textOf(path));
  } catch {
    return undefined;
  }
}

/** The key is made once and never replaced, since clients pin it. Its certificate is signed anew as needed. */
export async function hostKeyIn(folder: string, name: string, now: number): Promise<KeyPair> {
  const [keyPath, certPath] = [join(folder, "host-key.pem"), join(folder, "host-certificate.pem")];
  if (!existsSync(keyPath)) {
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    writeFileAtomic.sync(keyPath, privateKey.export({ type: "pkcs8", format: "pem" }), { mode: 0o600 });
  }
  const key = textOf(keyPath);
  const parsed = orRefuse(
    () => createPrivateKey(key),
    `The host's key in ${keyPath} is damaged. Restore it, or delete it and pair your other machines again.`,
  );
  let leaf = certificateIn(certPath);
  if (!leaf?.checkPrivateKey(parsed) || +leaf.validFromDate > now || +leaf.validToDate < now + RENEW_WITHIN_MS) {
    const { createSelfSigned } = await import("./self-signed.ts");
    leaf = new X509Certificate(await createSelfSigned(parsed, name, now - DAY_MS, now + LIFETIME_MS));
    writeFileAtomic.sync(certPath, leaf.toString(), { mode: 0o600 });
  }
  return { cert: leaf.toString(), key, leaf };
}

function textOf(path: string): string {
  let bytes: Buffer | undefined;
  try {
    bytes = readSmallFile(path);
  } catch (error) {
    throw new Refusal("invalid", `Cannot read ${path}: ${messageOf(error)}.`);
  }
  if (!bytes) throw new Refusal("invalid", `There is no file ${path}.`);
  return new TextDecoder().decode(bytes);
}

/** Refuses files that TLS could not serve, and says which and why. */
export function readOwnCertificate(paths: { cert: string; key: string }): KeyPair {
  const cert = textOf(paths.cert);
  const key = textOf(paths.key);
  const leaf = orRefuse(() => new X509Certificate(cert), `${paths.cert} does not contain a PEM certificate.`);
  const parsed = orRefuse(
    () => createPrivateKey({ key, passphrase: "" }),
    `${paths.key} does not contain a PEM private key, or the key has a passphrase.`,
  );
  if (!leaf.checkPrivateKey(parsed))
    throw new Refusal("invalid", `The key in ${paths.key} does not match the first certificate in ${paths.cert}.`);
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    throw new Refusal("invalid", `TLS cannot use ${paths.cert}: ${messageOf(error)}.`);
  }
  return { cert, key, leaf };
}

export function isCurrent({ leaf }: KeyPair, now: number): boolean {
  return +leaf.validFromDate <= now && now <= +leaf.validToDate;
}

/** Whether a certificate authority has signed it for that name or address. Only a device knows whether it trusts that authority. */
export function isSignedFor(pair: KeyPair, host: string, now: number): boolean {
  const { leaf } = pair;
  const covers = isIP(host) ? leaf.checkIP(host) : leaf.checkHost(host, { subject: "never" });
  return covers !== undefined && isCurrent(pair, now) && !leaf.verify(leaf.publicKey);
}

/** The names in the certificate by which another computer can reach this one. */
export function namesIn({ leaf }: KeyPair): string[] {
  const entries = leaf.subjectAltName?.toLowerCase().split(", ") ?? [];
  return entries
    .flatMap((entry) => /^dns:([\w.-]{1,253})$/.exec(entry)?.[1] ?? [])
    .filter((name) => !/(^|\.)localhost$/.test(name));
}

export function describe({ leaf }: KeyPair, own: boolean): CertificateInfo {
  const issuer = /^O=(.*)$/m.exec(leaf.issuer)?.[1] ?? /^CN=(.*)$/m.exec(leaf.issuer)?.[1] ?? "";
  return { own, issuer, fingerprint: leaf.fingerprint256, expiresAt: +leaf.validToDate };
}
