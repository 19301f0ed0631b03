// What the index takes from a session file.
import { tailOf } from "../../../machines/protocol/transcript.ts";
import { type Line, linesBackward, linesForward } from "../../system/lines.ts";
import { branchBackward, type Entry, entriesIn, parseEntry, readHeader, textOf, textOrEmpty } from "./entries.ts";
import { itemsOf, timeOf } from "./items.ts";

const MAX_NAME_LENGTH = 500;
const MAX_PATH_LENGTH = 4096;
const NAME_MARK = Buffer.from('"session_info"');

export interface SessionSummary {
  readonly id: string;
  readonly cwd: string;
  /** Without a message or a name there is nothing to list yet. */
  readonly hasContent: boolean;
  readonly name?: string;
  readonly firstPrompt?: string;
  readonly startedAt: number;
  readonly updatedAt: number;
}

function firstPromptOf(path: string): string | undefined {
  for (const { entry } of entriesIn(linesForward(path))) {
    const [first] = itemsOf(entry);
    // `pi @file` puts the file's whole text before the user's words.
    if (first?.kind === "user") return first.text.replace(/^<file name="[^]*<\/file>\n(?=\s*\S)/, "");
  }
  return undefined;
}

/** With `from`, only what was appended after that byte is looked at for a title, and none may be found. */
export function summarize(path: string, from: number): SessionSummary {
  const header = readHeader(path);
  const cwd = textOrEmpty(header.cwd);
  if (cwd.length > MAX_PATH_LENGTH) throw new Error("its folder's path is over 4,096 characters long");
  let lastMessage: Entry | undefined;
  let naming: Entry | undefined;
  for (const line of linesBackward(path)) {
    if (lastMessage && (naming || line.end <= from)) break;
    const entry = !lastMessage || line.bytes.includes(NAME_MARK) ? parseEntry(line) : undefined;
    if (entry?.type === "message") lastMessage ??= entry;
    if (entry?.type === "session_info") naming ??= entry;
  }
  const name = textOrEmpty(naming?.name).trim().slice(0, MAX_NAME_LENGTH).toWellFormed() || undefined;
  const firstPrompt = name === undefined && (from === 0 || naming) ? firstPromptOf(path) : undefined;
  // A fork is newer than its messages. A session that began on a clock that was ahead only seems to be.
  const lastAt = lastMessage ? timeOf(lastMessage) : 0;
  return {
    id: header.id,
    cwd,
    hasContent: (lastMessage ?? name ?? firstPrompt) !== undefined,
    name,
    firstPrompt,
    startedAt: timeOf(header),
    updatedAt: Math.max(lastAt > 0 && timeOf(header) > Date.now() ? 0 : timeOf(header), lastAt),
  };
}

export interface Passage {
  readonly entry: string;
  readonly text: string;
}

const TOOL_RESULT_MARK = Buffer.from('"message":{"role":"toolResult"');
const FAILURE_MARK = Buffer.from('"isError":true');

function passageOf(path: string, line: Line): Passage | undefined {
  if (line.bytes.subarray(0, 200).includes(TOOL_RESULT_MARK) && !line.bytes.includes(FAILURE_MARK)) return undefined;
  const entry = parseEntry(line);
  if (!entry) return undefined;
  if (entry.message?.isError === true) {
    // The transcript shows a result with its call.
    const call = branchBackward(path, line.end).find((placed) => placed.entry.message?.role === "assistant");
    return call && { entry: call.entry.id, text: tailOf(textOf(entry.message.content)).text };
  }
  const texts = itemsOf(entry).flatMap((item) =>
    item.kind === "tool" ? item.subject : item.kind === "thinking" ? [] : item.text,
  );
  return texts.length > 0 ? { entry: entry.id, text: texts.join("\n") } : undefined;
}

/** The searchable text after byte `from`: prompts, replies, what tool calls were about, and how they failed. */
export function* passagesOf(path: string, from: number): Generator<{ passage?: Passage; end: number }> {
  for (const line of linesForward(path, from)) {
    if (!line.isEnded) return;
    yield { passage: passageOf(path, line), end: line.end };
  }
}
