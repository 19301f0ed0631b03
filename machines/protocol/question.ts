import * as z from "zod/mini";

export const MAX_OPTIONS = 1000;

/** The schema of a question that waits for the user. */
export const question = z.object({
  id: z.string(),
  kind: z.enum(["select", "confirm", "input", "editor"]),
  title: z.string(),
  /** The extension that asks, where that is known. */
  asker: z.optional(z.string()),
  /** The question belongs to another thread, which `asker` names. */
  relayed: z.optional(z.boolean()),
  /** An approval asks for permission to act, rather than for information. */
  approval: z.optional(z.boolean()),
  /** What a rule would allow from now on, such as "commands that start with git status". The answer may ask for it. */
  rule: z.optional(z.string()),
  /** A denial may come with a reason for the agent. */
  takesReason: z.optional(z.boolean()),
  message: z.optional(z.string()),
  /** What an approval is about. A diff's lines start with +, - or a space. */
  detail: z.optional(z.object({ kind: z.enum(["code", "diff"]), text: z.string() })),
  options: z.optional(z.array(z.string()).check(z.maxLength(MAX_OPTIONS, "a question can have up to 1,000 options"))),
  /** Any number of the options may be picked; the answer has one on each line. */
  multiple: z.optional(z.boolean()),
  /** Typed text is an answer too. */
  freeText: z.optional(z.boolean()),
  /** The placeholder of an input, or the starting text of an editor. */
  text: z.optional(z.string()),
  expiresAt: z.optional(z.number()),
});
/** A question that waits for the user on a thread's composer. */
export type Question = z.infer<typeof question>;

export const MAX_REASON_LENGTH = 4000;

/** The chosen option or typed text, yes or no, or `null` to dismiss. An approval may be remembered, or denied with a reason. */
export const answer = z.union([
  z.string(),
  z.boolean(),
  z.null(),
  z.strictObject({ allowFor: z.enum(["thread", "project"]) }),
  z.strictObject({
    denyWith: z.string().check(z.maxLength(MAX_REASON_LENGTH, "a reason can be up to 4,000 characters long")),
  }),
]);
/** The user's answer to a question. It is `null` if they dismissed the question. */
export type Answer = z.infer<typeof answer>;

/** What the user typed or chose, to put back into a draft. */
export function textOfAnswer(given: Answer): string {
  if (given === null || typeof given !== "object") return String(given);
  return "denyWith" in given ? given.denyWith : "";
}

export function answerFits(asked: Question, given: Answer): boolean {
  if (given === null) return true;
  if (typeof given === "object") return "allowFor" in given ? asked.rule !== undefined : asked.takesReason === true;
  if (asked.kind === "confirm") return typeof given === "boolean";
  if (typeof given !== "string") return false;
  const { options, freeText, multiple } = asked;
  if (!options || freeText) return true;
  return multiple ? pickedIn(given, options) !== undefined : options.includes(given);
}

/** Returns the options that a multiple-choice answer names, in their order, or `undefined` if it has other text. */
export function pickedIn(given: string, options: readonly string[]): string[] | undefined {
  const picked = options.filter((option) => `\n${given}\n`.includes(`\n${option}\n`));
  return picked.join("\n") === given ? picked : undefined;
}

export const TRUST_ANSWERS: ReadonlyMap<Answer, boolean | undefined> = new Map([
  ["Trust this project", true],
  ["Not now", undefined],
  ["Do not trust it", false],
]);

export function trustQuestion(whatItBrings: string): Omit<Question, "id"> {
  return {
    kind: "select",
    approval: true,
    title: "Trust this project?",
    message: `${whatItBrings}. Loading them runs the project's code with your permissions.`,
    options: [...TRUST_ANSWERS.keys()].map(String),
  };
}
