// Tells formulas from the prices, shell variables and escaped brackets that share their delimiters.

/** A longer formula stays text. */
const MAX_FORMULA_LENGTH = 5000;
/** While a reply streams, this much text after a single `$` is held back in case a second one closes it. */
const MAX_HELD_INLINE_LENGTH = 200;

export interface MathToken {
  readonly type: "math";
  readonly raw: string;
  /** The TeX, without its delimiters. */
  readonly text: string;
  readonly display: boolean;
}

const BLANK_LINE = /\n *\n/;

/** TeX up to the first unescaped `end`. Only a formula that has its lines to itself may hold a blank one. */
function texUntil(end: string, isBlock = false): string {
  return String.raw`((?:(?!${end}${isBlock ? "" : `|${BLANK_LINE.source}`})(?:[^\\\x60]|\\[^])){1,${MAX_FORMULA_LENGTH}})`;
}

function displayed(isBlock: boolean): string {
  const dollars = String.raw`\$\$${texUntil(String.raw`\$\$`, isBlock)}\$\$`;
  return String.raw`(?:${dollars}|\\\[${texUntil(String.raw`\\[[\]]`, isBlock)}\\\])`;
}

const BLOCK = new RegExp(String.raw`^ {0,3}${displayed(true)}[ \t]*(?=\n|$)`);
/** An environment such as `align` needs no delimiters around it. */
const BEGIN = String.raw`\\begin\{((?:align|equation|gather|multline)\*?)\}`;
const ENVIRONMENT = new RegExp(
  String.raw`^ {0,3}(${BEGIN}${texUntil(String.raw`\\end\{\2\}`, true)}\\end\{\2\})[ \t]*(?=\n|$)`,
);
const BLOCK_OPENER = new RegExp(String.raw`(?<=^ {0,3})(?:\$\$|\\\[|${BEGIN})`, "gm");
const DISPLAY = new RegExp(`^${displayed(false)}`);
const PARENTHESES = new RegExp(String.raw`^\\\(${texUntil(String.raw`\\[()]`)}\\\)`);
/** A `$` before a digit or a name starts the next price or variable, unless the name is the ending of "$n$th". */
const DOLLARS = new RegExp(String.raw`^\$${texUntil(String.raw`[$\n]`)}\$(?=(?:th|s)\b|[^\w{($]|$)`);

const TEX_COMMAND = /\\[a-z]|\^/i;
/** SQL quotes a function's body with `$$`. */
const SQL = /^(?![^]*\\)\s*(?:BEGIN|DECLARE|SELECT|INSERT|UPDATE|DELETE|WITH)\s/i;
const REGEX_CLASS = /\\[dswDSW](?:[+*?]|\{\d[\d,]*\}|$)/;
const WORDS =
  /\s(?!mod|log|sin|cos|tan|exp|max|min)[a-z]{2,}\s|\s(?:-[a-z]{4,}|[a-z]{3,},)\s|[a-z]{3}\s+[a-z]{3}|[^\P{L}\p{sc=Latin}\p{sc=Greek}\p{sc=Common}]|"/iu;

function readsAsWords(tex: string): boolean {
  return !TEX_COMMAND.test(tex) && !tex.includes("_{") && WORDS.test(tex);
}

/** What lies between two prices or variables often starts with punctuation or ends in an operator, as no formula does. */
function isFragment(tex: string): boolean {
  return /^\s*(?:[,;:]|\.[a-z]|[A-Z_]{4,}\\)|[\da-z][+–-]$/.test(tex) && !/\\[a-z]+[+-]$/.test(tex);
}

function isTexBetweenDollars(tex: string): boolean {
  if (readsAsWords(tex) || isFragment(tex) || /[^\\][/:(,=]$|^\{\w+\}\W?$|^[A-Z_]{3,}\W$/.test(tex)) return false;
  const [opensWithSpace, endsWithSpace] = [/^\s/.test(tex), /\s$/.test(tex)];
  if (opensWithSpace !== endsWithSpace) return false;
  return !opensWithSpace || TEX_COMMAND.test(tex) || /^ [a-z]( | ?[_=(].*)$/i.test(tex);
}

/** Stray delimiters can be paragraphs apart, with prose, headings or other formulas between them. */
function isProse(paragraph: string): boolean {
  return readsAsWords(paragraph) || /(?<!\\)\$|^ *(#+ |~~~)|[a-z]{3}[:.]\s*$/im.test(paragraph);
}

function tokenOf(raw: string, tex: string, display: boolean): MathToken | undefined {
  const text = tex.trim();
  if (BLANK_LINE.test(tex) && (!/[\\^_=+<>]/.test(tex) || tex.split(BLANK_LINE).some(isProse))) return undefined;
  return text && !SQL.test(tex) && !REGEX_CLASS.test(text) ? { type: "math", raw, text, display } : undefined;
}

export function mayHoldMath(text: string): boolean {
  return /\$|\\(?:[([]|begin\{)/.test(text);
}

/** The formula that has the first lines of `source` to itself. */
export function blockMathAt(source: string): MathToken | undefined {
  const [lines, environment = ""] = ENVIRONMENT.exec(source) ?? [];
  if (lines !== undefined) return tokenOf(lines, environment, true);
  const [raw, dollars, brackets] = BLOCK.exec(source) ?? [];
  const tex = dollars ?? brackets ?? "";
  if (raw === undefined) return undefined;
  // `\[WIP\]` is how Markdown escapes brackets.
  const isEscaped = brackets !== undefined && /^(\w[\w -]+|\d)$/.test(tex);
  return isEscaped || (!tex.includes("\n") && readsAsWords(tex)) ? undefined : tokenOf(raw, tex, true);
}

/** The formula at the start of `source`. `before` is the text that precedes it. */
export function inlineMathAt(source: string, before: string): MathToken | undefined {
  if (source.startsWith("\\(")) {
    const [raw, tex = ""] = PARENTHESES.exec(source) ?? [];
    // As in `s/\(name\)/\1/`.
    const isGroup = /[/^]$/.test(before) && /^[a-z]{3,}$|[.\]]\*/.test(tex);
    return raw && !isGroup && !readsAsWords(tex) ? tokenOf(raw, tex, false) : undefined;
  }
  if (source.startsWith("\\[") || source.startsWith("$$")) {
    const [raw, dollars, brackets] = DISPLAY.exec(source) ?? [];
    const tex = dollars ?? brackets ?? "";
    const isTex =
      dollars === undefined
        ? TEX_COMMAND.test(tex) || /[=<>+]|_\{/.test(tex)
        : /^(?!\$)[^]*[\p{L}\d]/u.test(tex) && !isFragment(tex);
    return raw && isTex && !readsAsWords(tex) ? tokenOf(raw, tex, true) : undefined;
  }
  // As in `US$5` and `Outer$Inner`.
  if (!source.startsWith("$") || /[a-z\d$]/i.test(before.slice(-1))) return undefined;
  const [raw, tex = ""] = DOLLARS.exec(source) ?? [];
  return raw && isTexBetweenDollars(tex) ? tokenOf(raw, tex, false) : undefined;
}

/** Goes through the formulas of a text, and the delimiters that open none. Code spans and escapes are passed over. */
function* delimitersIn(text: string): Generator<{ at: number; math: MathToken | undefined }> {
  const marks = /(`+)[^]*?(?:\1|$)|\\[^([]|\\[([]?|\$\$?/g;
  for (let mark; (mark = marks.exec(text));) {
    if (!/^(\$|\\[([]|\\$)/.test(mark[0])) continue;
    const rest = text.slice(mark.index);
    const math = blockMathAt(rest) ?? inlineMathAt(rest, text.charAt(mark.index - 1));
    if (math) marks.lastIndex = mark.index + math.raw.length;
    yield { at: mark.index, math };
  }
}

/** Replaces each formula of a text, delimiters included. */
export function replaceMath(text: string, replace: (source: string) => string): string {
  let [result, done] = ["", 0];
  for (const { at, math } of delimitersIn(text)) {
    if (!math) continue;
    result += text.slice(done, at) + replace(math.raw);
    done = at + math.raw.length;
  }
  return result + text.slice(done);
}

function mayBecomeMath(rest: string, before: string): boolean {
  if (rest === "\\") return true;
  const [, opener = "", tex = ""] = /^(\$\$?|\\[([])([^]*)/.exec(rest) ?? [];
  if (tex.includes("`") || (readsAsWords(tex) && !tex.startsWith("\n"))) return false;
  if (opener !== "$") return !tex.includes(opener === "$$" ? "$$" : opener === "\\(" ? "\\)" : "\\]");
  return tex.length < MAX_HELD_INLINE_LENGTH && !/[$\n]/.test(tex) && !/[a-z\d]/i.test(before);
}

/** Where a block formula starts that has a blank line and is still open. Its paragraphs must not be settled as text. */
function openBlockIn(text: string): number | undefined {
  const formulas = [...delimitersIn(text)];
  for (const { 0: opener, 1: name, index } of text.matchAll(BLOCK_OPENER)) {
    const isDelimiter = name !== undefined || formulas.some(({ at, math }) => at === index && !math);
    const tex = text.slice(index + opener.length);
    const closer = name ? `\\end{${name}}` : opener === "$$" ? opener : "\\]";
    if (!isDelimiter || tex.includes(closer) || tex.includes("`")) continue;
    const finished = tex.split(BLANK_LINE).slice(0, -1);
    if (finished.length > 0 && !finished.some(isProse)) return index;
  }
  return undefined;
}

/** How many characters at the end of a growing text are the start of a formula that has not been closed yet. */
export function openMathLength(text: string): number {
  const end = text.slice(-MAX_FORMULA_LENGTH);
  if (!mayHoldMath(end) && !end.endsWith("\\")) return 0;
  const block = BLANK_LINE.test(end) ? openBlockIn(end) : undefined;
  if (block !== undefined) return end.length - block;
  const paragraph = end.split(/\n *\n|^[ >]*(?:```|~~~).*/m).at(-1) ?? "";
  for (const { at, math } of delimitersIn(paragraph))
    if (!math && mayBecomeMath(paragraph.slice(at), paragraph.charAt(at - 1))) return paragraph.length - at;
  return 0;
}
