import { assign, setup, type SnapshotFrom } from "xstate";
import { action, required, resource, task } from "../effects.ts";
import { messageOf } from "../protocol/refusal.ts";
import { type NearbyHost, type SavedHost, savedAs } from "./hosts.ts";

/** How the user has named a host to pair with. */
export type Offer = { readonly scanned: string } | { readonly typed: string } | { readonly nearby: NearbyHost };

export type ShellEvent =
  | { type: "add" | "scan" | "confirm" | "back" | "retry" }
  | { type: "open" | "remove"; host: SavedHost }
  | { type: "enter"; text: string }
  | { type: "choose"; host: NearbyHost }
  /** `undefined` if the network cannot be searched. */
  | { type: "found"; hosts: readonly NearbyHost[] | undefined }
  | { type: "digits"; digits: string; mustConfirm: boolean }
  | { type: "granted"; host: SavedHost }
  | { type: "failed"; problem: string };

interface Context {
  hosts: readonly SavedHost[];
  nearby?: readonly NearbyHost[];
  offer?: Offer;
  digits?: string;
  /** The host that is being opened, saved or removed. */
  host?: SavedHost;
  /** Why the last step failed. */
  problem?: string;
}

/** Declares the transition for a task's failure. */
const failTo = (target: string) =>
  ({
    target,
    actions: { type: "noteProblem", params: ({ event }: { event: { error: unknown } }) => messageOf(event.error) },
  }) as const;

/** The mobile app until it opens a host: the saved hosts, and adding or removing one. */
export const mobileShellMachine = setup({
  types: { context: {} as Context, events: {} as ShellEvent },
  actions: {
    open: action<SavedHost>(),
    noteHost: assign({ host: ({ event }) => (event as { host: SavedHost }).host }),
    noteDigits: assign({ digits: ({ event }) => (event as { digits: string }).digits }),
    noteProblem: assign({ problem: (_, problem: string) => problem }),
    clearProblem: assign({ problem: undefined }),
  },
  actors: {
    /** Also gives the host that was open when the app was last used. */
    load: task<unknown, { hosts: readonly SavedHost[]; last?: SavedHost }>(),
    save: task<SavedHost>(),
    forget: task<SavedHost>(),
    /** Gives `null` if the user closes the camera. */
    scan: task<unknown, string | null>(),
    browse: resource(),
    pair: resource<{ offer: Offer; hosts: readonly SavedHost[] }>(),
  },
}).createMachine({
  id: "mobileShell",
  context: { hosts: [] },
  initial: "loading",
  states: {
    loading: {
      invoke: {
        src: "load",
        onDone: [
          {
            guard: ({ event }) => event.output.last !== undefined,
            target: "opened",
            actions: assign({ host: ({ event }) => event.output.last }),
          },
          { target: "listing", actions: assign({ hosts: ({ event }) => event.output.hosts }) },
        ],
        onError: failTo("unreadable"),
      },
    },
    unreadable: { exit: "clearProblem", on: { retry: "loading" } },
    listing: {
      exit: "clearProblem",
      on: {
        add: "choosing",
        open: { target: "opened", actions: "noteHost" },
        remove: { target: "askingToRemove", actions: "noteHost" },
      },
    },
    askingToRemove: { on: { confirm: "removing", back: "listing" } },
    removing: {
      invoke: {
        src: "forget",
        input: ({ context }) => required(context.host),
        onDone: "loading",
        onError: failTo("listing"),
      },
    },
    choosing: {
      description: "The local network is searched only while this screen shows.",
      entry: assign({ nearby: [] }),
      exit: "clearProblem",
      invoke: { src: "browse" },
      on: {
        found: { actions: assign({ nearby: ({ event }) => event.hosts }) },
        back: "listing",
        scan: "scanning",
        enter: { target: "pairing", actions: assign({ offer: ({ event }) => ({ typed: event.text }) }) },
        choose: [
          {
            guard: ({ context, event }) => savedAs(context.hosts, event.host) !== undefined,
            target: "saving",
            actions: assign({ host: ({ context, event }) => savedAs(context.hosts, event.host) }),
          },
          { target: "pairing", actions: assign({ offer: ({ event }) => ({ nearby: event.host }) }) },
        ],
      },
    },
    scanning: {
      invoke: {
        src: "scan",
        onDone: [
          { guard: ({ event }) => event.output === null, target: "choosing" },
          { target: "pairing", actions: assign({ offer: ({ event }) => ({ scanned: event.output ?? "" }) }) },
        ],
        onError: failTo("choosing"),
      },
      on: { back: "choosing" },
    },
    pairing: {
      entry: assign({ digits: undefined, host: undefined }),
      invoke: { src: "pair", input: ({ context }) => ({ offer: required(context.offer), hosts: context.hosts }) },
      on: {
        back: "choosing",
        failed: { target: "choosing", actions: { type: "noteProblem", params: ({ event }) => event.problem } },
      },
      initial: "connecting",
      states: {
        connecting: {
          on: {
            digits: [
              { guard: ({ event }) => event.mustConfirm, target: "comparing", actions: "noteDigits" },
              { target: "waiting", actions: "noteDigits" },
            ],
          },
        },
        comparing: {
          description: "Without a link's key, whoever answered may have allowed the request itself.",
          on: {
            granted: { actions: "noteHost" },
            confirm: [
              { guard: ({ context }) => context.host !== undefined, target: "#mobileShell.saving" },
              { target: "waiting" },
            ],
          },
        },
        waiting: { on: { granted: { target: "#mobileShell.saving", actions: "noteHost" } } },
      },
    },
    saving: {
      invoke: {
        src: "save",
        input: ({ context }) => required(context.host),
        onDone: "opened",
        onError: failTo("choosing"),
      },
    },
    opened: { type: "final", entry: { type: "open", params: ({ context }) => required(context.host) } },
  },
});

export type ShellSnapshot = SnapshotFrom<typeof mobileShellMachine>;

/** How many times the user can go back from this screen before reaching the list of hosts. */
export function depthOf(snapshot: ShellSnapshot): number {
  if (snapshot.matches("pairing") || snapshot.matches("scanning")) return 2;
  return snapshot.matches("choosing") || snapshot.matches("askingToRemove") ? 1 : 0;
}
