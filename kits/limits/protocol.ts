import { repeatable } from "tau/kit";
import * as z from "zod/mini";

export const KIT = "tau.limits";
export const STATUS = "fallback";

/** Without `model`, it is the runtime's default model. */
const fallback = z.strictObject({ runtime: z._default(z.string(), "pi"), model: z.optional(z.string()) });
export type FallbackEntry = z.infer<typeof fallback>;

/** The setting `fallbacks`, in the order in which they are tried. */
export const fallbacks = z._default(z.array(fallback).check(z.maxLength(20)), []);

/** The id of the thread that continues the work of another runtime, from the status of the limited thread. */
export const successorIn = (detail: string | undefined): string | undefined =>
  /in the thread ([\w-]+)\.$/.exec(detail ?? "")?.[1];

export const limits = {
  path: `kit/${KIT}`,
  protocol: {
    messages: {
      /** In dollars, what the threads that took this one's work over have cost. */
      "cost-of-successors": repeatable("read", { thread: z.string() }, z.number()),
    },
  },
};
