import * as z from "zod/mini";
import type { KitStatus } from "../common/api.ts";
import { watchOptions } from "./protocol.ts";

/** A prompt for the thread about what needs fixing. */
const wake = z.object({
  cause: z.string(),
  text: z.string(),
  /** The commit message for the fix. */
  message: z.optional(z.string()),
  /** The ids of what it is about, none of which wakes the thread again. */
  about: z.array(z.string()),
  /** The request's commit, if the prompt has comments on it. */
  commentedOn: z.optional(z.string()),
});
export type Wake = z.infer<typeof wake>;

const earlier = z.object({ hadChecks: z.boolean(), failedChecks: z.array(z.string()), wasReviewAsked: z.boolean() });
export type Earlier = z.infer<typeof earlier>;

/** All that a watch needs to go on after a restart. */
export const watchRecord = z.extend(watchOptions, {
  startedAt: z.number(),
  /** The paired device that asked for it. */
  device: z.optional(z.string()),
  request: z.optional(z.object({ number: z.int(), label: z.string(), branch: z.string() })),
  /** Tau is creating the request, so all of its comments are new. */
  creating: z.optional(z.boolean()),
  /** The branch's latest commit that both the folder and the forge are known to have had. */
  pushed: z.optional(z.string()),
  due: z.boolean(),
  /** The message for the work that is due. Without it, the thread's title is used. */
  message: z.optional(z.string()),
  /** The due work was asked for with no person waiting on it, so a turn that a crash cuts off is resumed. */
  unattended: z.optional(z.boolean()),
  /** The work was handed in as it is, however the last turn ended. */
  submitted: z.optional(z.boolean()),
  /** For a landing: the request is merged only if that gives this tree, which has passed the check. */
  checkedTree: z.optional(z.string()),
  outdatedTree: z.optional(z.string()),
  /** Stored before it is sent, and kept until its work is pushed. */
  prompt: z.optional(z.object({ id: z.string(), cause: z.string(), text: z.string() })),
  handled: z.array(z.string()),
  commentedOn: z.optional(z.string()),
  /** What the request has had at some time. The forge forgets these with the next commit or review. */
  earlier: z.optional(earlier),
  round: z.int(),
  costAtStart: z.optional(z.number()),
  ending: z.optional(z.object({ status: z.optional(z.custom<KitStatus>()) })),
});
export type WatchRecord = z.infer<typeof watchRecord>;

export interface StoredRecord {
  read(): WatchRecord;
  update(change: Partial<WatchRecord>): Promise<void>;
}
