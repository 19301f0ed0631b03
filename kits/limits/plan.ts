// Decides how work goes on at a limit.
import * as z from "zod/mini";

/** Work that reaches a limit this often without completing a turn is left to the user. */
export const MAX_RESETS = 20;

const target = z.object({ runtime: z.string(), model: z.optional(z.string()) });
export type Target = z.infer<typeof target>;

/** `id` becomes the id of the prompt that continues the work, and of a new thread. */
const step = z.union([
  z.object({ kind: z.literal("reset") }),
  z.extend(target, { kind: z.enum(["model", "runtime"]), id: z.string(), label: z.string() }),
]);
export type Step = z.infer<typeof step>;

/** What has been tried for a thread since it last completed a turn. */
export const episode = z.object({
  /** Since the last wait for a reset. */
  tried: z.array(z.extend(target, { resetsAt: z.optional(z.number()) })),
  /** It has gone back to the model whose limit resets first. */
  hasReturned: z.optional(z.boolean()),
  resets: z.int(),
  /** Present while a limit is being handled. `prompt` opened the turn that it stopped. */
  limit: z.optional(
    z.object({ prompt: z.optional(z.string()), step: z.optional(step), lastPrompt: z.optional(z.string()) }),
  ),
});
export type Episode = z.infer<typeof episode>;

export const isSame = (a: Target, b: Target): boolean => a.runtime === b.runtime && a.model === b.model;

/** Once every fallback is limited too, it is best to wait with the thread's model whose limit resets first. */
export function earlierReset({ tried, hasReturned }: Episode, current: Episode["tried"][number]): Target | undefined {
  const resetOf = ({ resetsAt }: typeof current): number => resetsAt ?? Number.MAX_VALUE;
  const earlier = tried.filter((one) => one.runtime === current.runtime && resetOf(one) < resetOf(current));
  const [first] = earlier.toSorted((a, b) => resetOf(a) - resetOf(b));
  return hasReturned || !first || isSame(first, current) ? undefined : { runtime: first.runtime, model: first.model };
}
