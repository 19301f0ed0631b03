import { command, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import { threadId } from "../common/protocol.ts";

/** The name of the status that a landing reports for its thread. */
export const STATUS = "landing";
export const MAX_CHECK_LENGTH = 3000;

const stage = z.enum([
  "waiting",
  "merging",
  "checking",
  "advancing",
  /** A thread or a Git operation is at work in the checkout that has the base. */
  "blocked",
  "requesting",
  /** The thread has not finished yet. */
  "following",
  "mending",
  "landed",
  "left-out",
  "cancelled",
]);
export type Stage = z.infer<typeof stage>;

const problem = z.object({
  reason: z.enum(["conflict", "check", "failed"]),
  text: z.string(),
  /** The end of what the check printed, or the files that conflict. */
  output: z.optional(z.string()),
});
export type Problem = z.infer<typeof problem>;

/** A thread's work in one repository. */
const part = z.object({
  /** The thread's folder, and the top of the worktree that it is in. */
  cwd: z.string(),
  root: z.string(),
  project: z.string(),
  branch: z.string(),
  /** The name of the local branch that it lands on. */
  base: z.string(),
  check: z.optional(z.string()),
  /** The commit that the base was moved to. */
  commit: z.optional(z.string()),
});
export type Part = z.infer<typeof part>;

export const landing = z.object({
  id: z.string(),
  thread: z.string(),
  title: z.string(),
  at: z.number(),
  stage,
  /** How often it has gone back to its thread. */
  round: z.int(),
  parts: z.array(part),
  problem: z.optional(problem),
  /** Its base is protected, so it goes through a request. */
  viaRequest: z.optional(z.boolean()),
  /** It takes back the landing with that id. */
  undoes: z.optional(z.string()),
});
export type Landing = z.infer<typeof landing>;

const preview = z.object({
  parts: z.array(z.extend(part, { commits: z.int(), uncommitted: z.int() })),
  /** Why the thread cannot be queued. */
  refusal: z.optional(z.string()),
});
export type Preview = z.infer<typeof preview>;

const several = z.array(threadId).check(z.minLength(1), z.maxLength(100, "at most 100 threads can be queued at once"));
const check = z
  .string()
  .check(
    z.regex(/\S/, "the check is empty"),
    z.maxLength(MAX_CHECK_LENGTH, "a check can be up to 3,000 characters long"),
  );

// A check's output may hold secrets, so even looking takes the right to prompt an agent.
export const landings = {
  path: "kit/tau.landing",
  protocol: {
    /** Oldest first. */
    feed: wholeFeed("write", z.array(landing)),
    messages: {
      preview: repeatable("write", { threads: several }, z.array(preview)),
      /** Queues all of the threads or none, and answers with their landings' ids. One that is queued keeps its place. */
      land: command("write", { threads: several, check: z.optional(check) }, z.array(z.string())),
      /** Queues the reverse of a landing, and answers with its id. */
      undo: command("write", { id: z.string(), skipsCheck: z.optional(z.boolean()) }, z.string()),
      /** Queues one that was left out or cancelled again, with the same checks. */
      retry: command("write", { id: z.string() }, z.string()),
      cancel: command("write", { id: z.string() }),
    },
  },
};

export const isOpen = (found: Pick<Landing, "stage">): boolean =>
  !["landed", "left-out", "cancelled"].includes(found.stage);

export const hasMovedBase = ({ parts }: Landing): boolean => parts.some(({ commit }) => commit !== undefined);

export const isUndone = ({ id }: Landing, all: readonly Landing[]): boolean =>
  all.some((other) => other.undoes === id && other.stage === "landed");

export const canUndo = (found: Landing, all: readonly Landing[]): boolean =>
  found.undoes === undefined && !isOpen(found) && hasMovedBase(found) && !isUndone(found, all);
