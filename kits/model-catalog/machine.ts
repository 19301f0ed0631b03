import { messageOf, Statechart } from "tau/kit";
import { assign, setup } from "xstate";
import type { SignedCatalog } from "./format.ts";
import type { Problem } from "./protocol.ts";

export interface Source {
  readonly url: string;
  readonly key: string;
  /** The address is not on this computer, and Tau is offline. */
  readonly offline: boolean;
}

/** What is stored for a key. `checkedAt` and `problem` are about `url`. */
export interface Memory {
  readonly copy?: SignedCatalog;
  readonly url?: string;
  readonly checkedAt?: number;
  readonly problem?: Problem;
}

export interface Context {
  readonly source?: Source;
  readonly memory: Memory;
}

export type CheckEvent =
  | { type: "verified"; catalog: SignedCatalog; at: number }
  | { type: "failed"; problem: Problem; at: number };

type CatalogEvent = CheckEvent | { type: "configured"; source?: Source; stored: Memory } | { type: "refresh" };

const HOUR_MS = 3_600_000;

/** Bounded, since the clock may have been set back since the last check. */
export function dueIn({ checkedAt, problem }: Memory, now: number): number {
  const interval = problem?.kind === "unreachable" ? HOUR_MS : 24 * HOUR_MS;
  return checkedAt === undefined ? 0 : Math.min(interval, Math.max(0, checkedAt + interval - now));
}

function afterCheck({ source, memory: { copy } }: Context, event: CheckEvent): Memory {
  const checked = { url: source?.url, checkedAt: event.at };
  if (event.type === "failed") return { ...checked, copy, problem: event.problem };
  const { revision } = event.catalog;
  if (!copy || revision >= copy.revision) return { ...checked, copy: event.catalog };
  const cause = `Its revision, ${revision}, is lower than ${copy.revision}, which is already installed.`;
  return { ...checked, copy, problem: { kind: "refused", cause } };
}

function afterChange(context: Context, source: Source | undefined, stored: Memory): Memory {
  if (!source) return {};
  // The value in memory may be newer than what was read from the store.
  const memory = source.key === context.source?.key ? context.memory : stored;
  return memory.url === source.url ? memory : { copy: memory.copy };
}

/** The signed model catalog on one host. Under one key, the copy in use is never replaced by a lower revision. */
export const modelCatalogMachine = setup({
  types: { context: {} as Context, events: {} as CatalogEvent },
  actors: { check: Statechart.resource<Source>(), store: Statechart.task<Context>() },
  actions: {
    noteResult: assign({
      memory: ({ context, event }) => ("at" in event ? afterCheck(context, event) : context.memory),
    }),
  },
  guards: {
    isOtherSource: ({ context, event }) =>
      event.type === "configured" && JSON.stringify(event.source) !== JSON.stringify(context.source),
    isNotSetUp: ({ context }) => !context.source,
    isOffline: ({ context }) => context.source?.offline === true,
    wasChecked: ({ context }) => context.memory.checkedAt !== undefined,
  },
  delays: { due: 24 * HOUR_MS, patience: 3000 },
}).createMachine({
  id: "modelCatalog",
  context: { memory: {} },
  initial: "off",
  on: {
    configured: {
      guard: "isOtherSource",
      target: ".deciding",
      actions: assign(({ context, event: { source, stored } }) => ({
        source,
        memory: afterChange(context, source, stored),
      })),
    },
  },
  states: {
    off: { description: "Without a usable address and key." },
    deciding: {
      always: [
        { guard: "isNotSetUp", target: "off" },
        { guard: "isOffline", target: "offline" },
        { guard: "wasChecked", target: "waiting" },
        { target: "checking.awaited" },
      ],
    },
    offline: { description: "The copy is used, and nothing is fetched." },
    waiting: { after: { due: "checking" }, on: { refresh: "checking" } },
    checking: {
      tags: "busy",
      invoke: { src: "check", input: ({ context }) => Statechart.required(context.source) },
      on: {
        verified: { target: "storing", actions: "noteResult" },
        failed: { target: "storing", actions: "noteResult" },
      },
      initial: "unawaited",
      states: {
        awaited: { description: "Pi's list waits for an address's first check.", after: { patience: "unawaited" } },
        unawaited: {},
      },
    },
    storing: {
      tags: "busy",
      invoke: {
        src: "store",
        input: ({ context }) => context,
        onDone: "waiting",
        onError: {
          target: "waiting",
          actions: assign({
            memory: ({ context, event }) => ({
              ...context.memory,
              problem: { kind: "unreachable", cause: `The result could not be stored: ${messageOf(event.error)}` },
            }),
          }),
        },
      },
    },
  },
});
