import type { ReactNode } from "react";
import { format, useLoaded } from "tau/kit/view";
import { Field, Select } from "tau/kit/widgets";
import { schedules, type Timing } from "./protocol.ts";
import { dailyOf, localTimeZone, timeIn, WEEKDAYS } from "./words.ts";

const WEEK = [1, 2, 3, 4, 5, 6, 0];
const REPEATS: Record<string, string> = {
  "on *": "Every day",
  "on 1-5": "Every weekday",
  ...Object.fromEntries(WEEK.map((day) => [`on ${day}`, `Every ${WEEKDAYS[day]}`])),
  once: "Once",
  cron: "Cron expression",
};

/** What is typed. `repeat` is a key of `REPEATS`, and says which of the others count. */
export type TimingForm = Record<"repeat" | "time" | "once" | "cron" | "timeZone", string>;

const localTime = (at: number): string => timeIn(localTimeZone(), at).replace(" ", "T");

export function formOf(timing: Timing = { cron: "0 9 * * 1-5", timeZone: localTimeZone() }): TimingForm {
  const usual = {
    time: "09:00",
    cron: "0 * * * *",
    once: localTime(Date.now() + 3_600_000),
    timeZone: timing.timeZone,
  };
  if ("at" in timing) return { ...usual, repeat: "once", once: localTime(timing.at) };
  const daily = dailyOf(timing.cron);
  return { ...usual, ...daily, cron: timing.cron, repeat: daily ? `on ${daily.days}` : "cron" };
}

/** Returns nothing while a field is incomplete. */
export function timingOf({ repeat, time, once, cron, timeZone }: TimingForm): Timing | undefined {
  if (repeat === "once") return once === "" ? undefined : { at: Date.parse(once), timeZone: localTimeZone() };
  if (repeat === "cron") return { cron, timeZone };
  const [hour, minute] = time.split(":").map(Number);
  return minute === undefined ? undefined : { cron: `${minute} ${hour} * * ${repeat.slice("on ".length)}`, timeZone };
}

function Preview({ timing }: { timing: Timing }): ReactNode {
  const { value: times, error } = useLoaded(schedules, "preview", { timing });
  const label = timing.timeZone === localTimeZone() ? "Next" : "Next, in your time";
  return error ?? (times && `${label}: ${times.map((time) => format.moment(time)).join(" · ")}`);
}

export function TimingFields({ form, change }: { form: TimingForm; change: (form: TimingForm) => void }): ReactNode {
  const field = (name: keyof TimingForm) => ({
    value: form[name],
    onChange: (value: string) => change({ ...form, [name]: value }),
  });
  const timing = timingOf(form);
  return (
    <>
      <div className="schedule-fields">
        <div className="labelled">
          Repeat
          <Select label="Repeat" options={REPEATS} {...field("repeat")} />
        </div>
        {form.repeat === "once" ? (
          <Field label="Time" type="datetime-local" max="9999-12-31T23:59" {...field("once")} />
        ) : (
          <>
            {form.repeat === "cron" ? (
              <Field label="Expression" maxLength={200} {...field("cron")} />
            ) : (
              <Field label="Time" type="time" {...field("time")} />
            )}
            <Field label="Time zone" maxLength={100} {...field("timeZone")} />
          </>
        )}
      </div>
      <p className="schedule-preview quiet" role="status">
        {timing && <Preview timing={timing} />}
      </p>
    </>
  );
}
