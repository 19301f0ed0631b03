import { assign, setup } from "xstate";
import { resource, task } from "../effects.ts";
import { messageOf } from "../protocol/refusal.ts";

export const START_BUDGET = { starts: 4, withinMs: 60_000 };

interface Context {
  /** When the window started a host, within the budget's time. */
  readonly starts: readonly number[];
  /** The window does not restart the last host, because that is a service or was told to quit. */
  readonly follows: boolean;
  readonly replaced: boolean;
  readonly reason?: string;
}

export type KeeperEvent =
  | { type: "welcomed"; service: boolean; otherVersion: boolean; working: boolean }
  /** The host speaks another version of the link, so nobody can ask what it is doing. */
  | { type: "unintelligible"; service: boolean; version: string }
  /** No host answers. `quit` means that it removed its file, which a crash does not do. */
  | { type: "lost"; quit: boolean; at: number }
  | { type: "appeared" }
  | { type: "start" }
  | { type: "leave" };

const recent = ({ starts }: Context, now: number): number[] => starts.filter((at) => now - at < START_BUDGET.withinMs);

/** Adopts a running host or starts one for the window, and restarts it after a crash, within a budget. */
export const hostKeeperMachine = setup({
  types: { context: {} as Context, input: {} as { follows: boolean }, events: {} as KeeperEvent },
  actors: { link: resource(), watchForHost: resource(), startHost: task(), stopHost: task() },
  actions: { anew: assign({ starts: [], follows: false, reason: undefined }) },
  delays: { pause: 250 },
}).createMachine({
  id: "hostKeeper",
  context: ({ input }) => ({ starts: [], follows: input.follows, replaced: false }),
  initial: "linked",
  on: { leave: ".left" },
  states: {
    linked: {
      invoke: { src: "link" },
      initial: "greeting",
      states: {
        greeting: {
          on: {
            welcomed: [
              {
                guard: ({ context, event }) =>
                  event.otherVersion && !event.service && !event.working && !context.replaced,
                target: "#hostKeeper.replacing",
              },
              { target: "online", actions: assign({ follows: ({ event }) => event.service, reason: undefined }) },
            ],
            unintelligible: [
              {
                guard: ({ event }) => event.service,
                target: "#hostKeeper.failed",
                actions: assign({
                  reason: ({ event }) =>
                    `The service runs Tau ${event.version}, which is incompatible with this app. \`tau service install\` moves it to this version.`,
                }),
              },
              {
                target: "#hostKeeper.foreign",
                actions: assign({
                  reason: ({ event }) =>
                    `Tau ${event.version} is running, which is incompatible with this app. Starting this version stops it and its turns.`,
                }),
              },
            ],
            lost: [
              { guard: ({ context }) => context.follows, target: "#hostKeeper.away" },
              {
                guard: ({ context, event }) => recent(context, event.at).length < START_BUDGET.starts,
                target: "#hostKeeper.starting",
                actions: assign({ starts: ({ context, event }) => [...recent(context, event.at), event.at] }),
              },
              {
                target: "#hostKeeper.failed",
                actions: assign({
                  reason: ({ context }) =>
                    context.reason ?? `It stopped ${START_BUDGET.starts} times within a minute of being started.`,
                }),
              },
            ],
          },
        },
        online: {
          on: {
            // A link can drop while its host is alive, for example during sleep, so the next step is to dial again.
            lost: {
              target: "#hostKeeper.pausing",
              actions: assign({ follows: ({ context, event }) => context.follows || event.quit }),
            },
          },
        },
      },
    },
    pausing: { after: { pause: "linked" } },
    starting: {
      tags: "busy",
      invoke: {
        src: "startHost",
        onDone: "linked",
        onError: { target: "pausing", actions: assign({ reason: ({ event }) => messageOf(event.error) }) },
      },
    },
    replacing: {
      tags: "busy",
      entry: ["anew", assign({ replaced: true })],
      invoke: { src: "stopHost", onDone: "linked", onError: "linked" },
    },
    away: { invoke: { src: "watchForHost" }, on: { appeared: "linked", start: { target: "linked", actions: "anew" } } },
    failed: {
      invoke: { src: "watchForHost" },
      on: { appeared: "linked", start: { target: "linked", actions: "anew" } },
    },
    foreign: { invoke: { src: "watchForHost" }, on: { appeared: "linked", start: "replacing" } },
    left: { type: "final" },
  },
});
