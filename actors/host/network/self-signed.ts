// oxlint-disable-next-line import/no-unassigned-import -- @peculiar/x509 refuses to load without it.
import "reflect-metadata";
import { createPublicKey, type KeyObject } from "node:crypto";
import * as x509 from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/** Anyone who connects sees the certificate, so it has only the host's random `.local` name. */
export async function createSelfSigned(key: KeyObject, name: string, from: number, until: number): Promise<string> {
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: [{ CN: [name] }],
    notBefore: new Date(from),
    notAfter: new Date(until),
    signingAlgorithm: ALGORITHM,
    keys: {
      privateKey: key.toCryptoKey(ALGORITHM, false, ["sign"]) as CryptoKey,
      publicKey: createPublicKey(key).toCryptoKey(ALGORITHM, true, ["verify"]) as CryptoKey,
    },
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension([{ type: "dns", value: name }]),
    ],
  });
  return certificate.toString("pem");
}
