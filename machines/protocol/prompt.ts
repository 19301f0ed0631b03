import * as z from "zod/mini";

/** Several times what the largest context windows hold. */
export const MAX_PROMPT_LENGTH = 4_000_000;

export const MAX_ATTACHMENT_BYTES = 25 * 1024 * 1024;
export const MAX_ATTACHMENTS = 20;

/** A file that a client has uploaded. Images go to the model; others are named to it by their path. */
export const attachment = z.object({
  id: z.uuid(),
  name: z.string().check(z.minLength(1), z.maxLength(255)),
  mime: z.string().check(z.maxLength(255)),
  size: z.int(),
});
export type Attachment = z.infer<typeof attachment>;
export const attachments = z.optional(
  z.array(attachment).check(z.maxLength(MAX_ATTACHMENTS, "a prompt takes at most 20 attachments")),
);

/** The kinds of image that every provider takes. */
export function isImage({ mime }: Pick<Attachment, "mime">): boolean {
  return /^image\/(png|jpeg|gif|webp)$/.test(mime);
}

/** `default` is the runtime's own rules. */
export const accessLevel = z.enum(["default", "read-only", "ask", "full"]);
export type AccessLevel = z.infer<typeof accessLevel>;

export function restricts(access: AccessLevel | undefined): boolean {
  return access === "read-only" || access === "ask";
}

const choice = z.optional(z.string().check(z.maxLength(500, "a name holds at most 500 characters")));

/** What a composer chooses for a prompt. The thread keeps each for later prompts. */
export const choiceFields = {
  /** `provider/id` */
  model: choice,
  thinking: choice,
  mode: choice,
};
export const choices = z.object(choiceFields);
export type Choices = z.infer<typeof choices>;

export const DEFAULT_MODE = "default";

/** A held prompt as it runs when it is released with these choices. One written for a mode such as Plan stays in it. */
export function withChoices<Held extends Choices>(held: Held, chosen: Choices): Held {
  const { model = held.model, thinking = held.thinking, mode = held.mode } = chosen;
  return { ...held, model, thinking, mode: (held.mode ?? DEFAULT_MODE) === DEFAULT_MODE ? mode : held.mode };
}

export const promptFields = {
  text: z
    .string()
    .check(
      z.maxLength(MAX_PROMPT_LENGTH, "a prompt holds at most 4,000,000 characters"),
      z.regex(/\S/, "the prompt is empty"),
    ),
  ...choiceFields,
  /** The thread has it from when this prompt runs. */
  access: z.optional(accessLevel),
  attachments,
  /** The text is `!command`, or `!!command` to keep the output from the model. */
  shell: z.optional(z.boolean()),
  /** Joins the running turn instead of waiting for its end. */
  steer: z.optional(z.boolean()),
  /** Nobody is there to say whether the project is trusted. */
  unattended: z.optional(z.boolean()),
};
export const promptContent = z.object(promptFields);
export type PromptContent = z.infer<typeof promptContent>;

export const prompt = z.object({
  ...promptFields,
  id: z.string(),
  /** Tau's request to go on with an unfinished turn, rather than the user's words. */
  continuation: z.optional(z.boolean()),
});
export type Prompt = z.infer<typeof prompt>;

export const queuedPrompt = z.extend(prompt, { state: z.enum(["waiting", "held", "sent"]) });
export type QueuedPrompt = z.infer<typeof queuedPrompt>;

export const outcome = z.object({
  /** `unavailable`: the runtime did not start. `interrupted`: it or the host died. */
  kind: z.enum(["completed", "stopped", "failed", "limited", "interrupted", "unavailable"]),
  reason: z.optional(z.string()),
  resetsAt: z.optional(z.number()),
});
export type Outcome = z.infer<typeof outcome>;

/** The reason of a turn that the host's end interrupted. */
export const HOST_STOPPED = "Tau's host stopped.";

export const COMPACT = /^\/compact(?:\s+(.*))?$/s;

/** A shell command or a compaction gives the agent no work that it could be asked to go on with. */
export function runsAgent({ shell, text }: PromptContent): boolean {
  return !shell && !COMPACT.test(text);
}

/** Where a prompt's words end, and the context of its chips begins. */
export const CONTEXT_START = "\n\nContext [";

const TITLE_LENGTH = 120;

export function titleOf(text: string): string {
  const [words = ""] = text.trimStart().slice(0, 1000).split(CONTEXT_START);
  const line = words.replaceAll(/\s+/g, " ").trim();
  return line.length > TITLE_LENGTH ? `${line.slice(0, TITLE_LENGTH - 1).replace(/[\ud800-\udbff]$/, "")}…` : line;
}
