import { setup } from "xstate";
import { action } from "../effects.ts";
import type { Access } from "../protocol/actor.ts";
import { PING_INTERVAL_MS, PROTOCOL_VERSION, type RejectionReason } from "../protocol/frames.ts";

export type ClientSessionEvent =
  /** `access` is what the hello's credential grants, if anything. */
  | { type: "hello"; version: number; access?: Access }
  | { type: "pair"; version: number }
  | { type: "request" }
  | { type: "pong" }
  | { type: "link.closed" };

/** The host's side of one connection. The host pings, because a hidden tab's own timers are throttled. */
export const clientSessionMachine = setup({
  types: { events: {} as ClientSessionEvent },
  actions: {
    welcome: action<Access>(),
    reject: action<RejectionReason>(),
    handOver: action(),
    refusePairing: action(),
    ping: action(),
    hangUp: action(),
  },
  guards: {
    otherVersion: ({ event }) => "version" in event && event.version !== PROTOCOL_VERSION,
    signedIn: ({ event }) => event.type === "hello" && event.access !== undefined,
  },
  delays: { helloDeadline: 10_000, pingInterval: PING_INTERVAL_MS, pongDeadline: PING_INTERVAL_MS },
}).createMachine({
  id: "clientSession",
  initial: "greeting",
  on: { "link.closed": ".closed" },
  states: {
    greeting: {
      after: { helloDeadline: "closed" },
      on: {
        hello: [
          { guard: "otherVersion", target: "closed", actions: { type: "reject", params: "version" } },
          {
            guard: "signedIn",
            target: "serving",
            actions: { type: "welcome", params: ({ event }) => event.access ?? "read" },
          },
          { target: "closed", actions: { type: "reject", params: "signed-out" } },
        ],
        pair: [{ guard: "otherVersion", target: "closed", actions: "refusePairing" }, { target: "pairing" }],
        request: "closed",
      },
    },
    // A device that is granted a token comes back with it on a new connection.
    pairing: { entry: "handOver", on: { hello: "closed", pair: "closed", request: "closed" } },
    serving: {
      initial: "quiet",
      on: { hello: "closed", pair: "closed" },
      states: {
        quiet: { after: { pingInterval: { target: "pinged", actions: "ping" } } },
        pinged: { after: { pongDeadline: "#clientSession.closed" }, on: { pong: "quiet" } },
      },
    },
    closed: { type: "final", entry: "hangUp" },
  },
});
