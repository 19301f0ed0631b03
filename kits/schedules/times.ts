// When a schedule falls due. Croner only computes times here, because its own timers do not survive sleep or a restart.
import { Cron } from "croner";
import { messageOf, Refusal } from "tau/kit";
import type { Schedule, Timing } from "./protocol.ts";
import { MAX_MISSED } from "./words.ts";

/** A run that starts more than this after its time counts as late. */
export const LATE_MS = 60_000;

/** Lists the times after `from`, in order. */
export function* timesAfter(timing: Timing, from: number): Generator<number, undefined> {
  if ("at" in timing) {
    if (timing.at > from) yield timing.at;
    return;
  }
  const cron = new Cron(timing.cron, { timezone: timing.timeZone, mode: "5-part" });
  for (let next = cron.nextRun(new Date(from)); next; next = cron.nextRun(next)) yield next.getTime();
}

/** Refuses a timing that cannot be read, or that would never fall due. */
export function checkTiming(timing: Timing, now: number): void {
  const refuse = (reason: string): never => {
    throw new Refusal("invalid", reason);
  };
  try {
    Intl.DateTimeFormat("en", { timeZone: timing.timeZone });
  } catch {
    refuse(`There is no time zone "${timing.timeZone}". Use a name such as Europe/Berlin or UTC.`);
  }
  if ("at" in timing) return timing.at < now - LATE_MS ? refuse("That time is in the past.") : undefined;
  const { cron } = timing;
  // Croner would read a text with a colon as a date.
  if (!/^(@\w+|[^\s:]+(\s+[^\s:]+){4})$/.test(cron.trim()))
    refuse(`"${cron}" is not a cron expression. It needs five fields: minute, hour, day, month and weekday.`);
  let first: number | undefined;
  try {
    first = timesAfter(timing, now).next().value;
  } catch (error) {
    refuse(`"${cron}" is not a cron expression. ${messageOf(error).replace(/^CronPattern: /, "")}`);
  }
  if (first === undefined) refuse(`"${cron}" never falls due.`);
}

/** The times that are still to get a run. After the clock was set back, some later ones have had theirs. */
function openTimes({ timing, handledUntil, runs }: Schedule): IteratorObject<number, undefined> {
  return timesAfter(timing, handledUntil).filter(
    (time) => !runs.some(({ dueAt, askedBy }) => dueAt === time && askedBy === undefined),
  );
}

export function nextTime(schedule: Schedule): number | undefined {
  return schedule.paused ? undefined : openTimes(schedule).next().value;
}

/** Counts the times after `dueAt` that have passed too. */
export function missedAfter(schedule: Schedule, dueAt: number, now: number): number {
  let missed = 0;
  for (const time of openTimes({ ...schedule, handledUntil: dueAt })) if (time > now || ++missed === MAX_MISSED) break;
  return missed;
}
