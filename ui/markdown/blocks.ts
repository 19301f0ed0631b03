import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens, type TokensList } from "marked";

// Past these bounds text stays plain, so that no reply can freeze the page.
/** The inline rules take quadratic time on some input. */
const MAX_INLINE_LENGTH = 20_000;
const MAX_DEPTH = 16;
/** Short rows are filled up, so a few kilobytes can ask for millions of cells. */
const MAX_TABLE_CELLS = 20_000;
/** The limit for a whole message. */
const MAX_TOKENS = 20_000;
/** A list or table that is still growing past this length is read again only each time it has grown by a quarter. */
const MAX_OPEN_LENGTH = 10_000;
const PLAIN_PIECE_LENGTH = 5000;
/** A code block has a head, a button and an observer. */
const CODE_WEIGHT = 20;

function plainBlock(source: string): Tokens.HTML {
  return { type: "html", raw: source, text: source, block: true, pre: false };
}

class BoundedTokenizer extends Tokenizer {
  override table(source: string): Tokens.Table | undefined {
    const lines = this.rules.block.table.exec(source)?.[0].split("\n") ?? [];
    const columns = lines[1]?.split("|").filter(Boolean).length ?? 0;
    return lines.length > 0 && lines.length * columns <= MAX_TABLE_CELLS ? super.table(source) : undefined;
  }

  /** A tag is only text here, so an unclosed `<code>` or `<a>` must not change how the rest is read. */
  override tag(source: string): Tokens.Tag | undefined {
    const { inLink, inRawBlock } = this.lexer.state;
    const tag = super.tag(source);
    Object.assign(this.lexer.state, { inLink, inRawBlock });
    return tag;
  }
}

class BoundedLexer extends Lexer {
  #depth = 0;

  override blockTokens(source: string, tokens?: Token[], clipped?: boolean): Token[];
  override blockTokens(source: string, tokens?: TokensList, clipped?: boolean): TokensList;
  override blockTokens(source: string, tokens: Token[] = [], clipped?: boolean): Token[] {
    if (this.#depth < MAX_DEPTH) return this.#deeper(() => super.blockTokens(source, tokens, clipped));
    tokens.push(plainBlock(source));
    return tokens;
  }

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    if (this.#depth < MAX_DEPTH && source.length <= MAX_INLINE_LENGTH)
      return this.#deeper(() => super.inlineTokens(source, tokens));
    tokens.push({ type: "text", raw: source, text: source });
    return tokens;
  }

  #deeper(read: () => Token[]): Token[] {
    this.#depth++;
    const tokens = read();
    this.#depth--;
    return tokens;
  }
}

function lex(source: string): TokensList {
  try {
    return new BoundedLexer({ gfm: true, tokenizer: new BoundedTokenizer() }).lex(source);
  } catch {
    // A pattern has run out of stack.
    return Object.assign([plainBlock(source)], { links: {} });
  }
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
    const tokens = lex(rest);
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
    this.#longRead = isLong ? { text, blocks, goodUntil: text.length + raw.length / 4 } : undefined;
    return blocks;
  }
}

const weights = new WeakMap<Token, number>();

function weightOf(token: MarkedToken | Tokens.TableCell): number {
  if ("type" in token && token.type === "code") return CODE_WEIGHT;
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
