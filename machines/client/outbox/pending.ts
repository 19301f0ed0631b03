import type { PromptContent } from "../../protocol/prompt.ts";
import type { ThreadView } from "../../protocol/thread.ts";
import { isNotSent, type OutboxItem } from "./outbox.ts";

/** `blocked`: an earlier prompt was refused. `unconfirmed`: the host could not be asked whether it has this one. */
export type LocalState = "sending" | "late" | "offline" | "blocked" | "refused" | "unconfirmed" | "cancelling";

/** A prompt that is not in the transcript yet. */
export interface Pending {
  readonly id: string;
  readonly content: PromptContent;
  /** `next` means that it is about to start a turn, and is already drawn like a sent prompt. */
  readonly state: "next" | "waiting" | "held" | "steering" | LocalState;
  readonly refusal?: string;
  readonly continuation?: boolean;
}

/** `earlier` are the items of its thread that go before it. */
export function localStateOf(item: OutboxItem, earlier: readonly OutboxItem[], online: boolean): LocalState {
  if (item.refusal !== undefined) return isNotSent(item) || item.answer ? "refused" : "unconfirmed";
  if (item.cancelled) return "cancelling";
  if (earlier.some(({ refusal, cancelled, answer }) => refusal !== undefined && !cancelled && !answer))
    return "blocked";
  if (!online) return "offline";
  return item.late || earlier.some(({ late }) => late) ? "late" : "sending";
}

/** The items that are overdue in threads other than the one on screen, each with its state. */
export function overdueElsewhere(
  all: readonly OutboxItem[],
  shown: Pick<OutboxItem, "thread" | "hostId">,
  online: boolean,
): { item: OutboxItem; state: LocalState }[] {
  return all.flatMap((item, index) => {
    const { thread, hostId, cancelled, answer, refusal } = item;
    if (cancelled || (answer && refusal !== undefined) || (thread === shown.thread && hostId === shown.hostId))
      return [];
    const earlier = all.slice(0, index).filter((other) => other.thread === thread);
    const state = localStateOf(item, earlier, online);
    return state === "sending" ? [] : { item, state };
  });
}

/**
 * The host's queue and the thread's items in the outbox, in the order in which they will run. A prompt that is on its
 * way from one place to the next shows once.
 */
export function pendingPrompts(
  view: Partial<Pick<ThreadView, "info" | "queue" | "items">>,
  outgoing: readonly OutboxItem[],
  online: boolean,
): Pending[] {
  const { info, queue = [], items = [] } = view;
  const cancelled = new Set(outgoing.flatMap((item) => (item.cancelled && item.refusal === undefined ? item.id : [])));
  const starting = info?.phase === "slot" || info?.phase === "starting";
  const next = info?.turnPrompt ?? (starting ? queue.find(({ state }) => state === "waiting")?.id : undefined);
  const pending = queue.map(({ id, state, continuation, ...content }): Pending => {
    const shown = cancelled.has(id) ? "cancelling" : id === next ? "next" : state === "sent" ? "steering" : state;
    return { id, content, continuation, state: shown };
  });
  const isKnown = (id: string): boolean =>
    queue.some((prompt) => prompt.id === id) || items.some((item) => "prompt" in item && item.prompt === id);
  const held = new Set(queue.flatMap(({ id, state }) => (state === "held" ? id : [])));

  /** The outbox delivers in its own order, so none of its items overtakes another. */
  let earliest = 0;
  for (const [index, item] of outgoing.entries()) {
    const { id, content, refusal } = item;
    // Cancelling an item that never left this device always works, and a late cancellation has its own notice.
    if (item.answer || (item.cancelled && (item.untried || refusal !== undefined)) || isKnown(id)) continue;
    const state = localStateOf(item, outgoing.slice(0, index), online);
    const overtakes = content.steer && info?.capabilities.steer && state !== "blocked" && refusal === undefined;
    const isAhead = (other: Pending, place: number): boolean =>
      !held.has(other.id) &&
      (!overtakes || other.content.steer === true || other.id === next || (place === 0 && !info?.turnPrompt));
    const end = pending.findIndex((other, place) => place >= earliest && !isAhead(other, place));
    const place = end < 0 ? pending.length : end;
    earliest = place + 1;
    const opens = state === "sending" && place === 0 && !info?.phase;
    pending.splice(place, 0, { id, content, refusal, state: opens ? "next" : state });
  }
  return pending;
}
