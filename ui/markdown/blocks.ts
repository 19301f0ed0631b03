import { Lexer, type Token } from "marked";

/** The inline rules take quadratic time on some input, so a longer paragraph stays plain text. */
const MAX_INLINE_LENGTH = 20_000;

class BoundedLexer extends Lexer {
  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    if (source.length <= MAX_INLINE_LENGTH) return super.inlineTokens(source, tokens);
    tokens.push({ type: "text", raw: source, text: source });
    return tokens;
  }
}

function lex(source: string): Token[] {
  try {
    return new BoundedLexer({ gfm: true }).lex(source);
  } catch {
    // Nesting deeper than the stack.
    return [{ type: "html", raw: source, text: source, block: true, pre: false }];
  }
}

/** The blocks of a text that grows. A block that later text can no longer change is parsed once and stays the same object. */
export class MarkdownBlocks {
  #settled: Token[] = [];
  #settledText = "";

  /** `finished`: no more text will come. */
  of(given: string, finished: boolean): Token[] {
    const text = given.includes("\r") ? given.replaceAll(/\r\n?/g, "\n") : given;
    // A link's definition may come long after its use.
    const needsWhole = finished && /^ {0,3}\[[^\]\n]+\]:/m.test(text);
    if (needsWhole || !text.startsWith(this.#settledText)) {
      this.#settled = [];
      this.#settledText = "";
    }
    const rest = text.slice(this.#settledText.length);
    const tokens = lex(rest);
    const blocks = [...this.#settled, ...tokens];

    // The last block is still growing, and until its first line is whole it may yet turn out to continue the one before.
    const last = tokens.findLastIndex(({ type }) => type !== "space");
    const before = tokens.slice(0, Math.max(0, last));
    const open = tokens[last]?.raw.trimEnd().includes("\n")
      ? before.length
      : before.findLastIndex(({ type }) => type !== "space");
    const closed = tokens.slice(0, Math.max(0, open));
    const closedText = closed.map(({ raw }) => raw).join("");
    if (rest.startsWith(closedText)) {
      this.#settled = this.#settled.concat(closed);
      this.#settledText += closedText;
    }
    return blocks;
  }
}
