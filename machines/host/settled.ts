import type { Settled, ThreadInfo } from "../protocol/thread.ts";

/** Says how a thread's work has ended, or nothing while some is left. Statuses named in `except` do not count. */
export function settledOf(info: ThreadInfo, except: readonly string[] = []): Settled | undefined {
  const { phase, queued, held = 0, outcome, blocked, statuses = {} } = info;
  const counted = Object.entries(statuses).flatMap(([name, status]) => (except.includes(name) ? [] : status));
  const failures = counted.filter(({ state }) => state === "failed");
  // A blocked prompt is work that is left, unless its kit has reported that it cannot start.
  const stuck = failures.find(({ kit }) => kit === blocked?.kit);
  if (phase || (queued > held && !stuck) || counted.some(({ state }) => state === "running")) return undefined;
  // A kit that gives up at a limit stops the turn, and its status says why.
  const gaveUp =
    outcome?.kind === "stopped" ? failures.find(({ reason, untilNextTurn }) => reason && untilNextTurn) : undefined;
  if (outcome && outcome.kind !== "completed" && !stuck && !gaveUp)
    return { succeeded: false, outcome, reason: outcome.reason ?? `Its last turn was ${outcome.kind}.` };
  const failed = stuck ?? gaveUp ?? failures[0];
  return failed ? { succeeded: false, reason: failed.detail ?? failed.label } : { succeeded: true };
}
