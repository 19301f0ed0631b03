// What a client needs from its platform to pin a host's key. Node and the mobile app each provide it.
import type { Channel } from "../../transports/channel.ts";

export const HANDSHAKE_MS = 8000;

/** Verify by the host's key, by certificate chain and name, or not at all if a pairing's digits check the key. */
export type Check = { readonly pin: string } | "ca" | "learn";

export interface DialProblem {
  readonly kind: "unreachable" | "key-changed" | "untrusted";
  /** A sentence for the user. */
  readonly message: string;
}

export function dialProblem(kind: DialProblem["kind"], { host }: URL, detail?: string): DialProblem {
  const message = {
    "key-changed": `The host at ${host} presented a different key than expected.`,
    untrusted: `The certificate at ${host} is not trusted: ${detail}.`,
    unreachable: `Tau does not answer at ${host}: ${detail}.`,
  }[kind];
  return { kind, message };
}

export interface Dialled extends Channel {
  /** The pin of the host's key, set before the first packet. It is absent with a CA check, or without TLS. */
  readonly key: string | undefined;
  /** Why the dial failed. It is set before the channel reports that it has closed. */
  readonly problem: DialProblem | undefined;
}

export interface Dialer {
  /** Dials an origin, and sends it nothing until it has passed the check. */
  readonly dial: (origin: string, check: Check) => Dialled;
  /** Decides how to verify an address that has no pin: a proxy only by CA, and a host by the key that it shows. */
  readonly checkFor: (origin: string) => Promise<"ca" | "learn">;
}
