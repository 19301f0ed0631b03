import { repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import type { Address } from "../common/api.ts";

/** All that a thread's extensions show. */
const board = z.object({
  statuses: z.array(z.object({ key: z.string(), text: z.string() })),
  widgets: z.array(z.object({ key: z.string(), lines: z.array(z.string()), below: z.boolean() })),
  working: z.optional(z.string()),
});
export type Board = z.infer<typeof board>;

export const BLANK: Board = { statuses: [], widgets: [] };

export const protocol = { feed: wholeFeed("read", board), messages: { show: repeatable("owner", board.shape) } };

export const boardOf = (thread: string): Address<typeof protocol> => ({ path: `kit/tau.pi-ui/${thread}`, protocol });
