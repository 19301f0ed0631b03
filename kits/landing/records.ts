import { GitContext } from "tau/kit/git";
import * as z from "zod/mini";
import { landing } from "./protocol.ts";

export const LANDINGS = "landing/";
export const SCRATCHES = "scratch/";
/** What each base's forge last said about its protection. */
export const PROTECTION = "protection/";

/**
 * A merge that the base may move to. It is stored first, so that the next host can tell whether the base has moved.
 * `source` is what the thread would have to merge in order to get the same files.
 */
const candidate = z.object({ from: z.string(), to: z.string(), source: z.string(), isRemote: z.boolean() });
export type Candidate = z.infer<typeof candidate>;

/** What the thread is asked to mend: the part's number, the commit to merge there, and the files that conflict with it. */
const fault = z.object({ part: z.int(), source: z.string(), files: z.array(z.string()) });
export type Fault = z.infer<typeof fault>;

/** A landing as clients see it, with what only the host needs. `candidates` runs beside `parts`. */
export const storedLanding = z.object({
  shown: landing,
  /** When it last took a place in line, so that a restart keeps the order. */
  place: z.number(),
  candidates: z.array(z.nullable(candidate)),
  fault: z.optional(fault),
  /** What the thread had cost when the landing first went back to it, and the last round within the limit. */
  mending: z.optional(z.object({ costAtStart: z.number(), round: z.int() })),
  /** The latest candidate with which the pull request has been asked for. */
  submitted: z.optional(z.string()),
  /** For an undo: the merge to take back in each part. */
  reverts: z.optional(z.array(z.string())),
});
export type StoredLanding = z.infer<typeof storedLanding>;

/** `cwd` is the counterpart of the thread's folder. */
export const storedScratch = z.object({ worktree: GitContext.newWorktree, cwd: z.string(), thread: z.string() });
export type StoredScratch = z.infer<typeof storedScratch>;
