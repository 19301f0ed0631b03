import { Approval, command, wholeFeed } from "tau/kit";
import * as z from "zod/mini";

/** Most urgent first. */
export const REASONS = ["question", "failed", "limited", "interrupted", "check", "conflict", "review", "done"] as const;

export const REASON_LABELS: Record<(typeof REASONS)[number], string> = {
  question: "Question",
  failed: "Failed",
  limited: "Limit reached",
  interrupted: "Interrupted",
  check: "Check failed",
  conflict: "Merge conflict",
  review: "Review",
  done: "Finished",
};

export const inboxItem = z.object({
  threadId: z.string(),
  title: z.string(),
  project: z.string(),
  reason: z.enum(REASONS),
  detail: z.optional(z.string()),
  /** Since when it has needed the user. */
  at: z.number(),
  /** The first of the thread's open questions. */
  question: z.optional(Approval.question),
  /** The name of the kit's status that gave the reason. */
  status: z.optional(z.string()),
});
export type InboxItem = z.infer<typeof inboxItem>;

/** This host's threads that need the user, most urgent first, with one item for a thread. */
export const inbox = {
  path: "kit/tau.inbox",
  protocol: {
    feed: wholeFeed("read", z.array(inboxItem)),
    messages: {
      /** Takes a thread out until something new happens in it. With `at`, a later item of that thread stays. */
      dismiss: command("write", { thread: z.string(), at: z.optional(z.number()) }),
    },
  },
};
