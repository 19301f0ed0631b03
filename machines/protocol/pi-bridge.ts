// The link to a `pi` that has a session open in a terminal. It serves this, and the host is its client.
import * as z from "zod/mini";
import { type FeedShape, repeatable } from "./actor.ts";
import { PROTOCOL_VERSION } from "./frames.ts";
import { outcome } from "./prompt.ts";
import { type RuntimeEvent, workerOwner, workerSession } from "./runtime.ts";
import { foldItems, isOpen, item } from "./transcript.ts";

/** A `pi` runs the bridge that it started with, so raise the second part when this file or a runtime's events change. */
export const BRIDGE_VERSION = `${PROTOCOL_VERSION}.2`;

/** What a watcher that joins during a turn needs: the journal up to `base`, and then `items` up to `mark`. */
const liveState = z.object({
  base: z.number(),
  mark: z.number(),
  items: z.array(item),
  turn: z.optional(z.string()),
  ended: z.optional(z.object({ turn: z.string(), outcome })),
  activity: z.optional(z.string()),
  choice: z.partial(z.object({ model: z.string(), thinking: z.string(), mode: z.string() })),
});
export type LiveState = z.infer<typeof liveState>;

export interface Batch {
  readonly events: RuntimeEvent[];
}

function foldEvent(state: LiveState, event: RuntimeEvent): LiveState {
  switch (event.type) {
    case "item-added":
    case "text-added":
    case "item-changed":
      return { ...state, items: foldItems(state.items, event) };
    case "journal-reached":
      return { ...state, mark: event.mark, ...(!state.items.some(isOpen) && { base: event.mark, items: [] }) };
    case "turn-started":
      return { ...state, turn: event.turn };
    case "turn-ended":
      return { ...state, base: state.mark, items: [], turn: undefined, activity: undefined, ended: event };
    case "activity-changed":
      return { ...state, activity: event.activity };
    case "model-changed":
      return { ...state, choice: { model: event.model, thinking: event.thinking, mode: event.mode } };
    default:
      return state;
  }
}

/** The events that bring a watcher up to date. `awaited` is the turn that the watcher believes is running. */
export function replayOf(state: LiveState, awaited?: string): RuntimeEvent[] {
  const { base, mark, items, turn, ended, activity, choice } = state;
  const events: RuntimeEvent[] = [{ type: "journal-reached", mark: base }, { type: "branch-changed" }];
  if (awaited !== undefined && awaited !== turn) {
    const lost = { kind: "interrupted", reason: "The link to `pi` was lost." } as const;
    events.push({ type: "turn-ended", turn: awaited, outcome: ended?.turn === awaited ? ended.outcome : lost });
  }
  if (turn !== undefined && turn !== awaited) events.push({ type: "turn-started", turn });
  for (const open of items) events.push({ type: "item-added", item: open });
  if (mark > base) events.push({ type: "journal-reached", mark });
  return [...events, { type: "activity-changed", activity }, { type: "model-changed", ...choice }];
}

const feed: FeedShape<LiveState, Batch> = {
  access: "owner",
  state: liveState,
  event: workerOwner.protocol.messages.report.payload,
  fold: (state, { events }) => events.reduce(foldEvent, state),
};

const { run, steer, stop, rename, "add-usage": addUsage } = workerSession.protocol.messages;

export const sharedSession = {
  path: "session",
  protocol: { feed, messages: { run, steer, stop, rename, "add-usage": addUsage, probe: repeatable("owner", {}) } },
};
