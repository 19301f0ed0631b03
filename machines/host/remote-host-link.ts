import { assign, setup, type SnapshotFrom } from "xstate";
import { action, resource } from "../effects.ts";
import type { Access } from "../protocol/actor.ts";
import { PING_INTERVAL_MS } from "../protocol/frames.ts";
import type { RemoteHostInfo, RemoteHostRefusal } from "../protocol/remote-hosts.ts";

const RETRY_DELAYS_MS = [250, 1000, 2000, 5000, 15_000, 30_000, 60_000];
const LINGER_PINGS = 3;

export type RemoteHostLinkEvent =
  /** The first ask or watch has opened. */
  | { type: "wanted" }
  | { type: "unwanted" }
  /** There is something new to deliver. */
  | { type: "hurry" }
  | { type: "retry" }
  | { type: "welcomed"; access: Access }
  | { type: "refused"; status: RemoteHostRefusal; problem: string }
  | { type: "pinged" }
  | { type: "lost"; problem: string };

interface Context {
  wanted: boolean;
  /** The number of pings since the last ask or watch was closed. */
  idlePings: number;
  failures: number;
  access?: Access;
  fault?: { status: RemoteHostRefusal | "unreachable"; problem: string };
}

const silent = {
  target: "#remoteHostLink.unreachable",
  actions: { type: "noteLost", params: { problem: "It does not answer." } },
} as const;

/** The link to a remote host. It exists only while something needs it, and for about a minute more. */
export const remoteHostLinkMachine = setup({
  types: { context: {} as Context, events: {} as RemoteHostLinkEvent },
  actions: {
    attach: action(),
    detach: action(),
    pong: action(),
    refuseAsks: action<string>(),
    noteLost: assign({
      fault: (_, { problem }: { problem: string }) => ({ status: "unreachable" as const, problem }),
    }),
  },
  actors: { link: resource() },
  guards: {
    isWanted: ({ context }) => context.wanted,
    isUnwanted: ({ context }) => !context.wanted,
    hasLingered: ({ context }) => context.idlePings >= LINGER_PINGS,
  },
  delays: {
    // Over SSH, a host may have to start first.
    welcomeDeadline: 30_000,
    silence: PING_INTERVAL_MS * 2.5,
    backOff: ({ context }) => RETRY_DELAYS_MS[context.failures - 1] ?? 0,
  },
}).createMachine({
  id: "remoteHostLink",
  context: { wanted: false, idlePings: 0, failures: 0 },
  initial: "resting",
  on: {
    wanted: { actions: assign({ wanted: true, idlePings: 0 }) },
    unwanted: { actions: assign({ wanted: false }) },
  },
  states: {
    resting: { entry: assign({ failures: 0, idlePings: 0 }), always: { guard: "isWanted", target: "linked" } },
    linked: {
      invoke: { src: "link" },
      initial: "greeting",
      on: {
        lost: {
          target: "unreachable",
          actions: assign({ fault: ({ event: { problem } }) => ({ status: "unreachable", problem }) }),
        },
      },
      states: {
        greeting: {
          after: { welcomeDeadline: silent },
          on: {
            welcomed: {
              target: "online",
              actions: assign(({ event }) => ({ access: event.access, failures: 0, fault: undefined })),
            },
            refused: {
              target: "#remoteHostLink.refused",
              actions: [
                assign({ fault: ({ event: { status, problem } }) => ({ status, problem }) }),
                { type: "refuseAsks", params: ({ event }) => event.problem },
              ],
            },
          },
        },
        online: {
          entry: "attach",
          exit: ["detach", assign({ access: undefined })],
          initial: "listening",
          states: {
            listening: {
              after: { silence: silent },
              on: {
                pinged: [
                  { guard: "hasLingered", target: "#remoteHostLink.resting" },
                  {
                    target: "listening",
                    reenter: true,
                    actions: [
                      "pong",
                      assign({ idlePings: ({ context }) => (context.wanted ? 0 : context.idlePings + 1) }),
                    ],
                  },
                ],
              },
            },
          },
        },
      },
    },
    unreachable: {
      entry: assign({ failures: ({ context }) => Math.min(context.failures + 1, RETRY_DELAYS_MS.length) }),
      always: { guard: "isUnwanted", target: "resting" },
      after: { backOff: "linked" },
      on: { hurry: "linked", retry: "linked" },
    },
    refused: {
      on: {
        retry: "linked",
        hurry: {
          actions: { type: "refuseAsks", params: ({ context }) => context.fault?.problem ?? "" },
        },
      },
    },
  },
});

type Snapshot = SnapshotFrom<typeof remoteHostLinkMachine>;

export function isDialling(snapshot: Snapshot): boolean {
  return snapshot.matches({ linked: "greeting" });
}

/** A fault is shown until an attempt has succeeded, so that the status does not flicker. */
export function linkStatusOf(snapshot: Snapshot): Pick<RemoteHostInfo, "status" | "problem" | "access"> {
  const { fault, access } = snapshot.context;
  if (access) return { status: "online", access };
  return fault ?? { status: snapshot.matches("resting") ? "idle" : "connecting" };
}
