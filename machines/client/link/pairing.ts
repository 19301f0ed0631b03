import { setup } from "xstate";
import { action, resource, task } from "../../effects.ts";
import type { Grant, PairingRefusal } from "../../protocol/frames.ts";
import { EXCHANGE_DEADLINE_MS, REQUEST_LIFETIME_MS } from "../../protocol/pairing-digits.ts";
import type { Readable, Store } from "../store.ts";

/** How a page that is not signed in asks for access. */
export interface Pairing {
  /** This device's id, once the host has welcomed it. */
  readonly device: Readable<string | undefined>;
  /** The code of the pairing link that opened the page. */
  readonly invitation: Store<string | undefined>;
  /** The access that this browser had when it was last signed in, if it ever was. */
  lastAccess(): "owner" | "paired" | undefined;
  /** Resolves once the owner has allowed it, and then connects. */
  ask(options: { code?: string; showDigits: (digits: string) => void; signal: AbortSignal }): Promise<void>;
}

export type PairingFailure = PairingRefusal | "tampered" | "lost" | "cancelled";

export type AskToPairEvent =
  | { type: "committed"; commitment: string }
  | { type: "revealed"; nonce: string }
  | { type: "granted"; grant: Grant }
  | { type: "refused"; reason: PairingRefusal }
  | { type: "link.closed" }
  | { type: "cancel" };

const failAs = (reason: PairingFailure) =>
  ({ target: "#askToPair.failed", actions: { type: "fail", params: reason } }) as const;

/** A device's side of one request to pair. It never tries again by itself, which would give a relay more guesses. */
export const askToPairMachine = setup({
  types: { events: {} as AskToPairEvent },
  actions: {
    sendNonce: action<string>(),
    showDigits: action(),
    keep: action<Grant>(),
    fail: action<PairingFailure>(),
  },
  actors: { link: resource(), checkCommitment: task<string>() },
  delays: { exchangeDeadline: EXCHANGE_DEADLINE_MS, lifetime: REQUEST_LIFETIME_MS + EXCHANGE_DEADLINE_MS },
}).createMachine({
  id: "askToPair",
  initial: "linked",
  states: {
    linked: {
      invoke: { src: "link" },
      initial: "asking",
      on: {
        refused: { target: "failed", actions: { type: "fail", params: ({ event }) => event.reason } },
        "link.closed": failAs("lost"),
        cancel: failAs("cancelled"),
        // Each of these events is expected in one state below. In any other state it is out of order.
        committed: failAs("tampered"),
        revealed: failAs("tampered"),
        granted: failAs("tampered"),
      },
      states: {
        asking: {
          after: { exchangeDeadline: failAs("lost") },
          on: {
            committed: { target: "answered", actions: { type: "sendNonce", params: ({ event }) => event.commitment } },
          },
        },
        answered: { after: { exchangeDeadline: failAs("lost") }, on: { revealed: "checking" } },
        checking: {
          invoke: {
            src: "checkCommitment",
            input: ({ event }) => (event.type === "revealed" ? event.nonce : ""),
            onDone: "waiting",
            onError: failAs("tampered"),
          },
        },
        waiting: {
          entry: "showDigits",
          after: { lifetime: failAs("expired") },
          on: {
            granted: { target: "#askToPair.paired", actions: { type: "keep", params: ({ event }) => event.grant } },
          },
        },
      },
    },
    paired: { type: "final" },
    failed: { type: "final" },
  },
});
