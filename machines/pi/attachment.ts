import { assign, setup } from "xstate";
import { action, resource } from "../effects.ts";
import { PING_INTERVAL_MS } from "../protocol/frames.ts";

export const RETRY_DELAYS_MS = [100, 250, 500, 1000, 2000, 5000];

export interface AttachmentInput {
  /** Tau is in safe mode, or does not speak this bridge's version. */
  readonly barred: boolean;
}

export type AttachmentEvent =
  | { type: "snapshot.received" }
  | { type: "pinged" }
  | { type: "link.closed" }
  /** There is a reason to try at once: the owner has a new socket, or a prompt waits. */
  | { type: "wake" }
  | { type: "owner.left" };

/** The host's link to a `pi` that owns a session. Only that `pi` leaving frees the session, not a lost link. */
export const attachmentMachine = setup({
  types: {
    context: {} as AttachmentInput & { failures: number },
    input: {} as AttachmentInput,
    events: {} as AttachmentEvent,
  },
  actions: { resnapshot: action(), reportAway: action(), reportLeft: action(), pong: action() },
  actors: { link: resource() },
  guards: { isBarred: ({ context }) => context.barred },
  delays: {
    snapshotDeadline: 10_000,
    silence: PING_INTERVAL_MS * 2.5,
    retry: ({ context }) => RETRY_DELAYS_MS[context.failures - 1] ?? 0,
  },
}).createMachine({
  id: "piAttachment",
  context: ({ input }) => ({ barred: input.barred, failures: 0 }),
  initial: "found",
  on: { "owner.left": ".left" },
  states: {
    found: { always: [{ guard: "isBarred", target: "barred" }, { target: "linked" }] },
    barred: { description: "Tau may not attach, and does not write the session either." },
    linked: {
      invoke: { src: "link" },
      initial: "greeting",
      on: { "link.closed": "away" },
      states: {
        greeting: {
          description: "Waiting for `pi` to take the token and send its state.",
          after: { snapshotDeadline: "#piAttachment.away" },
          on: { "snapshot.received": { target: "attached", actions: [assign({ failures: 0 }), "resnapshot"] } },
        },
        attached: {
          after: { silence: "#piAttachment.away" },
          on: {
            pinged: { target: "attached", reenter: true, actions: "pong" },
            // The host fell behind, and was dropped back to a snapshot.
            "snapshot.received": { actions: "resnapshot" },
          },
        },
      },
    },
    away: {
      description: "`pi` lives and does not answer. Waiting to dial again.",
      entry: [
        assign({ failures: ({ context }) => Math.min(context.failures + 1, RETRY_DELAYS_MS.length) }),
        "reportAway",
      ],
      after: { retry: "linked" },
      on: { wake: "linked" },
    },
    left: { type: "final", entry: "reportLeft" },
  },
});
