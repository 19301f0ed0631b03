import * as z from "zod/mini";

/** Something a runtime wants to know before it goes on. */
export const question = z.object({
  id: z.string(),
  kind: z.enum(["select", "confirm", "input", "editor"]),
  title: z.string(),
  /** The extension that asks, where that is known. */
  asker: z.optional(z.string()),
  /** An approval asks for leave to act, rather than for information. */
  approval: z.optional(z.boolean()),
  message: z.optional(z.string()),
  options: z.optional(z.array(z.string())),
  /** The placeholder of an input, or the starting text of an editor. */
  text: z.optional(z.string()),
  expiresAt: z.optional(z.number()),
});
export type Question = z.infer<typeof question>;

/** The chosen option or typed text, yes or no, or `null` to dismiss. */
export const answer = z.union([z.string(), z.boolean(), z.null()]);
export type Answer = z.infer<typeof answer>;

export function answerFits(asked: Question, given: Answer): boolean {
  if (given === null) return true;
  if (asked.kind === "confirm") return typeof given === "boolean";
  return typeof given === "string" && (asked.options?.includes(given) ?? true);
}
