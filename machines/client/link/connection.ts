import { assign, setup, type SnapshotFrom } from "xstate";
import { action, resource } from "../../effects.ts";
import { PING_INTERVAL_MS, type RejectionReason } from "../../protocol/frames.ts";

const RETRY_DELAYS_MS = [100, 250, 500, 1000, 2000];

const DIAL_AGAIN = { target: "#connection.linked", reenter: true };

export type ConnectionEvent =
  | { type: "welcomed" }
  | { type: "rejected"; reason: RejectionReason }
  | { type: "pinged" }
  | { type: "link.closed" }
  /** There is a reason to try at once: the page came to the front, or has a new credential. */
  | { type: "wake" }
  /** The page is back in front or on a network, and its link may have died unnoticed. */
  | { type: "returned" }
  | { type: "ponged" };

/** A client's link to its host. It sends the hello, answers pings, and reconnects unless it is rejected. */
export const connectionMachine = setup({
  types: { context: {} as { failures: number }, events: {} as ConnectionEvent },
  actions: { attach: action(), detach: action(), ping: action(), pong: action() },
  actors: { link: resource() },
  guards: { otherVersion: ({ event }) => event.type === "rejected" && event.reason === "version" },
  delays: {
    welcomeDeadline: 10_000,
    proofDeadline: 1000,
    silence: PING_INTERVAL_MS * 2.5,
    retry: ({ context }) => RETRY_DELAYS_MS[context.failures - 1] ?? 0,
  },
}).createMachine({
  id: "connection",
  context: { failures: 0 },
  initial: "linked",
  states: {
    linked: {
      invoke: { src: "link" },
      initial: "greeting",
      on: { "link.closed": "offline" },
      states: {
        greeting: {
          initial: "patient",
          states: {
            patient: { after: { welcomeDeadline: "#connection.offline" }, on: { returned: "doubting" } },
            doubting: { after: { proofDeadline: DIAL_AGAIN } },
          },
          on: {
            welcomed: "online",
            rejected: [{ guard: "otherVersion", target: "#connection.outdated" }, { target: "#connection.signedOut" }],
          },
        },
        online: {
          entry: [assign({ failures: 0 }), "attach"],
          exit: "detach",
          initial: "listening",
          states: {
            listening: {
              after: { silence: "#connection.offline" },
              on: { pinged: { target: "listening", reenter: true, actions: "pong" }, returned: "probing" },
            },
            probing: {
              description: "A link that is alive answers at once. No other is waited for.",
              entry: "ping",
              after: { proofDeadline: DIAL_AGAIN },
              on: { ponged: "listening", pinged: { actions: "pong" } },
            },
          },
        },
      },
    },
    offline: {
      entry: assign({ failures: ({ context }) => Math.min(context.failures + 1, RETRY_DELAYS_MS.length) }),
      after: { retry: "linked" },
      on: { wake: "linked", returned: "linked" },
    },
    signedOut: { on: { wake: "linked" } },
    outdated: { on: { wake: "linked" } },
  },
});

export type ConnectionStatus = "connecting" | "online" | "offline" | "signed-out" | "outdated";

export function statusOf(snapshot: SnapshotFrom<typeof connectionMachine>): ConnectionStatus {
  if (snapshot.matches({ linked: "online" })) return "online";
  if (snapshot.matches("signedOut")) return "signed-out";
  if (snapshot.matches("outdated")) return "outdated";
  return snapshot.context.failures === 0 ? "connecting" : "offline";
}
