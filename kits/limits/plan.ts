// Decides how work goes on at a limit.
import * as z from "zod/mini";
import type { AccessLevel } from "../access/protocol.ts";
import { type AccessSettings, ceilingFor, lowerOf } from "../agents/host-api.ts";

/** Work that reaches a limit this often without completing a turn is left to the user. */
export const MAX_RESETS = 20;

const target = z.object({ runtime: z.string(), model: z.optional(z.string()) });
export type Target = z.infer<typeof target>;

/** `id` becomes the id of the prompt that continues the work. `thread` is given if that goes to an earlier successor. */
const step = z.union([
  z.object({ kind: z.literal("reset") }),
  z.extend(target, {
    kind: z.enum(["model", "runtime"]),
    id: z.string(),
    label: z.string(),
    thread: z.optional(z.string()),
  }),
]);
export type Step = z.infer<typeof step>;
export type FallbackStep = Exclude<Step, { kind: "reset" }>;

export const successorOf = ({ id, thread = id }: FallbackStep): string => thread;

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

/** Whether the thread that handed its work over can go on sooner than its successor. Only such a one has another runtime and a reset. */
export function predecessorResetsFirst({ tried }: Episode, current: Episode["tried"][number]): boolean {
  const own = current.resetsAt ?? Infinity;
  return tried.some(({ runtime, resetsAt = Infinity }) => runtime !== current.runtime && resetsAt < own);
}

/** A successor starts with nobody present, so it gets the sandbox if no level was chosen, and never more than a sub-agent would. */
export function successorAccess(from: AccessSettings, runtime: string, networkLimited: boolean): AccessLevel {
  const wanted = from.access === "default" ? "sandbox" : from.access;
  return lowerOf(wanted, ceilingFor(from, runtime, { sameFolder: true, networkLimited }));
}
