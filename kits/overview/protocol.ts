import { threads, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import type { ThreadRow } from "../common/api.ts";

const threadRow = z.custom<ThreadRow>((row) => threads.protocol.messages.rows.reply.safeParse([row]).success);

const card = z.object({
  /** It comes with the card, because a page does not have the thread lists of other machines. */
  row: threadRow,
  /** What it is doing now, such as "Running". */
  doing: z.string(),
  /** The command or the path that this is about. */
  subject: z.optional(z.string()),
  /** The open question, the details of a status, or the end of what the agent last said in this turn. */
  said: z.optional(z.string()),
  model: z.optional(z.string()),
  /** In dollars. `covered` is what a subscription paid for, at the API's prices. */
  cost: z.number(),
  covered: z.number(),
  tokens: z.number(),
});
export type Card = z.infer<typeof card>;

/** A card for each active thread. A thread keeps its place for as long as it is active. */
export const overview = {
  path: "kit/tau.overview",
  protocol: { feed: wholeFeed("read", z.nullable(z.array(card))), messages: {} },
};
