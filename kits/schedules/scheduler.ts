// Keeps each schedule's record and actor. All that touches the world is a parameter, so that a simulation can supply it.
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { Refusal, Statechart } from "tau/kit";
import { type Actor, waitFor } from "xstate";
import type { KitHost } from "../common/host-api.ts";
import { type Ending, scheduleMachine } from "./machine.ts";
import type { Definition, Run, Schedule, ScheduleRow } from "./protocol.ts";
import { checkTiming, LATE_MS, missedAfter, nextTime } from "./times.ts";

const MAX_SCHEDULES = 200;
const KEPT_RUNS = 100;
const MAX_REASON_LENGTH = 1000;
/** Timers stand still while a computer sleeps, so the alarm looks at the wall clock this often. */
const ALARM_CHECK_MS = 30_000;
/** A clock that goes back by more than this was wrong before, so the schedule follows it instead of waiting. */
const CORRECTION_MS = 3 * 3_600_000;

export interface RunEffects {
  startThread(schedule: Schedule, run: Run): Promise<void>;
  awaitEnd(run: Run, signal: AbortSignal): Promise<Ending>;
  removeUnchanged(schedule: Schedule, run: Run): Promise<boolean>;
  report(schedule: Schedule, run: Run): Promise<void>;
}

export interface SchedulerOptions extends Pick<KitHost, "clock" | "logged" | "inspect"> {
  readonly runs: RunEffects;
  /** Without `schedule`, it removes the record. */
  readonly write: (id: string, schedule?: Schedule) => Promise<void>;
  readonly changed: () => void;
}

interface Entry {
  schedule: Schedule;
  nextAt: number | undefined;
  readonly actor: Actor<typeof scheduleMachine>;
}

function rowOf({ schedule: { id, name, timing, start, paused, runs }, nextAt }: Entry): ScheduleRow {
  return { id, name, timing, cwd: start.cwd, paused, nextAt, runs: runs.length, lastRun: runs[0] };
}

export class Scheduler {
  readonly #options: SchedulerOptions;
  readonly #entries = new Map<string, Entry>();
  /** A change is seen only once it is stored, and the next one builds on it. */
  readonly #inOrder = pLimit(1);

  constructor(options: SchedulerOptions, stored: Iterable<Schedule>) {
    this.#options = options;
    for (const schedule of stored) this.#open(schedule);
  }

  get rows(): ScheduleRow[] {
    return Array.from(this.#entries.values(), rowOf).toSorted((a, b) => a.name.localeCompare(b.name));
  }

  get(name: string): Schedule {
    return this.#named(name).schedule;
  }

  save(id: string, definition: Definition, device?: string): Promise<ScheduleRow> {
    return this.#inOrder(async () => {
      const { name, timing } = definition;
      const now = this.#options.clock.now();
      const known = this.#entries.get(id);
      if (this.rows.some((other) => other.name === name && other.id !== id))
        throw new Refusal("invalid", `There is a schedule named "${name}" already.`);
      if (!known && this.#entries.size >= MAX_SCHEDULES)
        throw new Refusal("invalid", `You can have up to ${MAX_SCHEDULES} schedules.`);
      const keepsTiming = known !== undefined && isDeepStrictEqual(known.schedule.timing, timing);
      if (!keepsTiming) checkTiming(timing, now);
      const from = "at" in timing ? Math.min(now, timing.at - 1) : now;
      const handledUntil = keepsTiming ? known.schedule.handledUntil : from;
      const schedule = { paused: false, runs: [], ...known?.schedule, ...definition, id, device, handledUntil };
      await this.#options.write(id, schedule);
      const entry = known ?? this.#open(schedule);
      this.#show(entry, schedule);
      return rowOf(entry);
    });
  }

  /** The times of a cron expression that pass during a pause get no run. */
  async pause(name: string, paused: boolean, device?: string): Promise<ScheduleRow> {
    const entry = this.#named(name);
    await this.#change(entry, (schedule) => {
      if (paused || !schedule.paused) return { paused };
      const from = "cron" in schedule.timing ? this.#options.clock.now() : 0;
      return { paused, device, handledUntil: Math.max(schedule.handledUntil, from) };
    });
    return rowOf(entry);
  }

  async pauseThoseOf(device: string): Promise<void> {
    for (const { schedule } of this.#entries.values())
      if (schedule.device === device) await this.pause(schedule.name, true);
  }

  /** Resolves with the run's thread once that exists. `askedBy` is the command's id. */
  async runNow(name: string, askedBy: string): Promise<string> {
    const entry = this.#named(name);
    const find = (): Run | undefined => entry.schedule.runs.find((run) => run.askedBy === askedBy);
    if (!find()) {
      if (!entry.actor.getSnapshot().matches("waiting"))
        throw new Refusal("busy", `The last run of "${name}" is not over. Wait for it, or stop its thread.`);
      entry.actor.send({ type: "due", askedBy });
    }
    const passing = ["storing", "starting", "reporting", "finishing"];
    await waitFor(entry.actor, ({ value }) => !passing.includes(value));
    const { threadId, reason = "It could not be stored." } = find() ?? {};
    if (threadId === undefined) throw new Refusal("failed", `The run could not start. ${reason}`);
    return threadId;
  }

  /** A thread that is running goes on. Resolves with the schedule as it was. */
  remove(name: string): Promise<Schedule> {
    return this.#inOrder(async () => {
      const { schedule, actor } = this.#named(name);
      await this.#options.write(schedule.id);
      this.#entries.delete(schedule.id);
      actor.stop();
      this.#options.changed();
      return schedule;
    });
  }

  stop(): void {
    for (const { actor } of this.#entries.values()) actor.stop();
  }

  #named(name: string): Entry {
    const entry = this.#entries.values().find(({ schedule }) => schedule.name === name);
    if (!entry) throw new Refusal("not-found", `There is no schedule named "${name}".`);
    return entry;
  }

  #change(entry: Entry, changes: (schedule: Schedule) => Partial<Schedule> | undefined): Promise<void> {
    return this.#inOrder(async () => {
      const changed = this.#entries.get(entry.schedule.id) === entry && changes(entry.schedule);
      if (!changed) return;
      const schedule = { ...entry.schedule, ...changed };
      await this.#options.write(schedule.id, schedule);
      this.#show(entry, schedule);
    });
  }

  #show(entry: Entry, schedule: Schedule): void {
    entry.schedule = schedule;
    entry.nextAt = nextTime(schedule);
    entry.actor.send({ type: "changed" });
    this.#options.changed();
  }

  #open(schedule: Schedule): Entry {
    const { clock, runs, logged, inspect } = this.#options;
    const [last] = schedule.runs;
    const actor = Statechart.createActorWith(
      scheduleMachine,
      {
        alarm: (send) => this.#setAlarm(entry, () => send({ type: "due" })),
        storeRun: ({ askedBy }) => this.#storeRun(entry, askedBy),
        startThread: (run) => runs.startThread(entry.schedule, run),
        awaitEnd: (run, signal) => runs.awaitEnd(run, signal),
        removeUnchanged: (run) => runs.removeUnchanged(entry.schedule, run),
        report: (run) => runs.report(entry.schedule, run),
        storeEnd: (run) => {
          const threadId = run.state === "not-started" ? undefined : run.threadId;
          const ended = { ...run, threadId, reason: run.reason?.slice(0, MAX_REASON_LENGTH) };
          return this.#change(entry, (stored) => ({ runs: stored.runs.with(0, ended) }));
        },
        logFailure: ({ error }) => logged("A step of a scheduled run failed")(error),
      },
      { input: { run: last?.state === "running" ? last : undefined }, clock },
    );
    const entry: Entry = { schedule, nextAt: nextTime(schedule), actor };
    this.#entries.set(schedule.id, entry);
    inspect(schedule.id, actor);
    actor.start();
    return entry;
  }

  #setAlarm(entry: Entry, ring: () => void): () => void {
    const { clock, logged } = this.#options;
    const check = (): void => {
      const now = clock.now();
      if (entry.nextAt === undefined) return;
      if (entry.nextAt <= now) return ring();
      timer = clock.setTimeout(check, Math.min(entry.nextAt - now, ALARM_CHECK_MS));
      if (entry.schedule.handledUntil > now + CORRECTION_MS)
        this.#change(entry, () => ({ handledUntil: now })).catch(logged("A schedule could not follow the clock"));
    };
    let timer = clock.setTimeout(check, 0);
    return () => clock.clearTimeout(timer);
  }

  /** One write both adds the run and uses up its time, so a crash can neither lose nor repeat it. */
  async #storeRun(entry: Entry, askedBy: string | undefined): Promise<Run | undefined> {
    let run: Run | undefined;
    await this.#change(entry, (schedule) => {
      const now = this.#options.clock.now();
      const dueAt = askedBy === undefined ? entry.nextAt : now;
      if (dueAt === undefined || dueAt > now) return undefined;
      const missed = missedAfter(schedule, dueAt, now);
      const late = now - dueAt >= LATE_MS;
      run = { dueAt, threadId: crypto.randomUUID(), startedAt: now, state: "running", late, missed, askedBy };
      return { runs: [run, ...schedule.runs].slice(0, KEPT_RUNS), ...(askedBy === undefined && { handledUntil: now }) };
    });
    return run;
  }
}
