import * as z from "zod/mini";
import { race, raceStart } from "./protocol.ts";

const work = z.object({
  /** Its host has been chosen. */
  placed: z.optional(z.boolean()),
  /** The entrant's folder, once it has one. */
  cwd: z.optional(z.string()),
  /** Its changes as one commit on the base. */
  commit: z.optional(z.string()),
  /** The trees that the worktree had before and after the check. Any other means that somebody has worked on. */
  seen: z.array(z.string()),
  /** When the agent or the check last wrote there. */
  seenAt: z.optional(z.number()),
  /** Somebody has edited its files by hand, or went on in its thread after the race, so its worktree stays. */
  adopted: z.optional(z.boolean()),
  /** Its latest turn changed no file. */
  isUnchanged: z.optional(z.boolean()),
  /** The failed check that its latest round began with. */
  lastFailure: z.optional(z.object({ problem: z.optional(z.string()), output: z.string(), changed: z.int() })),
  /** Its latest round has been counted, but that round's prompt may not have been sent. */
  isSending: z.optional(z.boolean()),
  /** Its thread has been deleted for good. */
  erased: z.optional(z.boolean()),
});
export type Work = z.infer<typeof work>;

/** A race as clients see it, with what only the host needs. `works` runs beside `entrants`. */
export const storedRace = z.object({
  shown: race,
  root: z.string(),
  /** Who started it. */
  device: z.optional(z.string()),
  machine: raceStart.shape.machine,
  prompt: raceStart.shape.prompt,
  works: z.array(work),
  /** What the last Keep applied. */
  keptCommit: z.optional(z.string()),
});
export type StoredRace = z.infer<typeof storedRace>;

/** Keeps an entrant's commit from Git's clean-up. */
export function refOf(thread: string): string {
  return `refs/tau/${thread}`;
}

export function keptRefOf(race: string): string {
  return `refs/tau/${race}-kept`;
}
