import { assign, setup } from "xstate";
import { action, task } from "../../effects.ts";
import { messageOf } from "../../protocol/refusal.ts";

/** A link that works has answered by then. */
export const LATE_AFTER_MS = 1000;

export interface DeliveryInput {
  readonly online: boolean;
  /** Another tab has just written the item, so that tab gets the first try. */
  readonly yields: boolean;
  readonly cancelled: boolean;
}

interface Context extends DeliveryInput {
  readonly refusal?: string;
}

export type DeliveryEvent = { type: "link.up" } | { type: "link.down" };

/**
 * Delivers one item of the outbox from one tab. Any tab may do so, since the host recognises a repeat. Another tab's
 * copy may still be in transit when this one is refused, so the id is recalled before the user is told.
 */
export const deliveryMachine = setup({
  types: { context: {} as Context, input: {} as DeliveryInput, events: {} as DeliveryEvent },
  actions: { markLate: action(), forget: action(), giveUp: action<string>() },
  actors: { deliver: task(), recall: task<string | undefined>() },
  guards: {
    goesFirst: ({ context }) => !context.yields,
    isOnline: ({ context }) => context.online,
    mustRecall: ({ context }) => context.cancelled || context.refusal !== undefined,
  },
  delays: { patience: LATE_AFTER_MS },
}).createMachine({
  id: "delivery",
  context: ({ input }) => input,
  initial: "open",
  states: {
    open: {
      type: "parallel",
      states: {
        time: {
          initial: "early",
          states: { early: { after: { patience: "late" } }, late: { entry: ["markLate", assign({ yields: false })] } },
        },
        work: {
          initial: "yielding",
          on: {
            "link.up": { actions: assign({ online: true }) },
            "link.down": { target: ".yielding", actions: assign({ online: false }) },
          },
          states: {
            yielding: {
              description: "Waiting for the tab that wrote it to deliver it.",
              always: { guard: "goesFirst", target: "offline" },
            },
            offline: {
              description: "Waiting for a link.",
              always: { guard: "isOnline", target: "choosing" },
            },
            choosing: { always: [{ guard: "mustRecall", target: "recalling" }, { target: "sending" }] },
            sending: {
              invoke: {
                src: "deliver",
                onDone: { target: "#delivery.over", actions: "forget" },
                onError: { target: "recalling", actions: assign({ refusal: ({ event }) => messageOf(event.error) }) },
              },
            },
            recalling: {
              description: "Asking the host never to accept this id, and storing what it says.",
              invoke: {
                src: "recall",
                input: ({ context }) => context.refusal,
                onDone: "#delivery.over",
                onError: {
                  target: "#delivery.over",
                  actions: {
                    type: "giveUp",
                    params: ({ context, event }) => context.refusal ?? messageOf(event.error),
                  },
                },
              },
            },
          },
        },
      },
    },
    over: { type: "final" },
  },
});
