// What a thread's mark means at a given time.
import type { ThreadRow } from "../common/api.ts";
import type { Mark, Marks, Shelf } from "./protocol.ts";

const NEEDS_USER = new Set(["waiting", "failed", "interrupted", "limited"]);

/** Whether the thread has had activity since it was put away that brings it back permanently. */
export function hasWoken({ updatedAt, status }: ThreadRow, shelf: Shelf): boolean {
  const hasMovedOn = updatedAt > shelf.at;
  const needsUserAgain = NEEDS_USER.has(status) && (hasMovedOn || status !== shelf.status);
  return shelf.kind === "settled" ? hasMovedOn || needsUserAgain : shelf.kind === "snoozed" && needsUserAgain;
}

export function shelfOf(row: ThreadRow, { shelf }: Mark = {}, now: number): Shelf | undefined {
  return shelf && !hasWoken(row, shelf) && (shelf.until ?? Infinity) > now ? shelf : undefined;
}

/** The end of a snooze counts as activity, so the thread comes back on top and unread. */
export function activeAt({ updatedAt }: ThreadRow, { shelf }: Mark = {}, now: number): number {
  return shelf?.until !== undefined && shelf.until <= now ? Math.max(updatedAt, shelf.until) : updatedAt;
}

export function isUnread(row: ThreadRow, { since, byThread }: Marks, now: number): boolean {
  const mark = byThread[row.id];
  return row.status !== "running" && activeAt(row, mark, now) > (mark?.seen ?? since);
}

/** Whether the mark says nothing more than `since` does, so that it can be dropped. */
export function isObsolete({ pinned, shelf, seen }: Mark, since: number): boolean {
  const isShelved = shelf && (shelf.until ?? Infinity) > since;
  return !pinned && !isShelved && seen !== 0 && (seen ?? since) <= since;
}

const HOUR_MS = 3_600_000;

export function snoozeChoices(now: number): { label: string; until: number }[] {
  const today = new Date(now);
  const morningIn = (days: number): number =>
    new Date(today.getFullYear(), today.getMonth(), today.getDate() + days, 9).getTime();
  return [
    { label: "For an hour", until: now + HOUR_MS },
    { label: "For three hours", until: now + 3 * HOUR_MS },
    { label: "Until tomorrow", until: morningIn(1) },
    { label: "Until next week", until: morningIn((8 - today.getDay()) % 7 || 7) },
  ];
}
