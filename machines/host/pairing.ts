import { setup } from "xstate";
import { action, resource, task } from "../effects.ts";
import type { IdleDays } from "../protocol/connections.ts";
import type { PairingRefusal, Preset } from "../protocol/frames.ts";
import { EXCHANGE_DEADLINE_MS, REQUEST_LIFETIME_MS } from "../protocol/pairing-digits.ts";

export interface Terms {
  readonly access: Preset;
  readonly idleDays: IdleDays;
}

export interface DeviceNonce {
  readonly nonce: string;
  readonly bound: boolean;
}

export type PairingEvent =
  | ({ type: "nonce" } & DeviceNonce)
  | { type: "allow"; terms: Terms }
  | { type: "deny" }
  | { type: "link.closed" };

/** The host's side of one request to pair. Only the owner's `allow` leads to a token. */
export const pairingMachine = setup({
  types: { events: {} as PairingEvent },
  actions: {
    commit: action(),
    reveal: action(),
    grant: action<Terms>(),
    refuse: action<PairingRefusal>(),
    hangUp: action(),
  },
  actors: { workOutDigits: task<DeviceNonce>(), showRequest: resource() },
  delays: { exchangeDeadline: EXCHANGE_DEADLINE_MS, lifetime: REQUEST_LIFETIME_MS },
}).createMachine({
  id: "pairing",
  initial: "committed",
  // A second nonce would be a second guess.
  on: { "link.closed": ".ended", nonce: ".ended" },
  states: {
    committed: { entry: "commit", after: { exchangeDeadline: "ended" }, on: { nonce: "reckoning" } },
    reckoning: {
      invoke: {
        src: "workOutDigits",
        input: ({ event }) => event as DeviceNonce,
        onDone: "waiting",
        onError: "ended",
      },
    },
    waiting: {
      entry: "reveal",
      invoke: { src: "showRequest" },
      after: { lifetime: { target: "ended", actions: { type: "refuse", params: "expired" } } },
      on: {
        allow: { target: "ended", actions: { type: "grant", params: ({ event }) => event.terms } },
        deny: { target: "ended", actions: { type: "refuse", params: "denied" } },
      },
    },
    ended: { type: "final", entry: "hangUp" },
  },
});
