// marked's lexer, with bounds on its work and with the rules for what models write beyond GitHub's Markdown.
import { Lexer, type MarkedOptions, type Token, Tokenizer, type Tokens, type TokensList } from "marked";
import cjkFriendly from "marked-cjk-friendly";
import { blockMathAt, inlineMathAt, mayHoldMath, replaceMath } from "./math-syntax.ts";

// Past these bounds text stays plain, so that no reply can freeze the page.
/** The inline rules take quadratic time on some input. */
const MAX_INLINE_LENGTH = 20_000;
const MAX_DEPTH = 16;
/** Short rows are filled up, so a few kilobytes can ask for millions of cells. */
const MAX_TABLE_CELLS = 20_000;
/** The CJK rules search the rest of the paragraph from each mark, so one with more marks gets the ordinary rules. */
const MAX_CJK_MARKS = 200;

const CJK = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\uff01-\uff65]/u;
/** Chinese and Japanese put no space after an address. It ends at their punctuation, or where its host name does. */
const ADDRESS_END =
  /[\u3000-\u3004\u3008-\u301f\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65“”‘’…—،؛؟]|(?<=^(?:\w+:\/\/)?[\w.:@-]*[a-z\d])[\u3040-\ud7ff]/iu;
/** Markdown allows no space in an address, but models write paths as they are. */
const LINK_WITH_SPACES = /^\[([^[\]\n]{1,500})\]\(([^()<>"\n]{0,500}\.[a-z]\w*(?:[:#][-:\w]+)?)\)/i;
const MATH_LINE = /\n {0,3}(?:\$\$|\\\[)/g;

let cjkRules: ReturnType<typeof cjkFriendly>["tokenizer"];

export function plainBlock(source: string): Tokens.HTML {
  return { type: "html", raw: source, text: source, block: true, pre: false };
}

class ReplyTokenizer extends Tokenizer {
  hasMath = false;
  usesCjkRules = false;

  override table(source: string): Tokens.Table | undefined {
    const raw = this.rules.block.table.exec(source)?.[0];
    if (raw === undefined) return undefined;
    const lines = raw.split("\n");
    const columnsOf = (line = ""): number => line.trim().split("|").filter(Boolean).length;
    const columns = columnsOf(lines[1]);
    if (lines.length * columns > MAX_TABLE_CELLS) return undefined;
    if (!this.hasMath) return super.table(source);
    // The bars of `$|x|$` would end its cell, and the cells past the last column would be dropped.
    const escaped = lines.map((line) =>
      columnsOf(line) > columns && line.length <= MAX_INLINE_LENGTH
        ? replaceMath(line, (math) => math.replaceAll(/(?<!\\)\|/g, "\\|"))
        : line,
    );
    const table = super.table(escaped.join("\n"));
    return table && { ...table, raw: lines.slice(0, table.raw.split("\n").length).join("\n") };
  }

  /** A line of a formula may be a lone `=`, which would underline the text before it. */
  override lheading(source: string): Tokens.Heading | undefined {
    return super.lheading(this.#untilMath(source));
  }

  override paragraph(source: string): Tokens.Paragraph | undefined {
    return super.paragraph(this.#untilMath(source));
  }

  /** Cuts `source` where a formula interrupts its first paragraph. Looking ahead in growing steps keeps this linear. */
  #untilMath(source: string): string {
    if (!this.hasMath) return source;
    for (let length = 256; ; length *= 8) {
      const paragraph = this.rules.block.paragraph.exec(source.slice(0, length))?.[0] ?? "";
      const math = paragraph.matchAll(MATH_LINE).find(({ index }) => blockMathAt(source.slice(index + 1)));
      if (math) return source.slice(0, math.index);
      if (paragraph.length < length - 1) return source;
    }
  }

  /** A tag is only text here, so an unclosed `<code>` or `<a>` must not change how the rest is read. */
  override tag(source: string): Tokens.Tag | undefined {
    const { inLink, inRawBlock } = this.lexer.state;
    const tag = super.tag(source);
    Object.assign(this.lexer.state, { inLink, inRawBlock });
    return tag;
  }

  override emStrong(source: string, masked: string, before?: string): Tokens.Em | Tokens.Strong | undefined {
    if (!this.usesCjkRules) return super.emStrong(source, masked, before);
    return (cjkRules ??= cjkFriendly().tokenizer)?.emStrong?.call(this, source, masked, before) || undefined;
  }

  /** A single tilde means "about" or a range, as in "2~4 s". */
  override del(source: string, masked: string, before?: string): Tokens.Del | undefined {
    if (!source.startsWith("~~")) return undefined;
    if (!this.usesCjkRules) return super.del(source, masked, before);
    return (cjkRules ??= cjkFriendly().tokenizer)?.del?.call(this, source, masked, before) || undefined;
  }

  override url(source: string): Tokens.Link | undefined {
    const link = super.url(source);
    const end = link?.raw.search(ADDRESS_END) ?? -1;
    return end < 0 ? link : super.url(source.slice(0, end));
  }

  override link(source: string): Tokens.Link | Tokens.Image | undefined {
    const [raw, text, path = ""] = LINK_WITH_SPACES.exec(source) ?? [];
    // In a Windows path, the backslash of `\.config` is no escape.
    if (!raw || !/ |^[a-z]:\\[^\\]/i.test(path)) return super.link(source);
    const link = super.link(`[${text}](#)`);
    return link && { ...link, raw, href: path.trim() };
  }
}

class ReplyLexer extends Lexer {
  readonly #tokenizer: ReplyTokenizer;
  #depth = 0;

  constructor(hasMath: boolean) {
    const tokenizer = new ReplyTokenizer();
    super({ gfm: true, tokenizer, ...(hasMath && MATH_RULES) });
    this.#tokenizer = Object.assign(tokenizer, { hasMath });
  }

  override blockTokens(source: string, tokens?: Token[], clipped?: boolean): Token[];
  override blockTokens(source: string, tokens?: TokensList, clipped?: boolean): TokensList;
  override blockTokens(source: string, tokens: Token[] = [], clipped?: boolean): Token[] {
    if (this.#depth < MAX_DEPTH) return this.#deeper(() => super.blockTokens(source, tokens, clipped));
    tokens.push(plainBlock(source));
    return tokens;
  }

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    if (this.#depth >= MAX_DEPTH || source.length > MAX_INLINE_LENGTH) {
      tokens.push({ type: "text", raw: source, text: source });
      return tokens;
    }
    if (this.#depth === 0)
      this.#tokenizer.usesCjkRules = CJK.test(source) && (source.match(/[*_~]/g)?.length ?? 0) <= MAX_CJK_MARKS;
    return this.#deeper(() => super.inlineTokens(source, tokens));
  }

  #deeper(read: () => Token[]): Token[] {
    this.#depth++;
    const tokens = read();
    this.#depth--;
    return tokens;
  }
}

const MATH_RULES: MarkedOptions = {
  extensions: {
    renderers: {},
    childTokens: {},
    block: [blockMathAt],
    inline: [(source, tokens) => inlineMathAt(source, tokens.at(-1)?.raw ?? "")],
    startInline: [(source) => source.indexOf("$")],
  },
  // The `*` and `_` in a formula close no emphasis that began before it.
  hooks: {
    emStrongMask: (text) => replaceMath(text, ({ length }) => `[${"a".repeat(length - 2)}]`),
  } as MarkedOptions["hooks"],
};

export function lex(source: string): TokensList {
  try {
    return new ReplyLexer(mayHoldMath(source)).lex(source);
  } catch {
    // A pattern has run out of stack.
    return Object.assign([plainBlock(source)], { links: {} });
  }
}
