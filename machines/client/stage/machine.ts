import { type Actor, assign, raise, setup, type SnapshotFrom } from "xstate";
import { action } from "../../effects.ts";
import {
  closedBy,
  type CloseScope,
  type Strip,
  type Tab,
  tabIdOf,
  type TabTarget,
  withMovedFile,
  withOpened,
  without,
} from "./tabs.ts";

export type Layout = "hidden" | "beside" | "maximized";

export interface StageInput extends Strip {
  readonly layout: Layout;
  /** The panel below the conversation. */
  readonly drawer?: string;
}

interface Context extends Strip {
  readonly restored: Layout;
  readonly drawer?: string;
  readonly dirty: readonly string[];
  /** The tabs that the open question is about. */
  readonly closing: readonly string[];
  /** The tabs that have just closed, until their content has been told. */
  readonly closed: readonly string[];
}

export type StageEvent =
  | { type: "open"; target: TabTarget; preview?: boolean }
  | { type: "activate"; id: string }
  | { type: "pin"; id: string; pinned: boolean }
  | { type: "retitle"; id: string; title: string }
  | { type: "dirty"; id: string; dirty: boolean }
  | { type: "close"; id: string; scope?: CloseScope }
  | { type: "discard" }
  | { type: "keep" }
  /** What these tabs showed no longer exists, so they close without a question. */
  | { type: "drop"; ids: readonly string[] }
  | { type: "file-moved"; id: string; path: string }
  /** Without a panel, closes the drawer. */
  | { type: "drawer"; panel?: string }
  | { type: "show" }
  | { type: "hide" }
  | { type: "maximize" }
  | { type: "show-chat" }
  | { type: "tabs.closed" };

function changing({ tabs }: Context, id: string, change: (tab: Tab) => Partial<Tab>): readonly Tab[] {
  return tabs.map((tab) => (tab.id === id ? { ...tab, ...change(tab) } : tab));
}

const askedToClose = ({ context, event }: { context: Context; event: StageEvent }): string[] =>
  event.type === "close" ? closedBy(context.tabs, event.id, event.scope ?? "this") : [];

/** The tabs beside one thread or draft, and whether they show. */
export const stageMachine = setup({
  types: { context: {} as Context, input: {} as StageInput, events: {} as StageEvent },
  actions: {
    release: action<readonly string[]>(),
    arrange: assign(({ context }, { tabs, active }: Strip) => {
      const stays = (id: string): boolean => tabs.some((tab) => tab.id === id);
      const closed = context.tabs.map(({ id }) => id).filter((id) => !stays(id));
      return { tabs, active, closed, dirty: context.dirty.filter(stays) };
    }),
  },
  guards: {
    hasTab: ({ context, event }) => "id" in event && context.tabs.some(({ id }) => id === event.id),
    losesWork: (given) => askedToClose(given).some((id) => given.context.dirty.includes(id)),
    someHaveClosed: ({ context }) => context.closed.length > 0,
    isEmpty: ({ context }) => context.tabs.length === 0,
    wasLeft: ({ context }, layout: Layout) => context.restored === layout,
  },
}).createMachine({
  id: "stage",
  context: ({ input: { layout, ...kept } }) => ({ ...kept, restored: layout, dirty: [], closing: [], closed: [] }),
  type: "parallel",
  states: {
    layout: {
      initial: "restoring",
      on: { hide: ".hidden", maximize: ".maximized", "tabs.closed": { guard: "isEmpty", target: ".hidden" } },
      states: {
        restoring: {
          always: [
            { guard: { type: "wasLeft", params: "maximized" }, target: "maximized" },
            { guard: { type: "wasLeft", params: "beside" }, target: "behindChat" },
            { target: "hidden" },
          ],
        },
        hidden: { on: { show: "inFront" } },
        inFront: {
          description: "Beside the chat, or over it where only one fits.",
          on: { "show-chat": "behindChat" },
        },
        behindChat: { description: "Beside the chat, or behind it where only one fits.", on: { show: "inFront" } },
        maximized: { on: { "show-chat": "behindChat" } },
      },
    },
    tabs: {
      initial: "ready",
      on: {
        open: {
          actions: [
            {
              type: "arrange",
              params: ({ context, event }) => withOpened(context, event.target, event.preview ?? false),
            },
            assign({
              drawer: ({ context: { drawer }, event: { target } }) =>
                target.kind === "panel" && target.panel === drawer ? undefined : drawer,
            }),
            raise({ type: "show" }),
          ],
        },
        activate: { guard: "hasTab", actions: [assign({ active: ({ event }) => event.id }), raise({ type: "show" })] },
        pin: {
          guard: "hasTab",
          // There is one preview at most, and never one with unsaved work.
          actions: assign({
            tabs: ({ context: { tabs, dirty }, event: { id, pinned } }) =>
              tabs.map((tab) => ({
                ...tab,
                preview: tab.id === id ? !pinned && !dirty.includes(id) : tab.preview && pinned,
              })),
          }),
        },
        retitle: {
          actions: assign({
            tabs: ({ context, event: { id, title } }) =>
              changing(context, id, ({ target }) =>
                target.kind === "extension" ? { target: { ...target, title } } : {},
              ),
          }),
        },
        dirty: {
          guard: "hasTab",
          actions: assign(({ context, event: { id, dirty } }) => ({
            dirty: [...context.dirty.filter((other) => other !== id), ...(dirty ? [id] : [])].toSorted(),
            tabs: changing(context, id, ({ preview }) => ({ preview: preview && !dirty })),
          })),
        },
        drop: { actions: { type: "arrange", params: ({ context, event }) => without(context, event.ids) } },
        "file-moved": {
          actions: { type: "arrange", params: ({ context, event }) => withMovedFile(context, event.id, event.path) },
        },
        drawer: {
          actions: [
            assign({ drawer: ({ event }) => event.panel }),
            {
              type: "arrange",
              params: ({ context, event: { panel } }) =>
                without(context, panel === undefined ? [] : [tabIdOf({ kind: "panel", panel })]),
            },
          ],
        },
      },
      always: {
        guard: "someHaveClosed",
        actions: [
          { type: "release", params: ({ context }) => context.closed },
          assign({ closed: [] }),
          raise({ type: "tabs.closed" }),
        ],
      },
      states: {
        ready: {
          on: {
            close: [
              {
                guard: "losesWork",
                target: "asking",
                actions: [assign({ closing: askedToClose }), raise({ type: "show" })],
              },
              { actions: { type: "arrange", params: (given) => without(given.context, askedToClose(given)) } },
            ],
          },
        },
        asking: {
          description: "Waiting for the user to say whether unsaved work may go.",
          on: {
            discard: {
              target: "ready",
              actions: [
                { type: "arrange", params: ({ context }) => without(context, context.closing) },
                assign({ closing: [] }),
              ],
            },
            keep: { target: "ready", actions: assign({ closing: [] }) },
          },
        },
      },
    },
  },
});

export type StageSnapshot = SnapshotFrom<typeof stageMachine>;

export function layoutOf({ value: { layout } }: StageSnapshot): Layout {
  return layout === "hidden" || layout === "maximized" ? layout : "beside";
}

/** Lets a kit control its tab. It stays the same object while the tab is open, visible or not. */
export interface TabHandle {
  setTitle(title: string): void;
  /** A tab with unsaved work is closed only after a question. */
  setDirty(dirty: boolean): void;
  /** Returns the function that stops listening. */
  onClose(listener: () => void): () => void;
  close(): void;
}

export interface Stage {
  readonly actor: Actor<typeof stageMachine>;
  handleOf(tab: string): TabHandle;
}

export interface Stages {
  readonly holdUnsavedWork: boolean;
  /** The stage of a thread or draft, as it was left. */
  of(owner: string): Stage;
  /** The threads and drafts that have a tab which `matches` picks, whether or not their stage is in use. */
  ownersOf(matches: (target: TabTarget) => boolean): string[];
  /** Closes the tabs that `isGone` picks, on every stage that is in use. */
  drop(isGone: (target: TabTarget) => boolean, owner?: string): void;
}
