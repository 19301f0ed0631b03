import * as z from "zod/mini";

/** Several times what the largest context windows hold. */
export const MAX_PROMPT_LENGTH = 4_000_000;

const MAX_OPTIONS_LENGTH = 100_000;
const fitsOptions = z.refine(
  (options) => JSON.stringify(options).length <= MAX_OPTIONS_LENGTH,
  "a prompt's options can be up to 100,000 characters long",
);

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
  z.array(attachment).check(z.maxLength(MAX_ATTACHMENTS, "a prompt can have up to 20 attachments")),
);

/** The kinds of image that every provider takes. */
export function isImage({ mime }: Pick<Attachment, "mime">): boolean {
  return /^image\/(png|jpeg|gif|webp)$/.test(mime);
}

/** What an agent may do without asking, as a schema and a type. The level `default` leaves it to the runtime's own rules. */
export const AccessLevel = z.enum(["default", "read-only", "ask", "edits", "sandbox", "full"]);
export type AccessLevel = z.infer<typeof AccessLevel>;

/** Returns whether Tau limits the agent at that level. */
export function restricts(access: AccessLevel | undefined): boolean {
  return access !== undefined && access !== "default" && access !== "full";
}

const RANKS: Record<AccessLevel, number> = { "read-only": 0, ask: 1, edits: 2, sandbox: 2, default: 2, full: 3 };

/** Each of `edits`, `sandbox` and `default` allows something that the others do not, so two of them give `ask`. */
export function stricter(access: AccessLevel, other: AccessLevel = access): AccessLevel {
  if (RANKS[access] === RANKS[other]) return access === other ? access : "ask";
  return RANKS[other] < RANKS[access] ? other : access;
}

/** The access that a prompt runs with in a thread that has `current`. */
export function accessFor(prompt: Pick<PromptContent, "access" | "maxAccess">, current: AccessLevel): AccessLevel {
  return prompt.access ?? stricter(current, prompt.maxAccess);
}

const choice = z.optional(z.string().check(z.maxLength(500, "a name can be up to 500 characters long")));

/** What a composer chooses for a prompt. The thread keeps each for later prompts. */
const choiceFields = {
  /** `provider/id` */
  model: choice,
  thinking: choice,
  mode: choice,
};
export const choices = z.object(choiceFields);
export type Choices = z.infer<typeof choices>;

/** A composer's choices for a resumed thread. They apply to its unfinished turn and to the `held` prompts. */
export const releaseFields = { ...choiceFields, held: z.optional(z.array(z.string())) };
export type Release = z.infer<z.ZodMiniObject<typeof releaseFields>>;

export function choicesOf({ model, thinking, mode }: Choices): Choices {
  return { model, thinking, mode };
}

export const DEFAULT_MODE = "default";

/** Applies these choices to a held prompt that is released. A prompt written for a mode such as Plan keeps it. */
export function withChoices<Held extends Choices>(held: Held, chosen: Choices): Held {
  const { model = held.model, thinking = held.thinking, mode = held.mode } = chosen;
  return { ...held, model, thinking, mode: (held.mode ?? DEFAULT_MODE) === DEFAULT_MODE ? mode : held.mode };
}

/** The schemas of a prompt's fields, for a message that carries a prompt. */
export const promptFields = {
  text: z
    .string()
    .check(
      z.maxLength(MAX_PROMPT_LENGTH, "a prompt can be up to 4,000,000 characters long"),
      z.regex(/\S/, "the prompt is empty"),
    ),
  ...choiceFields,
  /** The thread takes this access when the prompt runs. */
  access: z.optional(AccessLevel),
  /**
   * The restriction that it was written under. Without `access`, it runs with the stricter of this and the thread's.
   * With `sandbox`, a new thread gets the user's default if that restricts the agent, and the sandbox otherwise.
   */
  maxAccess: z.optional(AccessLevel),
  attachments,
  /** The text is `!command`, or `!!command` to keep the output from the model. */
  shell: z.optional(z.boolean()),
  /** Joins the running turn instead of waiting for its end. */
  steer: z.optional(z.boolean()),
  /** Why Tau sent it, if no person did. The thread then keeps its id for good, and it continues after a restart. */
  cause: z.optional(z.string().check(z.minLength(1), z.maxLength(200, "a cause can be up to 200 characters long"))),
  /** Nobody is there to say whether the project is trusted. */
  unattended: z.optional(z.boolean()),
  /** Nobody follows its turn, so kits may carry the work on by themselves, as at a usage limit. */
  background: z.optional(z.boolean()),
  /** It waits in the queue, with those behind it, until that kit sends `unblock` or the user sends it now. */
  blocked: z.optional(z.object({ kit: z.string(), options: z.optional(z.unknown()) }).check(fitsOptions)),
  /** JSON for kits, by their ids. Each kit's turn hook gets its entry when the prompt's turn begins. */
  kitOptions: z.optional(z.record(z.string(), z.unknown()).check(fitsOptions)),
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
  /** The provider's own reply, if `reason` was made from one. */
  raw: z.optional(z.string()),
  resetsAt: z.optional(z.number()),
});
/** How a turn ended. */
export type Outcome = z.infer<typeof outcome>;

/** The reason of a turn that the host's end interrupted. */
export const HOST_STOPPED = "Tau's host stopped.";

export const COMPACT = /^\/compact(?:\s+(.*))?$/s;

/** A shell command or a compaction gives the agent no work that could be resumed. */
export function runsAgent({ shell, text }: PromptContent): boolean {
  return !shell && !COMPACT.test(text);
}

/** Where a prompt's words end, and the context of its chips begins. */
export const CONTEXT_START = "\n\nContext [";

/** The host lists each attached file at the end of the prompt, in a line that starts with this. */
export const FILE_LINE = "Attached file: ";
const FILE_PATH = /[\\/]([\da-f-]{36})[\\/]([^\\/]+)$/;
/** Short enough for any file system, at four bytes a character. */
const NAME_LENGTH = 60;

/** The name under which the host stores an attachment. */
export function storedName(name: string): string {
  const safe = Array.from(name.replaceAll(/[^\p{L}\p{N}._-]+/gu, "_")).slice(-NAME_LENGTH);
  return safe.join("").replace(/^\.+$/, "file");
}

/** Recovers the original prompt from the text that the model got, which lacks the files' types and sizes. */
export function splitFiles(text: string): { text: string; files: Attachment[] } {
  const start = text.lastIndexOf(`\n\n${FILE_LINE}`);
  const lines = start < 0 ? [] : text.slice(start + 2).split("\n", MAX_ATTACHMENTS + 1);
  const paths = lines.map((line) => (line.startsWith(FILE_LINE) ? FILE_PATH.exec(line.slice(-300)) : null));
  if (start < 0 || paths.includes(null)) return { text, files: [] };
  const words = text.slice(0, start);
  // The labels of the chips in the text have the files' real names.
  const labels = new Set(Array.from(words.matchAll(/\[([^[\]\n]{1,255})\]/g), ([, label = ""]) => label));
  const files = paths.map((path) => {
    const [, id = "", stored = ""] = path ?? [];
    const name = labels.values().find((label) => storedName(label) === stored) ?? stored;
    labels.delete(name);
    return { id, name, mime: "", size: 0 };
  });
  return { text: words, files };
}

const TITLE_LENGTH = 120;

/** Makes a one-line title from a prompt's text. */
export function titleOf(text: string): string {
  const [words = ""] = text.trimStart().slice(0, 1000).split(`\n\n${FILE_LINE}`, 1).join("").split(CONTEXT_START);
  const line = words.replaceAll(/\s+/g, " ").trim();
  return line.length > TITLE_LENGTH ? `${line.slice(0, TITLE_LENGTH - 1).replace(/[\ud800-\udbff]$/, "")}…` : line;
}

/** Whether a prompt starts with a slash command, rather than with a path. */
export const isCommand = (text: string): boolean => /^\/[\w:.-]+(\s|$)/.test(text);
