import { counted } from "tau/kit";
import type { Run, Timing } from "./protocol.ts";

/** Missed times are counted up to this number. */
export const MAX_MISSED = 100;

export const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

export const localTimeZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";

/** Such as `2027-01-04 09:00`. */
export function timeIn(timeZone: string, at: number): string {
  return new Date(at).toLocaleString("sv", { dateStyle: "short", timeStyle: "short", timeZone });
}

/** Reads an expression that runs at one time of day: every day (`*`), on weekdays (`1-5`) or on one day of the week. */
export function dailyOf(cron: string): { time: string; days: string } | undefined {
  const [, minute = "", hour = "", days] = /^(\d\d?) (\d\d?) \* \* (\*|1-5|[0-6])$/.exec(cron) ?? [];
  return days === undefined ? undefined : { time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`, days };
}

export function describeTiming(timing: Timing): string {
  if ("at" in timing) return `Once, at ${timeIn(timing.timeZone, timing.at)} (${timing.timeZone})`;
  const daily = dailyOf(timing.cron);
  if (!daily) return `${timing.cron} (${timing.timeZone})`;
  const days = daily.days === "*" ? "day" : daily.days === "1-5" ? "weekday" : WEEKDAYS[Number(daily.days)];
  return `Every ${days} at ${daily.time} (${timing.timeZone})`;
}

export function describeLateness({ late, missed }: Run): string | undefined {
  if (!late) return undefined;
  const times = `${missed === MAX_MISSED ? "at least " : ""}${counted(missed + 1, "missed time")}`;
  return missed === 0 ? "started late" : `started late, once for ${times}`;
}

const STATES = { running: "Running", succeeded: "Succeeded", failed: "Failed", "not-started": "Could not start" };

export function describeRun(run: Run): string {
  const notes = [
    run.askedBy !== undefined && "started by hand",
    run.threadId !== undefined && describeLateness(run),
    run.worktreeRemoved && "no changes",
  ];
  return [STATES[run.state], ...notes.filter(Boolean)].join(", ") + (run.reason ? `: ${run.reason}` : "");
}
