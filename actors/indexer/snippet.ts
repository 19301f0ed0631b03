// The words around a search hit, as the transcript shows them.

const BEFORE = 40;
const LENGTH = 180;
/** Enough text on either side to include the closing half of any Markdown syntax. */
const MARGIN = 400;

// A parser would need the whole message, for each of a hundred hits at each keystroke.
const FENCE = /^(?:```|~~~)[^`\n]*$/gm;
const LINE_MARK = /^(?:> ?)*(?:#{1,6} |[-*+] (?:\[[ x]\] )?)?/;
const RULE = /^[-|: ]{3,}$/;
const INLINE =
  /(`{1,3})(?<code>.+?)\1|!?\[(?<label>[^[\]]+)\]\([^ )]+\)|(?<![\w*/])(?<mark>\*{1,3}|~~)(?<words>[^\s*/](?:.*?[^\s*/])??)\k<mark>(?![\w*/])/g;

function withoutInlineMarks(line: string): string {
  return line.replaceAll(INLINE, (...match: unknown[]) => {
    const { code, label, words } = match.at(-1) as Partial<Record<string, string>>;
    return code ?? withoutInlineMarks(label ?? words ?? "");
  });
}

function plainLine(line: string): string {
  if (RULE.test(line)) return "";
  const cells = /^\|(.*)\|$/.exec(line)?.[1]?.replaceAll(" | ", " · ");
  return withoutInlineMarks(cells ?? line.replace(LINE_MARK, ""));
}

function plain(markdown: string, startsInCode: boolean): string {
  const parts = markdown.split(FENCE).map((part, index) => {
    const isCode = startsInCode === (index % 2 === 0);
    return isCode ? part : part.split(/ ?\n/).map(plainLine).join(" ");
  });
  return parts.join(" ").replaceAll(/\s+/g, " ").trim();
}

const indexIn = (text: string, query: string): number => text.toLowerCase().indexOf(query.toLowerCase());

/** `text` has one character for each run of white space. Markdown syntax stays in a title, or if the query has it. */
export function snippetOf(text: string, query: string, isMarkdown: boolean): string {
  const flat = text.replaceAll("\n", " ");
  const found = indexIn(flat, query);
  const [from, to] = [Math.max(0, found - MARGIN), found + query.length + MARGIN];
  const startsInCode = (text.slice(0, from).match(FENCE)?.length ?? 0) % 2 === 1;
  const read = isMarkdown ? plain(text.slice(from, to), startsInCode) : "";
  const near = indexIn(read, query) >= 0 ? read : flat.slice(from, to);

  const start = Math.max(0, indexIn(near, query) - BEFORE);
  const end = start + Math.max(LENGTH, BEFORE + query.length);
  const middle = near.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
  return `${from + start > 0 ? "…" : ""}${middle}${end < near.length || to < text.length ? "…" : ""}`;
}
