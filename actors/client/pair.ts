import { type AskToPairEvent, askToPairMachine, type PairingFailure } from "../../machines/client/link/pairing.ts";
import { createActorWith, type EffectsOf } from "../../machines/effects.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import { type Frame, type Grant, PROTOCOL_VERSION } from "../../machines/protocol/frames.ts";
import { commitmentTo, digitsOf, newNonce } from "../../machines/protocol/pairing-digits.ts";
import { Refusal, type RefusalCode } from "../../machines/protocol/refusal.ts";
import type { Channel } from "../../transports/channel.ts";
import { GREETING_LIMITS } from "../../transports/codec.ts";
import { Link } from "../../transports/link.ts";

const FAILURES: Record<PairingFailure, [RefusalCode, string]> = {
  denied: ["forbidden", "The pairing request was denied."],
  expired: ["failed", "The pairing request was not answered within two minutes. Try again."],
  "bad-link": [
    "forbidden",
    "That pairing link has been used or has expired. Create a new one on the computer that runs Tau.",
  ],
  busy: ["busy", "There have been too many pairing requests. Use a pairing link, or try again in ten minutes."],
  version: ["failed", "The other computer runs an incompatible version of Tau. Update the older one."],
  failed: ["failed", "Tau could not save this device. See Tau's log on the other computer."],
  tampered: ["forbidden", "Pairing could not be verified. Someone may be intercepting the connection."],
  lost: ["disconnected", "The connection was lost before the request was answered. Try again."],
  cancelled: ["failed", "Pairing was cancelled."],
};

/** What `dial` gives. A browser's channel has neither field. */
export interface PairingChannel extends Channel {
  /** The pin of the key that the client saw, set before the first packet. The digits depend on it. */
  readonly key?: string;
  readonly problem?: { readonly message: string };
}

export interface PairOptions {
  readonly dial: () => PairingChannel;
  /** What the owner will see this device as. */
  readonly name: string;
  /** From a pairing link. Without it, the request is rate-limited. */
  readonly code?: string;
  /** Also asks for a second device with this name, for this computer's agents. */
  readonly companion?: string;
  /** Called when the owner is being asked. The owner sees the same digits, unless the connection is intercepted. */
  readonly showDigits: (digits: string) => void;
  readonly signal?: AbortSignal;
  readonly clock: Clock;
}

function eventOf(frame: Frame): AskToPairEvent {
  if (frame.is === "pair-commitment") return { type: "committed", commitment: frame.commitment };
  if (frame.is === "pair-reveal") return { type: "revealed", nonce: frame.nonce };
  if (frame.is === "pair-granted") return { type: "granted", grant: frame.grant };
  if (frame.is === "pair-refused") return { type: "refused", reason: frame.reason };
  return { type: "link.closed" };
}

/** Asks a host's owner for a token. It is refused with a sentence for the user. */
export async function askToPair(options: PairOptions): Promise<Grant & { pin?: string }> {
  const { name, code, companion, signal } = options;
  const channel = options.dial();
  const outcome = Promise.withResolvers<Grant>();
  const nonce = newNonce();
  let link: Link;
  let promised: string;
  let digits: string;
  const effects: EffectsOf<typeof askToPairMachine> = {
    link(report) {
      link = new Link(channel, {
        received: (frame) => report(eventOf(frame)),
        closed: () => report({ type: "link.closed" }),
      });
      link.limits = GREETING_LIMITS;
      link.post({ is: "pair", version: PROTOCOL_VERSION, name, code, companion });
      return () => link.close();
    },
    sendNonce(commitment) {
      promised = commitment;
      link.post({ is: "pair-nonce", nonce, bound: channel.key !== undefined });
    },
    async checkCommitment(hostNonce) {
      if ((await commitmentTo(hostNonce)) !== promised) throw new Error("That is not the nonce it committed to.");
      digits = await digitsOf(hostNonce, nonce, channel.key);
    },
    showDigits: () => options.showDigits(digits),
    keep: outcome.resolve,
    fail(reason) {
      const [kind, sentence] = FAILURES[reason];
      outcome.reject(new Refusal(kind, (reason === "lost" && channel.problem?.message) || sentence));
    },
  };
  const actor = createActorWith(askToPairMachine, effects, { clock: options.clock });
  actor.subscribe({ error: outcome.reject });
  actor.start();
  const cancel = (): void => actor.send({ type: "cancel" });
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  return { ...(await outcome.promise.finally(() => signal?.removeEventListener("abort", cancel))), pin: channel.key };
}
