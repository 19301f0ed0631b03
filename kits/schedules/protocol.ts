import { command, Prompt, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";

export const KIT = "tau.schedules";
export const STATUS = "schedule";

const line = (what: string, most: number) =>
  z
    .string()
    .check(
      z.trim(),
      z.regex(/^\P{Cc}+$/u, `${what} must be one line of text`),
      z.maxLength(most, `${what} can be up to ${most} characters long`),
    );

/** `timeZone` is an IANA name. For one time, it only decides how that time is written. */
const timing = z.union([
  z.object({ cron: z.string().check(z.maxLength(200)), timeZone: z.string().check(z.maxLength(100)) }),
  z.object({ at: z.int(), timeZone: z.string().check(z.maxLength(100)) }),
]);
export type Timing = z.infer<typeof timing>;

const { model, thinking, mode, access, kitOptions, blocked } = Prompt.fields;

/** What the user sets. */
export const definition = z.object({
  name: line("the name", 80),
  timing,
  start: z.object({
    cwd: z.string(),
    addedFolders: z.optional(z.readonly(z.array(z.string()))),
    runtime: z.optional(z.string()),
    /** Each run gets a new worktree, if the folder is in a repository that has a commit. */
    worktree: z.boolean(),
    base: z.optional(z.string()),
  }),
  content: z.object({
    text: Prompt.fields.text.check(z.maxLength(100_000, "a scheduled prompt can be up to 100,000 characters long")),
    model,
    thinking,
    mode,
    access,
    kitOptions,
    blocked,
  }),
});
export type Definition = z.infer<typeof definition>;

const run = z.object({
  dueAt: z.number(),
  /** A run that did not start has no thread. */
  threadId: z.optional(z.string()),
  startedAt: z.number(),
  state: z.enum(["running", "succeeded", "failed", "not-started"]),
  reason: z.optional(z.string()),
  late: z.boolean(),
  /** How many later times had passed too when it started. It stands for all of them. */
  missed: z.int(),
  /** The id of the command, if the user started it. */
  askedBy: z.optional(z.string()),
  worktreeRemoved: z.optional(z.boolean()),
});
export type Run = z.infer<typeof run>;

export const schedule = z.extend(definition, {
  id: z.string(),
  paused: z.boolean(),
  /** Every time up to this one has had its run, or has been passed over. */
  handledUntil: z.number(),
  /** The device that last saved or resumed it. */
  device: z.optional(z.string()),
  /** Newest first. Only the first can be running. */
  runs: z.array(run),
});
export type Schedule = z.infer<typeof schedule>;

const scheduleRow = z.object({
  id: z.string(),
  name: z.string(),
  timing,
  cwd: z.string(),
  paused: z.boolean(),
  nextAt: z.optional(z.number()),
  runs: z.int(),
  lastRun: z.optional(run),
});
export type ScheduleRow = z.infer<typeof scheduleRow>;

const named = { name: z.string() };

// A schedule holds commands, and says why an agent did not start, so a Read-only device sees none of it.
export const schedules = {
  path: `kit/${KIT}`,
  protocol: {
    feed: wholeFeed("write", z.array(scheduleRow)),
    messages: {
      /** With the id of an existing schedule, this replaces its definition and keeps its runs. */
      save: command("write", { id: z.uuid(), ...definition.shape }, scheduleRow),
      definition: repeatable("write", named, definition),
      runs: repeatable("write", named, z.array(run)),
      /** The next few times, or a refusal that says what is wrong. */
      preview: repeatable("write", { timing }, z.array(z.number())),
      pause: command("write", { ...named, paused: z.boolean() }, scheduleRow),
      /** Answers with the run's thread. */
      run: command("write", named, z.string()),
      remove: command("write", named),
    },
  },
};
