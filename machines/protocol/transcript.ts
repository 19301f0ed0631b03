import * as z from "zod/mini";

/** How much of a tool's output an item carries. The rest is read on request. */
export const OUTPUT_TAIL_LENGTH = 4000;

export const MAX_INPUT_LENGTH = 20_000;
export const MAX_SUBJECT_LENGTH = 2000;
/** A page must fit a frame, whatever a conversation holds. */
export const MAX_TEXT_LENGTH = 4_000_000;

export const CONTINUED = "Asked to continue where it left off.";

const common = {
  id: z.string(),
  at: z.number(),
  /** The runtime's own name for the stored entry; absent until it is stored. */
  entry: z.optional(z.string()),
  /** The runtime has taken this out of what the model sees. */
  forgotten: z.optional(z.boolean()),
  text: z.string(),
  /** The names under which the thread serves the item's images. */
  images: z.optional(z.array(z.string())),
  /** A turn ends with this item, and the agent's program can fork its own conversation there. */
  forkPoint: z.optional(z.object({ conversation: z.string(), point: z.string() })),
};

const toolStatus = z.enum(["running", "done", "failed", "unfinished"]);
export const toolAction = z.enum(["read", "edit", "write", "run", "search", "other"]);
/** What kind of thing a tool call does, such as read, edit or run. */
export type ToolAction = z.infer<typeof toolAction>;

const streamed = { ...common, streaming: z.optional(z.boolean()) };
const toolCall = {
  call: z.string(),
  name: z.string(),
  action: toolAction,
  /** The command, path or pattern that the call is about. */
  subject: z.string(),
  /** The arguments as JSON text, so that the link's depth limit does not apply to them. */
  input: z.string(),
};
const toolResult = {
  status: toolStatus,
  /** It failed because a gate or an extension blocked it. */
  blocked: z.optional(z.boolean()),
  /** It failed, or has no result, because its turn was stopped. */
  stopped: z.optional(z.boolean()),
  /** `text` is the tail of a longer output. */
  clipped: z.optional(z.boolean()),
  endedAt: z.optional(z.number()),
  diff: z.optional(z.string()),
  /** The line counts of the whole diff, if `diff` is only its start. */
  changes: z.optional(z.object({ added: z.int(), removed: z.int() })),
};

const rawData = {
  /** What a program or a provider sent. It is shown on request, as plain text. */
  raw: z.optional(z.string()),
  /** The notice stands for this many events of one kind that Tau does not understand. */
  unknown: z.optional(z.int()),
};

export const item = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("user"),
    ...common,
    prompt: z.optional(z.string()),
    steered: z.optional(z.boolean()),
    /** Why Tau sent this prompt, if no person did. */
    cause: z.optional(z.string()),
    /** What it ran with, where Tau stores the transcript. */
    choices: z.optional(z.partial(z.object({ model: z.string(), thinking: z.string(), mode: z.string() }))),
  }),
  z.object({ kind: z.literal("assistant"), ...streamed }),
  z.object({ kind: z.literal("thinking"), ...streamed }),
  z.object({
    kind: z.literal("tool"),
    ...common,
    ...toolResult,
    ...toolCall,
    /** The user ran it, not the model. */
    byUser: z.optional(z.boolean()),
  }),
  z.object({
    kind: z.literal("notice"),
    ...common,
    level: z.enum(["info", "warning", "error"]),
    detail: z.optional(z.string()),
    ...rawData,
    prompt: z.optional(z.string()),
  }),
]);
/** One entry of a transcript, such as a prompt, an answer or a tool call. */
export type Item = z.infer<typeof item>;
/** The transcript items of one kind. */
export type ItemOf<Kind extends Item["kind"]> = Extract<Item, { kind: Kind }>;

const itemPatch = z.partial(z.object({ ...streamed, ...toolResult, ...toolCall, ...rawData }));
export type ItemPatch = z.infer<typeof itemPatch>;

/** A stretch of a transcript, oldest first. `older` fetches the stretch before it. */
export const page = z.object({ items: z.array(item), older: z.nullable(z.string()) });
export type Page = z.infer<typeof page>;

export const itemEvents = [
  z.object({ type: z.literal("item-added"), item }),
  z.object({ type: z.literal("text-added"), id: z.string(), text: z.string() }),
  z.object({ type: z.literal("item-changed"), id: z.string(), patch: itemPatch }),
] as const;
export type ItemEvent = z.infer<(typeof itemEvents)[number]>;

export function isOpen(candidate: Item): boolean {
  return candidate.kind === "tool" ? candidate.status === "running" : "streaming" in candidate && !!candidate.streaming;
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

/** What an item keeps of a diff. */
export function diffFields(whole: string, length = MAX_INPUT_LENGTH): Pick<ItemPatch, "diff" | "changes"> {
  const count = (lines: RegExp): number => whole.match(lines)?.length ?? 0;
  const changes = whole.length > length ? { added: count(/^\+/gm), removed: count(/^-/gm) } : undefined;
  return { diff: clip(whole, length) || undefined, changes };
}

export function tailOf(output: string, length = OUTPUT_TAIL_LENGTH): { text: string; clipped?: boolean } {
  if (output.length <= length) return { text: output };
  const tail = output.slice(-length);
  const lineStart = tail.indexOf("\n") + 1;
  return { text: (lineStart < tail.length ? tail.slice(lineStart) : tail).toWellFormed(), clipped: true };
}

export function foldItems(items: Item[], event: ItemEvent): Item[] {
  if (event.type === "item-added") return [...items, event.item];
  const index = items.findLastIndex((candidate) => candidate.id === event.id);
  const target = items[index];
  if (!target) return items;
  if (event.type === "item-changed") return items.with(index, { ...target, ...event.patch });
  const text = target.text + event.text;
  return items.with(index, target.kind === "tool" ? { ...target, ...tailOf(text) } : { ...target, text });
}

/** Replaces the end of a transcript with a fresh read, keeping what was loaded before the point where they meet. */
export function spliceLatest(loaded: Page, latest: Page): Page {
  const seam = latest.items[0]?.entry;
  const index = seam === undefined ? -1 : loaded.items.findIndex((candidate) => candidate.entry === seam);
  if (index < 0) return latest;
  return { items: [...loaded.items.slice(0, index), ...latest.items], older: loaded.older };
}

/** Whether find-in-thread stops at an item. */
export function holdsText(candidate: Item, text: string): boolean {
  const shown = candidate.kind === "tool" ? [candidate.subject, candidate.diff ?? candidate.text] : [candidate.text];
  return shown.some((part) => part.toLowerCase().includes(text.toLowerCase()));
}
