import { command, defineSlot, repeatable } from "tau/kit";
import * as z from "zod/mini";
import type { RegionView } from "../common/api.ts";

/** A few characters in the second line of a thread's row, after its status. They are inside its link. */
export const rowFacts = defineSlot<RegionView<{ thread: string }>>("rowFacts");

/** Where a thread was put away. Its time and status at that moment show whether it has been active since. */
const shelf = z.object({
  kind: z.enum(["snoozed", "settled", "archived"]),
  at: z.number(),
  status: z.string(),
  until: z.optional(z.number()),
});
export type Shelf = z.infer<typeof shelf>;

export const mark = z.partial(
  z.object({
    pinned: z.boolean(),
    /** How far its activity has been read. 0 marks it unread. */
    seen: z.number(),
    shelf: z.nullable(shelf),
  }),
);
export type Mark = z.infer<typeof mark>;

/** Without `seen`, a thread counts as read up to `since`. */
export const marks = z.object({ since: z.number(), byThread: z.record(z.string(), mark) });
export type Marks = z.infer<typeof marks>;

const marked = { thread: z.string().check(z.maxLength(200)), changes: mark };
const event = z.object(marked);
export type Marked = z.infer<typeof event>;

export function foldMarks({ since, byThread }: Marks, { thread, changes }: Marked): Marks {
  return { since, byThread: { ...byThread, [thread]: { ...byThread[thread], ...changes } } };
}

const folderSummary = z.object({
  /** Absent on a detached head. */
  branch: z.optional(z.string()),
  /** What a worktree's lines are compared with. Without it, they are the uncommitted changes. */
  base: z.optional(z.string()),
  added: z.int(),
  removed: z.int(),
});
export type FolderSummary = z.infer<typeof folderSummary>;

export const railMarks = {
  path: "kit/tau.thread-rail",
  protocol: {
    feed: { access: "read" as const, state: marks, event, fold: foldMarks },
    messages: {
      mark: command("write", marked),
      /** Measured after `since`, or `null` outside a repository. It reaches any folder, so it takes the right to write. */
      summarize: repeatable("write", { cwd: z.string(), since: z.number() }, z.nullable(folderSummary)),
    },
  },
};
