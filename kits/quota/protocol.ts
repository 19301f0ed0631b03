import { repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";

const limit = z.object({
  id: z.string(),
  label: z.string(),
  used: z.number(),
  resetsAt: z.optional(z.number()),
  reportedAt: z.number(),
});
export type Limit = z.infer<typeof limit>;

/** Each runtime has one account. */
export const accounts = z.array(z.object({ runtime: z.string(), label: z.string(), limits: z.array(limit) }));
export type Account = z.infer<typeof accounts>[number];

export const quota = {
  path: "kit/tau.quota",
  protocol: { feed: wholeFeed("read", accounts), messages: { list: repeatable("read", {}, accounts) } },
};
