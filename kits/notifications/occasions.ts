// Which items of the inbox are news, and what their notifications say.
import { type InboxItem, REASON_LABELS } from "../inbox/protocol.ts";

export const OCCASIONS = {
  waiting: {
    label: "A thread needs you",
    about: "The agent asks a question or needs your approval, or a reviewer has commented.",
  },
  failed: {
    label: "A thread fails",
    about: "An error, a crash, a usage limit, a failed check or a merge conflict has stopped its work.",
  },
  done: {
    label: "A thread finishes",
    about: "All of its work is over, including any checks, and you did not stop it.",
  },
};
export type Occasion = keyof typeof OCCASIONS;

export function occasionOf({ reason }: InboxItem): Occasion {
  return reason === "done" ? "done" : reason === "question" || reason === "review" ? "waiting" : "failed";
}

const MAX_BODY_LENGTH = 200;

export function bodyOf({ reason, question, detail }: InboxItem): string {
  const asks = question?.relayed ? `${question.asker} needs you` : "Needs you";
  const parts = [reason === "question" ? asks : REASON_LABELS[reason], detail];
  return parts.filter(Boolean).join(": ").slice(0, MAX_BODY_LENGTH).toWellFormed();
}

/** Stays the same while an item is in the inbox, even if its title or its time changes. */
export function needOf({ threadId, reason, status, question }: InboxItem): string {
  return [threadId, reason, status, question?.id].join("/");
}

/** Picks the items to notify about from each state of one host's inbox. */
export class InboxNews {
  readonly #since: number;
  #listed = new Set<string>();
  /** The time of each thread's latest item. One that is marked as unread or unarchived comes back with the same time. */
  readonly #latest = new Map<string, number>();

  /** Nothing that happened before `since` is news. */
  constructor(since: number) {
    this.#since = since;
  }

  take(items: readonly InboxItem[]): InboxItem[] {
    // A thread is listed a moment before its question has been read.
    const whole = items.filter(({ reason, question }) => reason !== "question" || question);
    const news = whole.filter(
      (item) => !this.#listed.has(needOf(item)) && item.at >= this.#since && item.at !== this.#latest.get(needOf(item)),
    );
    this.#listed = new Set(whole.map(needOf));
    for (const item of whole) if (!item.question) this.#latest.set(needOf(item), item.at);
    return news;
  }
}
