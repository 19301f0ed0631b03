import type { Settled, ThreadInfo } from "../protocol/thread.ts";

/** Says how a thread's work has ended, or nothing while some is left. Statuses named in `except` do not count. */
export function settledOf(info: ThreadInfo, except: readonly string[] = []): Settled | undefined {
  const { phase, queued, held = 0, outcome, statuses = {} } = info;
  const counted = Object.entries(statuses).flatMap(([name, status]) => (except.includes(name) ? [] : status));
  if (phase || queued > held || counted.some(({ state }) => state === "running")) return undefined;
  if (outcome && outcome.kind !== "completed")
    return { succeeded: false, outcome, reason: outcome.reason ?? `Its last turn was ${outcome.kind}.` };
  const failed = counted.find(({ state }) => state === "failed");
  return failed ? { succeeded: false, reason: failed.detail ?? failed.label } : { succeeded: true };
}
