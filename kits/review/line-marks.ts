// What has changed inside a line: its words, and its ending. Only lines that are drawn are compared.
import { diffArrays } from "diff";
import type { FilePatch, Hunk, Line } from "./protocol.ts";

/** From one offset in a line's text up to another. */
export type Range = [start: number, end: number];
export type Ending = "CRLF" | "LF";

/** Scripts without spaces are compared by character. */
const WORDS =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{M}\p{N}_]+|\p{L}[\p{L}\p{M}]*|[ \t]+|[^]/gu;
const MAX_BLOCK_LINES = 40;
const MAX_BLOCK_LENGTH = 10_000;
const MAX_EDITS = 200;
/** With more of its text changed, a line counts as rewritten, and marks would only be noise. */
const MAX_CHANGED_SHARE = 0.7;

/** Neighbouring changed lines. */
interface Block {
  readonly removed: Line[];
  readonly added: Line[];
  /** Of its own lines, and of the unchanged line on either side. */
  readonly endings: Set<Ending | undefined>;
}

const blocks = new WeakMap<Hunk, Map<Line, Block>>();
const ranges = new WeakMap<Line, Range[]>();

const endingOf = ({ text, unended }: Line): Ending | undefined =>
  unended ? undefined : text.endsWith("\r") ? "CRLF" : "LF";
const withoutEnding = ({ text }: Line): string => text.replace(/\r$/, "");

function blocksIn({ lines }: Hunk): Map<Line, Block> {
  const found = new Map<Line, Block>();
  let block: Block | undefined;
  for (const [at, line] of lines.entries()) {
    block?.endings.add(endingOf(line));
    if (line.sign === " ") {
      block = undefined;
      continue;
    }
    block ??= { removed: [], added: [], endings: new Set([lines[at - 1] ?? line, line].map(endingOf)) };
    (line.sign === "-" ? block.removed : block.added).push(line);
    found.set(line, block);
  }
  return found;
}

function blockOf(hunk: Hunk, line: Line): Block | undefined {
  if (line.sign === " ") return undefined;
  if (!blocks.has(hunk)) blocks.set(hunk, blocksIn(hunk));
  return blocks.get(hunk)?.get(line);
}

/** Notes the changed words of one side's lines. `parts` are that side's text, in which `\n` separates the lines. */
function noteRanges(
  lines: readonly Line[],
  parts: readonly { value: string[]; added: boolean; removed: boolean }[],
): void {
  const found = lines.map((): Range[] => []);
  let [row, offset] = [0, 0];
  for (const { value, added, removed } of parts)
    for (const word of value) {
      if (word === "\n") {
        [row, offset] = [row + 1, 0];
        continue;
      }
      const last = found[row]?.at(-1);
      // Changed words with only spaces between them read as one change.
      const joins = last && lines[row]?.text.slice(last[1], offset).trim() === "";
      offset += word.length;
      if (!added && !removed) continue;
      if (joins) last[1] = offset;
      else found[row]?.push([offset - word.length, offset]);
    }
  for (const [at, line] of lines.entries()) {
    const own = found[at] ?? [];
    const changed = own.reduce((sum, [start, end]) => sum + line.text.slice(start, end).trim().length, 0);
    if (changed <= line.text.trim().length * MAX_CHANGED_SHARE) ranges.set(line, own);
  }
}

function compare(removed: readonly Line[], added: readonly Line[]): void {
  for (const line of [...removed, ...added]) ranges.set(line, []);
  const [before = "", after = ""] = [removed, added].map((side) => side.map(withoutEnding).join("\n"));
  if (before.length + after.length > MAX_BLOCK_LENGTH) return;
  const parts = diffArrays(before.match(WORDS) ?? [], after.match(WORDS) ?? [], { maxEditLength: MAX_EDITS }) ?? [];
  noteRanges(
    removed,
    parts.filter((part) => !part.added),
  );
  noteRanges(
    added,
    parts.filter((part) => !part.removed),
  );
}

/** A small block is compared as one text, which follows words from line to line. In a large one, lines pair up in order. */
export function changedWords(hunk: Hunk, line: Line): readonly Range[] {
  const { removed = [], added = [] } = blockOf(hunk, line) ?? {};
  if (removed.length === 0 || added.length === 0) return [];
  if (!ranges.has(line) && removed.length + added.length <= MAX_BLOCK_LINES) compare(removed, added);
  else if (!ranges.has(line) && removed.length === added.length) {
    const at = line.sign === "-" ? (line.old ?? 0) - (removed[0]?.old ?? 0) : (line.new ?? 0) - (added[0]?.new ?? 0);
    compare(removed.slice(at, at + 1), added.slice(at, at + 1));
  }
  return ranges.get(line) ?? [];
}

/** A changed line's ending, where it differs among the lines there. */
export function endingToShow(hunk: Hunk, line: Line): Ending | undefined {
  const endings = blockOf(hunk, line)?.endings;
  return endings?.has("CRLF") && endings.has("LF") ? endingOf(line) : undefined;
}

/** Says so if every changed line has got the other ending. */
export function noteOnEndings({ hunks, added, removed }: FilePatch): string | undefined {
  if (added === 0 || removed === 0) return undefined;
  const endings = { "-": new Set<Ending>(), "+": new Set<Ending>() };
  for (const { lines } of hunks)
    for (const line of lines) {
      const ending = endingOf(line);
      if (line.sign === " " || !ending) continue;
      endings[line.sign].add(ending);
      if (endings[line.sign === "-" ? "+" : "-"].has(ending)) return undefined;
    }
  const [[from], [to]] = [endings["-"], endings["+"]];
  if (!from || !to) return undefined;
  const textOf = (sign: string): string =>
    hunks.flatMap(({ lines }) => lines.filter((line) => line.sign === sign).map(withoutEnding)).join("\n");
  return `${textOf("-") === textOf("+") ? "Only the line endings changed," : "The line endings changed too,"} from ${from} to ${to}`;
}

export interface Piece {
  readonly text: string;
  /** Its syntax colour. */
  readonly kind?: string;
  readonly isChanged: boolean;
}

/** Cuts a line's coloured tokens where a changed range starts or ends. */
export function piecesOf(
  tokens: readonly (readonly [text: string, kind?: string])[],
  changed: readonly Range[],
): Piece[] {
  const edges = changed.flat();
  const pieces: Piece[] = [];
  let [offset, passed] = [0, 0];
  for (const [whole, kind] of tokens)
    for (let rest = whole; rest;) {
      while ((edges[passed] ?? Infinity) <= offset) passed++;
      const text = rest.slice(0, (edges[passed] ?? Infinity) - offset);
      pieces.push({ text, kind, isChanged: passed % 2 === 1 });
      [offset, rest] = [offset + text.length, rest.slice(text.length)];
    }
  return pieces;
}
