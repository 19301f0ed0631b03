import * as z from "zod/mini";

/** One of an account's limits, such as that on five hours of use. */
export const quotaWindow = z.object({
  /** The same for each report of this limit. */
  id: z.string(),
  /** Such as "5-hour limit". */
  label: z.string(),
  /** The share that is used. At 1 the limit is reached. */
  used: z.number().check(z.minimum(0)),
  resetsAt: z.optional(z.number()),
});
