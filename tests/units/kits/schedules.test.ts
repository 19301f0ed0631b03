import { describe, expect, onTestFinished, test } from "vitest";
import { Scheduler } from "../../../kits/schedules/scheduler.ts";
import { checkTiming, timesAfter } from "../../../kits/schedules/times.ts";
import { flush, ManualClock } from "../../support/manual-clock.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

describe("daylight saving", () => {
  // Each row has a day on which the clocks change, and a local time that is missing or repeated on it.
  const CHANGES = [
    ["Europe/Berlin", "2027-03-28", "30 2", "2027-03-28T01:00Z"],
    ["Europe/Berlin", "2027-10-31", "30 2", "2027-10-31T00:30Z"],
    ["America/New_York", "2027-03-14", "30 2", "2027-03-14T07:00Z"],
    ["America/New_York", "2027-11-07", "30 1", "2027-11-07T05:30Z"],
    ["Australia/Lord_Howe", "2027-10-03", "15 2", "2027-10-02T15:30Z"],
    ["Australia/Lord_Howe", "2027-04-04", "45 1", "2027-04-03T14:45Z"],
    ["America/Santiago", "2027-09-05", "0 0", "2027-09-05T04:00Z"],
    ["America/Santiago", "2027-04-03", "30 23", "2027-04-04T02:30Z"],
  ] as const;

  test.each(CHANGES)("in %s, a daily time runs once on %s", (timeZone, day, time, expected) => {
    const timing = { cron: `${time} * * *`, timeZone };
    const dayOf = (at: number) => new Date(at).toLocaleDateString("sv", { timeZone });
    const times = [...timesAfter(timing, Date.parse(day) - 3 * DAY).take(6)];
    expect(new Set(times.map(dayOf)).size).toBe(6);
    expect(times.filter((at) => dayOf(at) === day)).toEqual([Date.parse(expected)]);
    // A run starts a little after its time, or hours late, and the next time is counted from there.
    for (let from = Date.parse(expected) - 3 * HOUR + 1; from < Date.parse(expected) + 3 * HOUR; from += 10 * MINUTE)
      expect(timesAfter(timing, from).next().value).toBe(times.find((at) => at > from));
  });

  test.each(CHANGES)("in %s, an interval keeps its pace on %s", (timeZone, _day, _time, around) => {
    const times = [...timesAfter({ cron: "*/15 * * * *", timeZone }, Date.parse(around) - 3 * HOUR).take(24)];
    expect(new Set(times.slice(1).map((at, index) => at - times[index]!))).toEqual(new Set([15 * MINUTE]));
  });
});

test.each([
  [{ cron: "* * * * * *" }, /needs five fields/],
  [{ cron: "2030-01-01T00:00:00" }, /needs five fields/],
  [{ cron: "61 * * * *" }, /minute: 61/],
  [{ cron: "0 0 30 2 *" }, /never falls due/],
  [{ cron: "@daily", timeZone: "Mars/Base" }, /no time zone "Mars\/Base"/],
  [{ at: 0 }, /in the past/],
])("the timing %j is refused", (timing, reason) => {
  expect(() => checkTiming({ timeZone: "UTC", ...timing }, Date.UTC(2030, 0, 1))).toThrow(reason);
});

describe("the scheduler", () => {
  async function scheduled(timing: object = { cron: "0 * * * *" }) {
    const clock = new ManualClock();
    const origin = clock.now();
    const stored = new Map();
    const threads = new Map<string, any>();
    const work = { ending: Promise.resolve({ state: "succeeded" }) };
    const options: any = {
      clock,
      logged: () => (error: unknown) => expect.unreachable(String(error)),
      inspect() {},
      changed() {},
      write: async (id: string, schedule: unknown) => (schedule ? stored.set(id, schedule) : stored.delete(id)),
      runs: {
        startThread: async (_: unknown, run: any) => void threads.set(run.threadId, run),
        awaitEnd: () => work.ending,
        removeUnchanged: async () => false,
        report: async () => {},
      },
    };
    let scheduler = new Scheduler(options, []);
    onTestFinished(() => scheduler.stop());
    const definition: any = { name: "job", timing: { timeZone: "UTC", ...timing }, start: {}, content: {} };
    await scheduler.save("id", definition, "phone");
    const pass = async (ms: number) => {
      const end = clock.now() + ms;
      do await flush();
      while (clock.fireNext(end - clock.now()));
      clock.advance(end - clock.now());
    };
    return {
      clock,
      work,
      pass,
      definition,
      scheduler: () => scheduler,
      restartAfter: (ms: number) => {
        scheduler.stop();
        clock.advance(ms);
        scheduler = new Scheduler(options, stored.values());
        return pass(0);
      },
      started: () => [...threads.values()].map(({ dueAt, late, missed }) => [(dueAt - origin) / HOUR, late, missed]),
    };
  }

  test("times that pass without a host, or during sleep, get one late run", async () => {
    const { clock, pass, restartAfter, started } = await scheduled();
    await pass(1.5 * HOUR);
    await restartAfter(3 * HOUR);
    await restartAfter(0);
    clock.sleep(400 * DAY);
    await pass(MINUTE);
    expect(started()).toEqual([
      [1, false, 0],
      [2, true, 2],
      [5, true, 100],
    ]);
  });

  test("a run waits for the one before it, also across a restart", async () => {
    const { work, pass, restartAfter, started, scheduler } = await scheduled();
    const ending = Promise.withResolvers<any>();
    work.ending = ending.promise;
    await pass(2.5 * HOUR);
    await restartAfter(HOUR);
    await expect(scheduler().runNow("job", "command")).rejects.toThrow(/is not over/);
    expect(started()).toHaveLength(1);
    ending.resolve({ state: "succeeded" });
    await pass(MINUTE);
    expect(started().slice(1)).toEqual([[2, true, 1]]);
  });

  test("a clock that is set back repeats no run, and one that was far ahead skips none", async () => {
    const { clock, pass, started } = await scheduled();
    await pass(2.25 * HOUR);
    clock.sleep(-2 * HOUR);
    await pass(3 * HOUR);
    clock.sleep(365 * DAY);
    await pass(MINUTE);
    clock.sleep(-365 * DAY);
    await pass(2 * HOUR);
    expect(started().map(([hour]) => hour)).toEqual([1, 2, 3, 4, 5]);
  });

  test("a pause drops its times, but one time is only put off", async () => {
    for (const [timing, expected] of [
      [{ cron: "0 * * * *" }, [3, false, 0]],
      [{ at: new ManualClock().now() + HOUR }, [1, true, 0]],
    ] as const) {
      const { scheduler, pass, started } = await scheduled(timing);
      await scheduler().pauseThoseOf("phone");
      await pass(2.5 * HOUR);
      expect(started()).toEqual([]);
      await scheduler().pause("job", false);
      await pass(HOUR);
      expect(started()).toEqual([expected]);
    }
  });

  test("a run by hand happens once for its command, and an edit keeps the runs and the next time", async () => {
    const { scheduler, pass, started, definition } = await scheduled();
    await pass(0.5 * HOUR);
    const thread = await scheduler().runNow("job", "command");
    await pass(0);
    expect(await scheduler().runNow("job", "command")).toBe(thread);
    await expect(scheduler().save("other", definition)).rejects.toThrow(/already/);
    expect(await scheduler().save("id", { ...definition, name: "renamed" })).toMatchObject({ runs: 1 });
    await pass(HOUR);
    await scheduler().remove("renamed");
    await pass(HOUR);
    expect(started().map(([hour]) => hour)).toEqual([0.5, 1]);
  });
});
