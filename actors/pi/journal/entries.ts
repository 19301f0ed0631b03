// The entries of a Pi session file, as far as Tau reads them. Anything may be missing or of the wrong type.
import { type Line, linesBackward, linesForward, MAX_LINE_MB } from "../../system/lines.ts";

/** The field that Tau adds to a prompt's entry. Written in the same line, it tells for certain whether the prompt arrived. */
export const PROMPT_FIELD = "tauPrompt";

/** The `customType`s of Tau's own entries. */
export const CUSTOM = {
  notice: "tau.notice",
  command: "tau.command",
  continuation: "tau.continuation",
  mode: "tau.mode",
  position: "tau.position",
} as const;

export interface Block {
  readonly type?: string;
  readonly text?: string;
  readonly thinking?: string;
  readonly id?: string;
  readonly name?: string;
  readonly arguments?: unknown;
  readonly data?: string;
  readonly mimeType?: string;
}

export interface PiUsage {
  readonly input?: number;
  readonly output?: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
  readonly cost?: { readonly total?: number };
}

export interface PiMessage {
  readonly role?: string;
  readonly content?: unknown;
  readonly timestamp?: number;
  readonly provider?: string;
  readonly model?: string;
  readonly thinkingLevel?: string;
  readonly stopReason?: string;
  readonly errorMessage?: string;
  readonly toolCallId?: string;
  readonly isError?: boolean;
  readonly details?: { readonly diff?: unknown; readonly fullOutputPath?: unknown } | null;
  readonly fullOutputPath?: unknown;
  readonly usage?: PiUsage;
  readonly command?: string;
  readonly output?: string;
  readonly exitCode?: number;
  readonly cancelled?: boolean;
  readonly summary?: string;
  readonly display?: boolean;
}

export interface Entry {
  readonly type: string;
  id: string;
  /** `undefined`: the entry before it in the file, as in sessions from before Pi had trees. */
  parentId?: string | null;
  readonly timestamp?: string;
  readonly message?: PiMessage;
  readonly customType?: string;
  readonly content?: unknown;
  readonly display?: boolean;
  readonly data?: { readonly text?: string } | null;
  readonly summary?: string;
  firstKeptEntryId?: string;
  readonly name?: string;
  readonly provider?: string;
  readonly model?: string;
  readonly usage?: PiUsage;
  readonly modelId?: string;
  readonly thinkingLevel?: string;
  readonly targetId?: string;
  readonly replacement?: unknown;
  readonly cwd?: string;
  readonly version?: number;
  [PROMPT_FIELD]?: string;
  tauBlocked?: boolean;
  /** The call failed because its turn was stopped. */
  tauStopped?: boolean;
  /** The prompt joined a turn that another had opened. */
  tauSteered?: boolean;
  /** With this reply, `pi` in a terminal ended a turn, whether or not a host was there to hear of it. */
  tauTerminalEnd?: boolean;
}

export interface PlacedEntry {
  readonly entry: Entry;
  readonly line: Line;
}

const decoder = new TextDecoder();

export function textOrEmpty(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function blocksOf(content: unknown): Block[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return Array.isArray(content)
    ? (content as unknown[]).map((block): Block => (typeof block === "object" && block ? block : {}))
    : [];
}

export function textOf(content: unknown): string {
  return blocksOf(content)
    .filter((block) => block.type === "text")
    .map((block) => textOrEmpty(block.text))
    .join("\n");
}

/** How Pi starts the line of a message or a summary. */
const ENTRY_START = /^\{"type":"\w+","id":"[^"]+","parentId":(null|"[^"]+"),"timestamp":"[^"]+"/;

/** A notice that keeps the entry's place in the tree. */
function placeholderFor({ bytes, start, end }: Line): Entry | undefined {
  const placing = ENTRY_START.exec(bytes.toString())?.[0];
  if (!placing) return undefined;
  const text = `An entry of ${Math.ceil((end - start) / 1024 ** 2)} MB is hidden from you and the model, because Tau reads entries of up to ${MAX_LINE_MB} MB. It is still in the session file.`;
  return { ...(JSON.parse(`${placing}}`) as Entry), type: "custom", customType: CUSTOM.notice, data: { text } };
}

/** `undefined` for a line that is torn, damaged or no entry. */
export function parseEntry(line: Line): Entry | undefined {
  try {
    if (line.isTooLong) return placeholderFor(line);
    const entry = JSON.parse(decoder.decode(line.bytes)) as Entry | null;
    if (typeof entry?.type !== "string") return undefined;
    if (entry.type === "message" && typeof entry.message?.role !== "string") return undefined;
    if (typeof entry.id !== "string" && entry.type !== "session") entry.id = `at-${line.start}`;
    return entry;
  } catch {
    return undefined;
  }
}

export function* entriesIn(lines: Iterable<Line>): Generator<PlacedEntry> {
  for (const line of lines) {
    const entry = parseEntry(line);
    if (entry) yield { entry, line };
  }
}

export function readHeader(path: string): Entry {
  const [first] = entriesIn(linesForward(path));
  if (first?.entry.type !== "session" || typeof first.entry.id !== "string")
    throw new Error(`${path} is not a Pi session.`);
  return first.entry;
}

/** Every entry after the header, with its parent. The child of a damaged entry is attached to the entry before it. */
export function* linkedEntries(path: string): Generator<Entry> {
  const seen = new Set<string>();
  /** For each lost entry, the one that followed it. */
  const successors = new Map<unknown, string>();
  let previous: string | null = null;
  for (const { entry } of entriesIn(linesForward(path))) {
    if (entry.type === "session") continue;
    if (entry.parentId !== null && !seen.has(entry.parentId ?? "")) {
      successors.set(entry.parentId, entry.id);
      entry.parentId = previous;
    }
    if (entry.firstKeptEntryId)
      entry.firstKeptEntryId = successors.get(entry.firstKeptEntryId) ?? entry.firstKeptEntryId;
    seen.add((previous = entry.id));
    yield entry;
  }
}

/**
 * The branch that ends in the last entry before `end`, newest first. With `wanted`, the branch that ends in that entry.
 * It agrees with `linkedEntries` about damaged entries. `passedOver` counts the messages of other branches after an entry.
 */
export function* branchBackward(
  path: string,
  end = Infinity,
  wanted?: string,
): Generator<PlacedEntry & { readonly passedOver: number }> {
  let searchFrom = end;
  let parent: string | null | undefined = wanted;
  for (;;) {
    let passedOver = 0;
    for (const placed of entriesIn(linesBackward(path, searchFrom))) {
      const { type, id, message } = placed.entry;
      if (type === "session" || (parent !== undefined && id !== parent)) {
        if (message?.role === "user" || message?.role === "assistant") passedOver++;
        continue;
      }
      yield { ...placed, passedOver };
      passedOver = 0;
      searchFrom = placed.line.start;
      parent = placed.entry.parentId;
      if (parent === null) return;
    }
    if (parent === undefined) return;
    parent = undefined;
  }
}
