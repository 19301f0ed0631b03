import type { ThreadRow } from "../common/api.ts";

export const STATUS_LABELS: Record<ThreadRow["status"], string> = {
  idle: "Idle",
  running: "Working",
  waiting: "Needs you",
  limited: "Limited",
  failed: "Failed",
  interrupted: "Interrupted",
};

/** In the order of the list. */
export const STATUS_GROUPS = ["Needs you", "Failed or interrupted", "Working", "Unread", "Idle"] as const;

export function statusGroupOf({ status, statuses = {} }: ThreadRow, unread: boolean): (typeof STATUS_GROUPS)[number] {
  const reported = Object.values(statuses);
  if (status === "waiting") return "Needs you";
  if (status === "running" || reported.some(({ state }) => state === "running")) return "Working";
  if (status !== "idle" || reported.some(({ state }) => state === "failed")) return "Failed or interrupted";
  if (reported.some(({ reason }) => reason)) return "Needs you";
  return unread ? "Unread" : "Idle";
}
