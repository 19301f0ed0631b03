import * as z from "zod/mini";
import { addedFolders, ownFolder } from "../../protocol/folder-maker.ts";
import {
  AccessLevel,
  type Attachment,
  attachment,
  choices,
  type PromptContent,
  promptFields,
  splitFiles,
} from "../../protocol/prompt.ts";
import { type DeviceStorage, readStored, StoredRecords } from "../device/device-storage.ts";
import { chipFor, chipsIn, plainText, skillIn } from "./chips.ts";
import { blockOf, type PromptContext, splitContext } from "./prompt-context.ts";

/** What a chip stands for: a file, or with `context` a text that goes into the prompt itself. */
const chip = z.extend(attachment, {
  context: z.optional(z.object({ kind: z.string(), text: z.string(), source: z.optional(z.string()) })),
});
export type Chip = z.infer<typeof chip>;

export function chipOf({ label, ...context }: PromptContext): Chip {
  return { id: crypto.randomUUID(), name: label, mime: "text/plain", size: context.text.length, context };
}

const draft = z.extend(choices, {
  text: z.string(),
  attachments: z.array(chip),
  /** Set while the thread does not exist yet. */
  fresh: z.optional(
    z.object({
      at: z.number(),
      cwd: z.optional(z.string()),
      addedFolders: z.optional(addedFolders),
      ownFolder: z.optional(ownFolder),
      /** The user has chosen where the thread works, so the project's default no longer applies. */
      isFolderChosen: z.optional(z.boolean()),
    }),
  ),
  /** The edited text of an editor question, or the options ticked so far, one per line. */
  edited: z.optional(
    z.object({
      question: z.string(),
      text: z.string(),
      typed: z.optional(z.string()),
      /** The attachments of an answer that was withdrawn into the card. */
      files: z.optional(z.array(attachment)),
    }),
  ),
  /** The question that this text answers. It was open when the user began typing. */
  answerTo: z.optional(z.string()),
  /** Set by "Edit from here": the position that Cancel returns to, and the last message that was kept. */
  editing: z.optional(
    z.extend(choices, {
      position: z.string(),
      text: z.string(),
      attachments: z.array(chip),
      after: z.optional(z.string()),
      /** The prompt that is being edited, and the composer's text before the user changed it. */
      entry: z.optional(z.string()),
      offered: z.optional(z.string()),
    }),
  ),
  skill: z.optional(z.string()),
  /** What kits have attached to the next prompt, such as a goal. */
  kitOptions: promptFields.kitOptions,
  /** The access for a new thread, or for an existing thread from its next prompt on. */
  access: z.optional(AccessLevel),
  /** What the next prompt is to wait for. */
  blocked: promptFields.blocked,
  /** The runtime of a new thread, and the choices made for each of the other runtimes. */
  runtime: z.optional(z.string()),
  otherChoices: z.optional(z.record(z.string(), choices)),
});
/** What is in a composer and has not been sent. */
export type Draft = z.infer<typeof draft>;

const STARTED = "tau.started-drafts";
const STARTED_KEPT = 50;
const ids = z.array(z.string());

const EMPTY_DRAFT: Draft = { text: "", attachments: [] };

/** Returns whether a draft has no text. */
export function isBlank({ text }: Draft): boolean {
  return text.trim() === "";
}

/** `![` starts a Markdown image, and a space before the `!` makes the text an ordinary message. */
export function isShell(text: string): boolean {
  return /^!(?!\[|!!)/.test(text);
}

/** Lists the attachments whose chips are in a draft's text. The others are kept, so that undo can bring them back. */
export function attachedIn({ text, attachments }: Draft): Chip[] {
  const labels = new Set(chipsIn(text).map(({ name }) => name));
  return attachments.filter(({ name }) => labels.has(name));
}

/** Returns a name that is valid as a chip's label and that no other attachment has. */
export function freeName(given: string, taken: readonly Attachment[]): string {
  const name = chipsIn(chipFor(given))[0]?.name.slice(-200) || "file";
  let free = name;
  for (let copy = 2; taken.some((other) => other.name === free); copy++) free = name.replace(/(\.\w+)?$/, ` ${copy}$1`);
  return free;
}

/** Returns the prompt that a draft would send. */
export function contentOf(given: Draft): PromptContent {
  const { model, thinking, mode, skill } = given;
  const shell = isShell(given.text) && /[^!\s]/.test(given.text);
  const span = shell ? undefined : skillIn(given.text, skill);
  // Pi takes a skill only at the start of a prompt.
  const typed = span
    ? `/skill:${skill} ${given.text.slice(0, span.start)}${given.text.slice(span.end).replace(/^ /, "")}`
    : given.text;
  const chips = attachedIn(given);
  const blocks = chips.map(({ name, context }) => (context ? blockOf({ ...context, label: name }) : ""));
  const text = plainText(typed).trim() + blocks.join("");
  const attachments = chips.filter(({ context }) => !context);
  return {
    text,
    model,
    thinking,
    mode,
    access: given.access,
    attachments: attachments.length > 0 ? attachments : undefined,
    shell: shell || undefined,
  };
}

type Sent = Pick<PromptContent, "text" | "attachments" | "kitOptions">;

/** Turns a sent prompt back into a draft. Its chips are added after those in `held`, under unused names. */
export function draftOf({ text, attachments = [] }: Sent, held: readonly Chip[] = []): Draft {
  const all = [...held];
  const { text: sent, files } = splitFiles(text);
  const { words, contexts } = splitContext(sent);
  let typed = words;
  for (const returned of [...attachments, ...files, ...contexts.map(chipOf)]) {
    const name = freeName(returned.name, all);
    const label = `[${returned.name}]`;
    all.push({ ...returned, name });
    typed = typed.includes(label) ? typed.replace(label, () => chipFor(name)) : `${typed} ${chipFor(name)}`;
  }
  return { text: typed, attachments: all };
}

/**
 * Unsent text, by thread. A new thread's draft has the id that the thread will have. A kit may keep drafts under ids
 * that start with its own id, and their attachments then stay on the device too.
 */
export class Drafts extends StoredRecords<Draft> {
  /** Set by the page, which knows the draft that it shows. */
  isOnScreen: (id: string) => boolean = () => false;
  readonly #storage: DeviceStorage;

  constructor(storage: DeviceStorage) {
    super(storage, "tau.draft.", draft);
    this.#storage = storage;
  }

  /** If another tab discards a new thread's draft, an empty copy stays for as long as this tab shows it. */
  protected override changedElsewhere(id: string, next: Draft | undefined): void {
    const shown = this.of(id);
    if (next || !shown.fresh || !this.isOnScreen(id) || this.wasStarted(id)) super.changedElsewhere(id, next);
    else this.put(id, { ...shown, ...EMPTY_DRAFT });
  }

  /** Empties a draft whose prompt is in the outbox, but keeps the state of a question or of an edit. */
  sent(id: string): void {
    if (this.of(id).fresh) this.started(id);
    const { edited, editing } = this.of(id);
    this.put(id, (edited ?? editing) && { ...EMPTY_DRAFT, edited, editing });
  }

  /** Notes that the draft's thread exists. Other tabs are told first, or an offline one would mark it as new again. */
  started(id: string): void {
    this.#noteStarted([id, ...this.#started()].slice(0, STARTED_KEPT));
    this.change(id, { fresh: undefined });
  }

  /** Makes it a new thread's draft again, after its first prompt was taken back. */
  unsent(id: string, changes: Pick<Draft, "fresh" | "runtime">): void {
    this.#noteStarted(this.#started().filter((other) => other !== id));
    this.change(id, changes);
  }

  /** Whether any tab has recently started a thread from this draft. */
  wasStarted(id: string): boolean {
    return this.#started().includes(id);
  }

  #started(): string[] {
    return readStored(this.#storage, STARTED, ids) ?? [];
  }

  #noteStarted(started: readonly string[]): void {
    this.#storage.set(STARTED, JSON.stringify(started));
  }

  of(id: string): Draft {
    return this.current.get(id) ?? EMPTY_DRAFT;
  }

  change(id: string, changes: Partial<Draft>): void {
    const next = { ...this.of(id), ...changes };
    const holdsNothing =
      next.text === "" &&
      next.attachments.length === 0 &&
      !(next.kitOptions ?? next.blocked) &&
      !(next.fresh ?? next.edited ?? next.editing ?? next.model ?? next.thinking ?? next.mode ?? next.access);
    this.put(id, holdsNothing ? undefined : next);
  }

  /** Switches a new thread's draft to another runtime, and restores the choices last made for that runtime. */
  bindTo(id: string, left: string, runtime: string): void {
    const { otherChoices, model, thinking, mode } = this.of(id);
    if (runtime === left) return;
    const none = { model: undefined, thinking: undefined, mode: undefined };
    const kept = { ...otherChoices, [left]: { model, thinking, mode } };
    this.change(id, { ...none, ...otherChoices?.[runtime], runtime, otherChoices: kept });
  }

  /** Appends a prompt to the draft's text. */
  restore(id: string, prompt: Sent): void {
    const before = this.of(id);
    const { text, attachments } = draftOf(prompt, before.attachments);
    const { kitOptions = before.kitOptions } = prompt;
    this.change(id, { attachments, kitOptions, text: isBlank(before) ? text : `${before.text}\n\n${text}` });
  }
}
