import * as z from "zod/mini";
import type { AgentEvent } from "../acp/host-api.ts";

const window = z.nullish(
  z.object({ usedPercent: z.number(), windowDurationMins: z.nullish(z.number()), resetsAt: z.nullish(z.number()) }),
);
const snapshot = z.object({
  limitId: z.nullish(z.string()),
  limitName: z.nullish(z.string()),
  primary: window,
  secondary: window,
});

function labelOf(minutes: number): string {
  if (minutes === 7 * 1440) return "Weekly limit";
  if (minutes % 1440 === 0) return `${minutes / 1440}-day limit`;
  return minutes % 60 === 0 ? `${minutes / 60}-hour limit` : `${minutes}-minute limit`;
}

/** Maps the `rateLimits` of `account/rateLimits/updated`. Some models have limits of their own, under another id. */
export function quotaEvent(rateLimits: unknown): AgentEvent {
  const limits = snapshot.safeParse(rateLimits).data;
  const id = limits?.limitId ?? "codex";
  const windows = (["primary", "secondary"] as const).flatMap((name) => {
    if (!limits?.[name]) return [];
    const { usedPercent, windowDurationMins: minutes, resetsAt } = limits[name];
    const label = minutes ? labelOf(minutes) : name === "primary" ? "Main limit" : "Second limit";
    return {
      id: `${id}/${name}`,
      label: id === "codex" ? label : `${label} (${limits.limitName ?? id})`,
      used: Math.max(0, usedPercent) / 100,
      resetsAt: resetsAt ? resetsAt * 1000 : undefined,
    };
  });
  return { type: "quota", windows };
}
