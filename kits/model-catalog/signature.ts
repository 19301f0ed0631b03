// Ed25519 over a catalog's exact bytes. A public key is its 32 bytes, and a signature its 64, in base64.
import { createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import { checkCatalog, type SignedCatalog, describeFault } from "./format.ts";

export function isPublicKey(text: string): boolean {
  return /^[A-Za-z\d+/]{43}=$/.test(text);
}

export function publicKeyOf(privateKey: KeyObject): string {
  return Buffer.from(privateKey.export({ format: "jwk" }).x ?? "", "base64url").toString("base64");
}

export function signatureOf(bytes: Uint8Array, privateKey: KeyObject): string {
  return `${sign(null, bytes, privateKey).toString("base64")}\n`;
}

/** The bytes are not parsed until their signature has been verified. */
export function openSigned(bytes: Uint8Array, signature: string, publicKey: string): SignedCatalog {
  const x = Buffer.from(publicKey, "base64").toString("base64url");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  if (!verify(null, bytes, key, Buffer.from(signature, "base64")))
    throw new Error("Its signature does not match. It was changed after signing, or signed with another key.");
  const { catalog, faults } = checkCatalog(JSON.parse(new TextDecoder().decode(bytes)));
  if (!catalog) throw new Error(`It is signed, but ${faults.slice(0, 3).map(describeFault).join("; ")}.`);
  return catalog;
}
