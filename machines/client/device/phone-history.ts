import { assign, setup } from "xstate";
import { action } from "../../effects.ts";

export type PhoneHistoryEvent =
  /** The current screen is this many steps from the list. */
  | { type: "shown"; depth: number }
  /** The browser has gone to the entry of that depth. */
  | { type: "arrived"; depth: number };

/** Makes the browser's history mirror the path from the list to the current screen, so that Back goes up a level. */
export const phoneHistoryMachine = setup({
  types: {
    context: {} as { at: number; wanted: number },
    input: {} as { at: number },
    events: {} as PhoneHistoryEvent,
  },
  actions: {
    /** Renames the entry at `from`, and adds those after it. */
    write: action<number>(),
    rewind: action<number>(),
    stepOut: action<number>(),
    /** Shows what the address names. */
    follow: action(),
    noteWanted: assign({ wanted: ({ event }) => event.depth }),
    noteArrival: assign({ at: ({ event }) => event.depth }),
  },
  guards: {
    isTooDeep: ({ context }) => context.at > context.wanted,
    wentBack: ({ context, event }) => event.depth < context.at,
  },
  delays: { rewindDeadline: 1000 },
}).createMachine({
  id: "phoneHistory",
  context: ({ input: { at } }) => ({ at, wanted: at }),
  initial: "settled",
  states: {
    settled: {
      on: {
        shown: { target: "comparing", actions: "noteWanted" },
        arrived: [
          {
            guard: "wentBack",
            actions: ["noteArrival", { type: "stepOut", params: ({ event }) => event.depth }],
          },
          { actions: ["noteArrival", "follow"] },
        ],
      },
    },
    comparing: {
      always: [
        { guard: "isTooDeep", target: "rewinding" },
        {
          target: "settled",
          actions: [
            { type: "write", params: ({ context }) => context.at },
            assign({ at: ({ context }) => context.wanted }),
          ],
        },
      ],
    },
    rewinding: {
      description: "The browser goes back in its own time, and an entry written meanwhile would be lost.",
      entry: { type: "rewind", params: ({ context }) => context.at - context.wanted },
      // A restored tab may lack the entries, and the browser then sends no event.
      after: { rewindDeadline: { target: "comparing", actions: assign({ at: 0 }) } },
      on: { shown: { actions: "noteWanted" }, arrived: { target: "comparing", actions: "noteArrival" } },
    },
  },
});
