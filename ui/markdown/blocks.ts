import type { MarkedToken, Token, Tokens, TokensList } from "marked";
import { lex, plainBlock } from "./lexer.ts";
import { type MathToken, openMathLength } from "./math-syntax.ts";

/** The limit for a whole message. Past it, text stays plain, so that no reply can freeze the page. */
const MAX_TOKENS = 20_000;
/** A list or table that is still growing past this length is read again only each time it has grown by a quarter. */
const MAX_OPEN_LENGTH = 10_000;
const PLAIN_PIECE_LENGTH = 5000;
/** A code block has a head, a button and an observer. */
const CODE_WEIGHT = 20;
const DIAGRAM_WEIGHT = 400;
const FORMULA_WEIGHT = { base: 4, perCharacter: 0.25 };

/** `unclosed`: more of this block is still to come. */
export type CodeToken = Tokens.Code & { unclosed?: boolean };
export type ReplyToken = Exclude<MarkedToken, Tokens.Code> | CodeToken | MathToken;

export function languageOf({ lang }: Tokens.Code): string {
  return lang?.split(/\s/, 1)[0]?.toLowerCase() ?? "";
}

/** The code block that a text ends in, however deep in lists and quotes it is. */
function finalCode(tokens: readonly Token[] = []): CodeToken | undefined {
  const last = tokens.findLast(({ type }) => type !== "space") as MarkedToken | undefined;
  if (last?.type === "list") return finalCode(last.items.at(-1)?.tokens);
  return last?.type === "blockquote" ? finalCode(last.tokens) : last?.type === "code" ? last : undefined;
}

function isClosed({ raw }: Tokens.Code): boolean {
  const [, fence = ""] = /^ *(`+|~+)/.exec(raw) ?? [];
  const lines = raw.trimEnd();
  const end = lines.lastIndexOf("\n");
  return end >= 0 && lines.slice(end).trim().startsWith(fence);
}

/** Reads a text that is still growing. A formula is left out until it is whole, so that its TeX never shows. */
function lexGrowing(text: string): { tokens: TokensList; held: number } {
  const tokens = lex(text);
  const code = finalCode(tokens);
  if (code) code.unclosed = !isClosed(code);
  const held = code ? 0 : openMathLength(text);
  return { tokens: held > 0 ? lex(text.slice(0, -held)) : tokens, held };
}

function endsInBlankLine({ raw }: Token): boolean {
  return raw.endsWith("\n\n");
}

/** The blocks of a text that grows. A block that later text can no longer change is parsed once and stays the same object. */
export class MarkdownBlocks {
  #settled: Token[] = [];
  #settledText = "";
  #definesLinks = false;
  #longRead: { text: string; blocks: Token[]; goodUntil: number } | undefined;

  /** `finished`: no more text will come. */
  of(given: string, finished: boolean): Token[] {
    const text = given.includes("\r") ? given.replaceAll(/\r\n?/g, "\n") : given;
    const read = this.#longRead;
    if (!finished && read && text.length < read.goodUntil && text.startsWith(read.text))
      return [...read.blocks, plainBlock(text.slice(read.text.length))];
    if (!text.startsWith(this.#settledText)) {
      this.#settled = [];
      this.#settledText = "";
    }
    const rest = text.slice(this.#settledText.length);
    const { tokens, held } = finished ? { tokens: lex(rest), held: 0 } : lexGrowing(rest);
    this.#definesLinks ||= Object.keys(tokens.links).length > 0;
    // A link's definition may come long after its use.
    if (finished && this.#definesLinks && rest !== text) return lex(text);
    const blocks = [...this.#settled, ...tokens];

    // The last block is still growing, and until its first line is whole it may yet turn out to continue the one before.
    const last = tokens.findLastIndex(({ type }) => type !== "space");
    const before = tokens.slice(0, Math.max(0, last));
    const open = tokens[last]?.raw.trimEnd().includes("\n")
      ? before.length
      : before.findLastIndex(({ type }) => type !== "space");
    // Without a blank line between them, even the line after that can join two blocks: a table's head may be none after all.
    const closed = tokens.slice(0, tokens.slice(0, Math.max(0, open)).findLastIndex(endsInBlankLine) + 1);
    const closedText = closed.map(({ raw }) => raw).join("");
    if (rest.startsWith(closedText)) {
      this.#settled = this.#settled.concat(closed);
      this.#settledText += closedText;
    }
    const { type, raw = "" } = tokens[last] ?? {};
    const isLong = !finished && type !== "code" && raw.length > MAX_OPEN_LENGTH;
    const shown = text.slice(0, text.length - held);
    this.#longRead = isLong ? { text: shown, blocks, goodUntil: text.length + raw.length / 4 } : undefined;
    return blocks;
  }
}

const weights = new WeakMap<Token, number>();

function weightOf(token: ReplyToken | Tokens.TableCell): number {
  if ("type" in token && (token.type === "math" || token.type === "code")) {
    if (token.type === "math" || languageOf(token) === "math")
      return FORMULA_WEIGHT.base + token.text.length * FORMULA_WEIGHT.perCharacter;
    return languageOf(token) === "mermaid" ? DIAGRAM_WEIGHT : CODE_WEIGHT;
  }
  const parts =
    "rows" in token
      ? [token.header, ...token.rows].flat()
      : "items" in token
        ? token.items
        : "tokens" in token
          ? token.tokens
          : [];
  return ((parts ?? []) as MarkedToken[]).reduce((sum, part) => sum + weightOf(part), 1);
}

/** By the last block in each. */
const plainPieces = new WeakMap<Token, Token>();

/** The pieces stay the same objects, so that a frame lays out only the last one. */
function asPlainPieces(blocks: readonly Token[]): Token[] {
  const pieces: Token[] = [];
  let [start, length] = [0, 0];
  for (const [at, block] of blocks.entries()) {
    length += block.raw.length;
    const isFull = length >= PLAIN_PIECE_LENGTH && endsInBlankLine(block);
    if (!isFull && at < blocks.length - 1) continue;
    const piece =
      plainPieces.get(block) ??
      plainBlock(
        blocks
          .slice(start, at + 1)
          .map(({ raw }) => raw)
          .join(""),
      );
    plainPieces.set(block, piece);
    pieces.push(piece);
    [start, length] = [at + 1, 0];
  }
  return pieces;
}

/** The blocks that can be drawn in good time, then the rest as plain text. */
export function withinBudget(blocks: Token[]): Token[] {
  let total = 0;
  const over = blocks.findIndex((block) => {
    if (!weights.has(block)) weights.set(block, weightOf(block as MarkedToken));
    return (total += weights.get(block) ?? 0) > MAX_TOKENS;
  });
  return over < 0 ? blocks : [...blocks.slice(0, over), ...asPlainPieces(blocks.slice(over))];
}
