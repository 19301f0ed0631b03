import { messageOf } from "tau/kit";
import { fetchFile, NO_FILE, Refused } from "./fetch-file.ts";
import { MAX_BYTES, type SignedCatalog } from "./format.ts";
import type { Source } from "./machine.ts";
import type { Problem } from "./protocol.ts";
import { openSigned } from "./signature.ts";

/** The catalog at the source, if its key has signed it. */
export async function download(
  { url, key }: Source,
  abandoned: AbortSignal,
): Promise<{ catalog: SignedCatalog } | { problem: Problem }> {
  const beside = new URL(url);
  beside.pathname += ".sig";
  let bytes: Buffer | undefined;
  let signature: Buffer | undefined;
  try {
    bytes = await fetchFile(new URL(url), MAX_BYTES, abandoned);
    if (!bytes) throw new Error(NO_FILE);
    signature = await fetchFile(beside, MAX_BYTES, abandoned);
  } catch (error) {
    return { problem: { kind: error instanceof Refused ? "refused" : "unreachable", cause: messageOf(error) } };
  }
  try {
    if (!signature) throw new Error("Its signature file (the same address with .sig added) was not found.");
    return { catalog: openSigned(bytes, new TextDecoder().decode(signature), key) };
  } catch (error) {
    const cause = error instanceof SyntaxError ? "It is signed, but it is not JSON." : messageOf(error);
    return { problem: { kind: "refused", cause } };
  }
}
