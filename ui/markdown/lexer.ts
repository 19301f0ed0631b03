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
const MATH_LINE = /\n {0,3}(?:\$\$|\\\[|\\begin\{)/g;
/** A footnote, or a line such as `[Note]: important`, defines no link. */
const DEFINITION = /^ {0,3}\[(?!\^)[^\]]+\]:\s*\S*[/.:#]\S/;
const DUNDER = /^__[a-z][a-z\d_]{0,40}?__(?=\.[a-z]|[(/])|^__(?:init|main|name|all|file|dict|proto|tests|pycache)__/;
/** The rest of a Windows path, after its drive. Where the backslashes are doubled, they are escapes after all. */
const WINDOWS_PATH = /^(?:\\[^\s\\*`<>|[\]]+)+/;

let cjkRules: ReturnType<typeof cjkFriendly>["tokenizer"];

export function plainBlock(source: string): Tokens.HTML {
  return { type: "html", raw: source, text: source, block: true, pre: false };
}

/** Whether the marks at the start of `source` belong to a product, a power or a glob, as in `2*3*4` and `src/*.ts`. */
function isOperator(source: string, before: string): boolean {
  if (/^\*\*?\/\*/.test(source) || (/[/*]/.test(before) && /^\*\*?(?:\/|\.\w)/.test(source))) return true;
  return /[a-z\d)*]/i.test(before) && /^(?:\*[a-z\d(]|\*\*\d)/i.test(source);
}

function escapeBars(text: string): string {
  return text.replaceAll(/(?<!\\)\|/g, "\\|");
}

/** A row with too many cells would lose the last ones. Its bars in code and formulas are text, and then those past its last column. */
function fitRow(line: string, columns: number): string {
  const cellsOf = (row: string): string[] =>
    row
      .trim()
      .replaceAll(/^\||(?<!\\)\|$/g, "")
      .split(/(?<!\\)\|/);
  if (cellsOf(line).length <= columns) return line;
  const isShort = line.length <= MAX_INLINE_LENGTH;
  const cells = cellsOf(isShort ? replaceMath(line, escapeBars).replaceAll(/`[^`]+`/g, escapeBars) : line);
  const rest = cells.splice(columns - 1);
  while (rest.length > 1 && rest.at(-1)?.trim() === "") rest.pop();
  return `|${[...cells, rest.join("\\|")].join("|")} |`;
}

class ReplyTokenizer extends Tokenizer {
  hasMath = false;
  usesCjkRules = false;

  override table(source: string): Tokens.Table | undefined {
    const raw = this.rules.block.table.exec(source)?.[0];
    if (raw === undefined) return undefined;
    const lines = raw.split("\n");
    const columns = lines[1]?.trim().split("|").filter(Boolean).length ?? 0;
    if (lines.length * columns > MAX_TABLE_CELLS) return undefined;
    // A head with too many cells makes no table, so it loses nothing.
    const escaped = lines.map((line, at) => (at > 0 || /[`$\\]/.test(line) ? fitRow(line, columns) : line));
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

  /** marked drops a second definition of a name. */
  override def(source: string): Tokens.Def | undefined {
    const definition = super.def(source);
    return definition && DEFINITION.test(definition.raw) && !this.lexer.tokens.links[definition.tag]
      ? definition
      : undefined;
  }

  override inlineText(source: string): Tokens.Text | undefined {
    const name = DUNDER.exec(source)?.[0];
    if (name) return { type: "text", raw: name, text: name };
    const token = super.inlineText(source);
    if (!token || !/\b[A-Z]:$/.test(token.raw.slice(-3))) return token;
    const raw = token.raw + (WINDOWS_PATH.exec(source.slice(token.raw.length))?.[0] ?? "");
    return { ...token, raw, text: raw };
  }

  /** A tag is only text here, so an unclosed `<code>` or `<a>` must not change how the rest is read. */
  override tag(source: string): Tokens.Tag | undefined {
    const { inLink, inRawBlock } = this.lexer.state;
    const tag = super.tag(source);
    Object.assign(this.lexer.state, { inLink, inRawBlock });
    return tag;
  }

  override emStrong(source: string, masked: string, before?: string): Tokens.Em | Tokens.Strong | undefined {
    if (DUNDER.test(source) || isOperator(source, before ?? "")) return undefined;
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
    // `react@19.1.0` is a package, and `git@host:repo` a remote.
    if (
      link?.href.startsWith("mailto:") &&
      (/\.\d[^.]*$/.test(link.raw) || /^:[\w~/]/.test(source.slice(link.raw.length)))
    )
      return undefined;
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
