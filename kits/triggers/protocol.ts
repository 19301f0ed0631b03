import { Prompt, repeatable } from "tau/kit";
import * as z from "zod/mini";
import { threadId } from "../common/protocol.ts";

/** The thread list checks these further when it makes the thread. */
const start = z.object({
  cwd: z.string(),
  addedFolders: z.optional(z.readonly(z.array(z.string()))),
  runtime: z.optional(z.string()),
  ownFolder: z.optional(z.object({ kit: z.string(), choice: z.record(z.string(), z.string()) })),
  title: z.optional(z.string()),
});

export const trigger = z.object({
  /** The same event must always give the same id, and the same `thread`. Start it with the kit's name. */
  id: z.string().check(z.minLength(1), z.maxLength(4000)),
  thread: threadId,
  /** A few words that are shown with the prompt, such as "The check failed (round 2 of 10)". */
  cause: z.string().check(z.regex(/\S/, "the cause is empty")),
  content: z.object(Prompt.fields),
  /** Makes the thread. */
  start: z.optional(start),
});
export type Trigger = z.infer<typeof trigger>;

/** What a loop may use before it gives up. */
export interface Limits {
  readonly rounds: number;
  readonly minutes: number;
  readonly dollars: number;
}

export const DEFAULT_LIMITS: Limits = { rounds: 10, minutes: 120, dollars: 20 };

export const triggers = {
  path: "kit/tau.triggers",
  protocol: {
    messages: {
      /** Answers with the prompt's id. */
      fire: repeatable("write", trigger.shape, z.string()),
    },
  },
};
