import type { SDKRateLimitInfo } from "@anthropic-ai/claude-agent-sdk";
import * as z from "zod/mini";
import type { AgentEvent } from "../acp/host-api.ts";

const LABELS = new Map<string, string>(
  Object.entries({
    five_hour: "5-hour limit",
    seven_day: "Weekly limit",
    seven_day_opus: "Weekly limit (Opus)",
    seven_day_sonnet: "Weekly limit (Sonnet)",
    seven_day_overage_included: "Weekly limit (included extra usage)",
    overage: "Extra usage",
  } satisfies Record<NonNullable<SDKRateLimitInfo["rateLimitType"]>, string>),
);

/** Claude Code sends all its windows in this field, which the SDK's types leave out. */
const allWindows = z.object({
  unifiedWindows: z.record(
    z.string(),
    z.object({ utilization: z.nullish(z.number()), resetsAt: z.nullish(z.number()) }),
  ),
});

/** Maps the `rate_limit_info` of a `rate_limit_event`. */
export function quotaEvent(info: SDKRateLimitInfo): AgentEvent {
  const reported = new Map(Object.entries(allWindows.safeParse(info).data?.unifiedWindows ?? {}));
  const { rateLimitType: named, status } = info;
  if (named) {
    const { utilization = info.utilization, resetsAt = info.resetsAt } = reported.get(named) ?? {};
    reported.set(named, { utilization: status === "rejected" ? 1 : utilization, resetsAt });
  }
  const windows = [...reported].flatMap(([id, { utilization, resetsAt }]) =>
    typeof utilization === "number"
      ? {
          id,
          label: LABELS.get(id) ?? id,
          used: Math.max(0, utilization),
          resetsAt: resetsAt ? resetsAt * 1000 : undefined,
        }
      : [],
  );
  return { type: "quota", windows };
}
