import { command, Refusal, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import type { Address } from "../common/api.ts";
import { threadId } from "../common/protocol.ts";

export const KIT = "tau.goals";
/** The name of the status that a goal reports. */
export const STATUS = "check";
export const MAX_ROUNDS = 100;

const ROUNDS = `rounds must be a whole number from 1 to ${MAX_ROUNDS}`;
export const goalFields = {
  check: z.string("a check must be a command").check(z.maxLength(4000, "a check can be up to 4,000 characters long")),
  rounds: z.optional(z.int(ROUNDS).check(z.minimum(1, ROUNDS), z.maximum(MAX_ROUNDS, ROUNDS))),
};
export const options = z.object(goalFields);
export type GoalOptions = z.infer<typeof options>;

const amount = (name: string): z.ZodMiniType<number | undefined> =>
  z.optional(z.number(`${name} must be a number`).check(z.positive(`${name} must be more than 0`)));
export const limitSettings = { rounds: goalFields.rounds, minutes: amount("minutes"), dollars: amount("dollars") };

/** Reads a goal as it was typed. */
export function parseGoal(check: string, rounds?: string): GoalOptions {
  const count = rounds === undefined ? undefined : /^\d+$/.test(rounds) ? Number(rounds) : 0;
  const { data, error } = options.safeParse({ check, rounds: count });
  if (data) return data;
  throw new Refusal("invalid", `That is not a valid goal: ${error.issues[0]?.message}.`);
}

/** The `kitOptions` that give a prompt a goal. An empty check gives it none, not even the project's default. */
export function goalOptions(goal: GoalOptions): Record<string, GoalOptions> {
  return { [KIT]: goal };
}

/** The goal that a prompt's or a draft's `kitOptions` hold, if any. */
export function goalIn(kitOptions: Record<string, unknown> | undefined): GoalOptions | undefined {
  return options.safeParse(kitOptions?.[KIT]).data;
}

const result = z.object({
  /** The round whose turn was checked. It is 0 if the goal began with a check. */
  round: z.int(),
  /** The id of the prompt that began the round, if it is known. */
  prompt: z.optional(z.string()),
  /** How the check failed. Absent if it passed. */
  problem: z.optional(z.string()),
  /** Only the latest rounds keep their output. The transcript has that of the earlier ones. */
  output: z.optional(z.string()),
  /** How many files the round changed. Absent if Tau could not tell. */
  changed: z.optional(z.int()),
});
export type Result = z.infer<typeof result>;

/** A goal is `paused` after a turn that did not complete. A project's default is `skipped` if its turn changed no file. */
const stage = z.enum([
  "working",
  "checking",
  "handingBack",
  "paused",
  "stopping",
  "passed",
  "failed",
  "stopped",
  "skipped",
]);
export type Stage = z.infer<typeof stage>;

export const goal = z.object({
  /** Its rounds' triggers are named after it. */
  id: z.string(),
  thread: z.string(),
  check: z.string(),
  /** It is the project's default, which applies only to a turn that changes files. */
  isDefault: z.boolean(),
  limits: z.object({ rounds: z.int(), minutes: z.number(), dollars: z.number() }),
  stage,
  /** How many turns it has had, counting one that is running. */
  round: z.int(),
  /** Oldest first. */
  results: z.array(result),
  /** Why it gave up. */
  reason: z.optional(z.string()),
  /** The tests, and the check's own files, that the agent has changed. A very long list is cut. */
  changedTests: z.array(z.string()),
  /** What the running check has printed so far. */
  output: z.optional(z.string()),
});
export type Goal = z.infer<typeof goal>;

export function isOver({ stage: now }: Goal): boolean {
  return now === "passed" || now === "failed" || now === "stopped" || now === "skipped";
}

export const goals = {
  path: `kit/${KIT}`,
  protocol: {
    messages: {
      /** Checks an existing thread now, or after its running turn. Without `check`, it uses the last one or the default. */
      start: command("write", { thread: threadId, check: z.optional(goalFields.check), rounds: goalFields.rounds }),
      latest: repeatable("write", { thread: threadId }, z.nullable(goal)),
      /** Takes a goal that is over off the thread's row. */
      dismiss: command("write", { thread: threadId }),
    },
  },
};

// A goal shows its check's command and output, so even looking takes `write`.
const protocol = { feed: wholeFeed("write", z.nullable(goal)), messages: {} };

/** A thread's latest goal. */
export function goalOf(thread: string): Address<typeof protocol> {
  return { path: `${goals.path}/threads/${thread}`, protocol };
}
