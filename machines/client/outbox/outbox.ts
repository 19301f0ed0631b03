// What the user has sent and the host has not acknowledged. It is in the device's storage, so all tabs share it.
import * as z from "zod/mini";
import { addedFolders, ownFolder } from "../../protocol/folder-maker.ts";
import { promptContent } from "../../protocol/prompt.ts";
import { answer } from "../../protocol/question.ts";
import type { Readable } from "../store.ts";

export const outgoing = z.object({
  /** The id of both the command and the prompt, by which the host recognises a repeat. */
  id: z.string(),
  thread: z.string(),
  at: z.number(),
  /** For an answer, the text is only what the page shows of it. */
  content: promptContent,
  /** Set on each prompt that was written before its thread existed. The first to arrive makes the thread. */
  start: z.optional(
    z.object({
      cwd: z.string(),
      runtime: z.optional(z.string()),
      addedFolders: z.optional(addedFolders),
      ownFolder: z.optional(ownFolder),
    }),
  ),
  /** Makes it an answer to a question, rather than a prompt. */
  answer: z.optional(z.object({ question: z.string(), value: answer, typed: z.optional(z.boolean()) })),
  /** The device's id when the item was written. It is never sent under another id, as after pairing again. */
  device: z.optional(z.string()),
  /** No tab has put it on a link yet, so the host cannot have it. */
  untried: z.optional(z.boolean()),
  /** The user has taken it back. It stays until the host has promised not to run it. */
  cancelled: z.optional(z.boolean()),
  /** Why the item or its cancellation failed. It then waits for the user, and so do its thread's later prompts. */
  refusal: z.optional(z.string()),
  /** The host has promised never to accept this id. */
  recalled: z.optional(z.boolean()),
});
export type Outgoing = z.infer<typeof outgoing>;

export interface OutboxItem extends Outgoing {
  /** Absent for the host that served the page. */
  readonly hostId?: string;
  /** It has taken longer than a working link needs. */
  readonly late?: boolean;
}

export interface OutboxState {
  /** The items for every host, in the order of delivery. */
  readonly all: readonly OutboxItem[];
  /** The items for the host that the page shows. */
  readonly here: readonly OutboxItem[];
  /** Of those, the prompts that are still meant to run. */
  readonly prompts: readonly OutboxItem[];
}

export type OutboxEvent =
  /** An answer replaces an earlier one to the same question. Without `to`, it is for the host that the page shows. */
  | { type: "add"; prompt: Outgoing; to?: Pick<OutboxItem, "hostId"> }
  /** Takes a prompt out of the host's queue, as soon as the host can be reached. */
  | { type: "withdraw"; prompt: Pick<Outgoing, "id" | "thread" | "content"> }
  | { type: "retry"; id: string }
  /** Cancels an item, or dismisses one that has failed. */
  | { type: "discard"; id: string };

export interface Outbox extends Readable<OutboxState> {
  send(event: OutboxEvent): void;
  /** Reads what other tabs have written, without waiting to be told. */
  refresh(): void;
}

export function stateOn(all: readonly OutboxItem[], hostId: string | undefined): OutboxState {
  const here = all.filter((item) => item.hostId === hostId);
  return { all, here, prompts: here.filter(isPrompt) };
}

/** The outbox as a page that shows that host would have it. */
export function outboxOn(outbox: Outbox, hostId: string | undefined): Outbox {
  let state = stateOn(outbox.current.all, hostId);
  return {
    get current() {
      return state.all === outbox.current.all ? state : (state = stateOn(outbox.current.all, hostId));
    },
    subscribe: (listener) => outbox.subscribe(listener),
    send: (event) => outbox.send(event.type === "add" ? { ...event, to: { hostId } } : event),
    refresh: () => outbox.refresh(),
  };
}

export function isPrompt({ answer: given, cancelled }: Outgoing): boolean {
  return !given && !cancelled;
}

/** Whether a refused item is certain never to run. Otherwise the host could not be asked about an earlier attempt. */
export function isNotSent({ refusal, recalled, untried }: Outgoing): boolean {
  return refusal !== undefined && (recalled === true || untried === true);
}

/** Returns how to create a thread whose first prompt is still in the outbox. */
export function startOf(prompts: readonly Outgoing[], id: string): Outgoing["start"] {
  return prompts.find(({ thread, start }) => thread === id && start)?.start;
}

/**
 * Returns the `at` that places a new item among its thread's `earlier` ones. The screen and the deliveries both follow
 * that order, so a steering prompt goes ahead of queued ones even if the turn is over when it arrives.
 */
export function placeAmong(earlier: readonly Outgoing[], { at, content }: Outgoing): number {
  const staysAhead = (item: Outgoing): boolean =>
    !item.answer && Boolean(item.cancelled || item.content.steer || item.start || item.refusal !== undefined);
  const place = content.steer ? earlier.findLastIndex(staysAhead) + 1 : earlier.length;
  const [before, after] = [earlier[place - 1], earlier[place]];
  if (after) return ((before?.at ?? after.at - 2) + after.at) / 2;
  // The clock may have been set back.
  return Math.max(at, (before?.at ?? 0) + 1);
}

/** The items that may be sent now: every answer and cancellation, and each thread's first prompt. */
export function dueIn(items: readonly OutboxItem[]): OutboxItem[] {
  const taken = new Set<string>();
  return items.filter((item) => {
    const [lane, failed] = [`${item.hostId}/${item.thread}`, item.refusal !== undefined];
    const isDue = !failed && !(isPrompt(item) && taken.has(lane));
    // A prompt also waits for an earlier cancellation, which may yet turn out to be too late.
    if (isPrompt(item) || (item.cancelled && !failed)) taken.add(lane);
    return isDue;
  });
}
