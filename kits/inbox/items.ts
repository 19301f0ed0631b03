// Decides whether a thread needs the user, and why.
import type { ThreadRow } from "../common/api.ts";
import { KIT as LIMITS, STATUS as FALLBACK } from "../limits/protocol.ts";
import { activeAt, isUnread, shelfOf } from "../thread-rail/host-api.ts";
import type { Marks } from "../thread-rail/protocol.ts";
import { type InboxItem, REASONS } from "./protocol.ts";

/** Anything but a question leaves the inbox after this long. */
export const KEPT_MS = 30 * 86_400_000;

export interface Facts {
  readonly marks: Marks;
  /** Up to when the thread's items have been dismissed. */
  readonly dismissedAt?: number;
  readonly asked?: Pick<InboxItem, "question" | "at">;
  readonly now: number;
}

type Need = Pick<InboxItem, "reason" | "detail" | "at" | "status">;

export function byUrgency(a: Need, b: Need): number {
  // The question that has waited longest comes first. Of anything else, the latest does.
  const order = a.reason === "question" ? a.at - b.at : b.at - a.at;
  return REASONS.indexOf(a.reason) - REASONS.indexOf(b.reason) || order;
}

/** Whether the row alone leaves it possible that the thread needs the user. */
export function mayNeedUser({ status, lastTurn, statuses }: ThreadRow): boolean {
  return status === "waiting" || lastTurn !== undefined || statuses !== undefined;
}

function needsOf(row: ThreadRow, { marks, now }: Facts): Need[] {
  const { status, lastTurn, statuses = {}, queued, held = 0 } = row;
  if (status === "running" || status === "waiting") return [];
  const at = activeAt(row, marks.byThread[row.id], now);
  const needs = Object.entries(statuses).flatMap(([name, { reason, detail, label, at: since }]): Need[] =>
    reason
      ? [{ reason, detail: detail ?? label, at: Math.max(since, at === row.updatedAt ? 0 : at), status: name }]
      : [],
  );
  // Its work has gone back to the thread that it came from.
  if (status === "limited" && statuses[FALLBACK]?.state === "passed") return needs;
  const running = Object.values(statuses).filter(({ state }) => state === "running");
  // A kit that took the thread over after its turn ended, as one that waits for a limit's reset does, carries it on.
  if (status !== "idle" && !running.some((kit) => kit.at >= row.updatedAt || kit.kit === LIMITS))
    return [...needs, { reason: status, detail: lastTurn?.reason, at }];
  const isOver = lastTurn?.kind === "completed" && running.length === 0 && queued === held;
  if (needs.length > 0 || !isOver || !isUnread(row, marks, now)) return needs;
  const labels = Object.values(statuses).map(({ label }) => label);
  return [{ reason: "done", detail: labels.join(", ") || undefined, at }];
}

export function itemOf(row: ThreadRow, facts: Facts): InboxItem | undefined {
  const { marks, dismissedAt = 0, asked, now } = facts;
  const about = { threadId: row.id, title: row.title, project: row.project ?? row.cwd };
  const shelf = shelfOf(row, marks.byThread[row.id], now);
  // An agent waits for the answer, so only a snooze hides a question.
  if (row.status === "waiting" && shelf?.kind !== "snoozed")
    return { ...about, reason: "question", detail: asked?.question?.title, at: row.updatedAt, ...asked };
  const isNew = ({ at, status }: Need): boolean =>
    at > Math.max(dismissedAt, now - KEPT_MS) &&
    (!shelf || (status !== undefined && at > Math.max(shelf.at, row.updatedAt)));
  const [need] = needsOf(row, facts).filter(isNew).toSorted(byUrgency);
  return need && { ...about, ...need };
}
