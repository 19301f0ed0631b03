// What `tau race` and the page ask of this kit.
import { command, Prompt, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import type { Address } from "../common/api.ts";
import { goalFields } from "../goals/api.ts";

export const KIT = "tau.race";
export const MAX_ENTRANTS = 8;
const MAX_RACE_PROMPT_LENGTH = 100_000;

const entry = z.object({ runtime: z.string(), model: z.optional(z.string()), label: z.string() });
export type RaceEntry = z.infer<typeof entry>;

const changedFile = z.object({ path: z.string(), added: z.int(), removed: z.int() });

const entrant = z.extend(entry, {
  thread: z.string(),
  /** Absent on this computer. */
  machine: z.optional(z.object({ id: z.string(), name: z.string() })),
  /** `asking`: its thread waits for an answer. `failed`: its turn did not complete, so nothing was checked. */
  stage: z.enum(["starting", "working", "asking", "checking", "judged", "failed"]),
  problem: z.optional(z.string()),
  /** Absent where there is no check, or it has yet to end. */
  verdict: z.optional(z.enum(["passed", "failed"])),
  /** Set from its second round on. */
  round: z.optional(z.int()),
  /** What the check printed, without the middle of a long output. */
  output: z.string(),
  answer: z.string(),
  workMs: z.number(),
  cost: z.number(),
  /** The first of the changed files, and the counts of all. */
  files: z.array(changedFile),
  changes: z.optional(z.object({ files: z.int(), added: z.int(), removed: z.int() })),
  kept: z.optional(z.boolean()),
});
export type Entrant = z.infer<typeof entrant>;

export const race = z.object({
  id: z.uuid(),
  cwd: z.string(),
  title: z.string(),
  at: z.number(),
  base: z.string(),
  check: z.string(),
  rounds: z.optional(z.int()),
  /** Set once an entrant is kept or the race is discarded. */
  expiresAt: z.optional(z.number()),
  entrants: z.array(entrant),
});
export type Race = z.infer<typeof race>;

export const raceStart = z.object({
  id: z.uuid(),
  cwd: z.string(),
  base: z.optional(z.string()),
  /** A remote host's name, or `auto` for the least busy ready host for each entrant. */
  machine: z.optional(z.string()),
  /** Replaces the project's check. An empty one means that nothing is checked. */
  check: z.optional(z.string().check(z.maxLength(4000, "a check command holds at most 4,000 characters"))),
  /** With more than one, a failed check goes back to its entrant, as in a goal. */
  rounds: goalFields.rounds,
  entries: z
    .array(entry)
    .check(
      z.minLength(2, "a race needs at least two entrants"),
      z.maxLength(MAX_ENTRANTS, "a race takes at most 8 entrants"),
    ),
  prompt: z.object({
    text: Prompt.fields.text.check(
      z.maxLength(MAX_RACE_PROMPT_LENGTH, "a race's prompt holds at most 100,000 characters"),
    ),
    thinking: Prompt.fields.thinking,
    mode: Prompt.fields.mode,
    access: Prompt.fields.access,
    attachments: Prompt.fields.attachments,
    unattended: Prompt.fields.unattended,
  }),
});
export type RaceStart = z.infer<typeof raceStart>;

// A race shows files, its check command and what that printed, so even looking takes `write`.
export const races = {
  path: `kit/${KIT}`,
  protocol: {
    messages: {
      /** Answers with the thread of the first entrant that has started, if it is here. If none can, there is no race. */
      start: command("write", raceStart.shape, z.optional(z.string())),
      list: repeatable("write", {}, z.array(race)),
    },
  },
};

/** Entrants count from 1. */
const one = { entrant: z.int() };
const messages = {
  diff: repeatable("write", { ...one, path: z.optional(z.string()) }, z.string()),
  keep: command("write", one, z.object({ folder: z.string(), files: z.int() })),
  /** Looks at the entrant's worktree anew. */
  "check-again": command("write", one),
  stop: command("write", {}),
  discard: command("write", {}),
};

export function raceAt(id: string): Address<{ feed: ReturnType<typeof wholeFeed<Race>>; messages: typeof messages }> {
  return { path: `${races.path}/runs/${id}`, protocol: { feed: wholeFeed("write", race), messages } };
}

export function isRunning({ stage }: Entrant): boolean {
  return stage !== "judged" && stage !== "failed";
}

/** The quickest of those that changed something and passed, once all have ended. */
export function winnerOf({ entrants }: Race): Entrant | undefined {
  if (entrants.some(isRunning)) return undefined;
  const passed = entrants.filter(({ verdict, changes }) => verdict === "passed" && changes?.files !== 0);
  return passed.toSorted((a, b) => a.workMs - b.workMs)[0];
}

export function standingOf(one: Entrant): string {
  return stageOf(one) + (one.round === undefined ? "" : ` (round ${one.round})`);
}

function stageOf({ stage, verdict }: Entrant): string {
  if (stage === "judged") return verdict ? `Check ${verdict}` : "Finished";
  return {
    starting: "Starting",
    working: "Working",
    asking: "Waiting for you",
    checking: "Checking",
    failed: "Failed",
  }[stage];
}

export function formatSpan(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

/** What the keys of races start with, in the kit's store. */
export const STORED = "race/";

/** An entrant's thread is named after its race, so that a page can tell without asking. */
export function entrantThread(race: string, number: number): string {
  return `race-${race}-${number}`;
}

export function raceOfThread(thread: string): string | undefined {
  return /^race-(.{36})-\d$/.exec(thread)?.[1];
}
