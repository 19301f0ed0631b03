import { expect, test } from "vitest";
import { MarkdownBlocks, withinBudget } from "../../../ui/markdown/blocks.ts";
import { directionOf } from "../../../ui/markdown/direction.ts";
import { typeset } from "../../../ui/markdown/typeset.ts";

const tex = String.raw;
const read = (text: string, finished = true) => new MarkdownBlocks().of(text, finished);

function all(tokens) {
  return tokens.flatMap((token) => [
    token,
    ...all(token.rows ? [token.header, ...token.rows].flat() : (token.items ?? token.tokens ?? [])),
  ]);
}
const found = (text: string, type: string, field = "text") =>
  all(read(text)).flatMap((token) => (token.type === type ? token[field] : []));

test.each([
  ["Wait 2~4 s and retry 5~8 times.", []],
  ["From ~/a to ~/b, in ~5~ steps", []],
  ["It takes ~~2~4 s~~ 1 s", ["2~4 s"]],
  ["需要2~4秒，重试5~8次，~~不是这样。~~而是", ["不是这样。"]],
])("only double tildes strike out: %s", (text, struck) => expect(found(text, "del")).toEqual(struck));

test.each([
  ["So $x$ and $y_1^2$, the $n$th, $2x + 1$ and $f(x)$?", ["x", "y_1^2", "n", "2x + 1", "f(x)"]],
  [tex`Both \(a*b\) and \( c*d \).`, ["a*b", "c*d"]],
  [tex`It costs $5, where $p = \$5$.`, [tex`p = \$5`]],
  [tex`Spaced $ \alpha + 1 $ and $ x $.`, [tex`\alpha + 1`, "x"]],
  [tex`Inside $$a+b$$ and \[ c = d \] a line`, ["a+b", "c = d"]],
  [tex`\[ S = \{ x \} \\ T \]`, [tex`S = \{ x \} \\ T`]],
  ["$$\na\n=\nb\n- c\n$$", ["a\n=\nb\n- c"]],
  ["Hence:\n\\[\na\n=\nb \\\\[2pt]\n+ c\n\\]\nDone.", ["a\n=\nb \\\\[2pt]\n+ c"]],
  ["1. First:\n   $$\n   a\n   - b\n   $$\n2. Second", ["a\n- b"]],
  ["$$\n\na = b\n\n\\\\ c\n\n$$", ["a = b\n\n\\\\ c"]],
  ["Hence:\n\\[\na\n\n= b\n\\]\nDone.", ["a\n\n= b"]],
  ["- So:\n  $$\n  a\n\n  + b\n  $$", ["a\n\n+ b"]],
  ["\\begin{align}\na &= b\n\n\\end{align}", ["\\begin{align}\na &= b\n\n\\end{align}"]],
  ["$$\n\nThat was a stray sign, and x = 1 here.\n\n$$\ny\n$$", ["y"]],
  ["> $$\n> x\n> $$", ["x"]],
  [tex`设$x$为$\text{速度}$。`, ["x", tex`\text{速度}`]],
  ["| a | b |\n|---|---|\n| $|x|$ | $P(a|b)$ |", ["|x|", "P(a|b)"]],
  ["*see $a*b$ here*", ["a*b"]],
  [
    "So:\n\\begin{align*}\na &= b \\\\\nc &= d\n\\end{align*}\nDone.",
    ["\\begin{align*}\na &= b \\\\\nc &= d\n\\end{align*}"],
  ],
  ["So:\n$$\n\\begin{align}\na\n\\end{align}\n$$", ["\\begin{align}\na\n\\end{align}"]],
])("formulas are found in %j", (text, formulas) => expect(found(text, "math")).toEqual(formulas));

test.each([
  "It costs $5 or $10.",
  "Create it AS\n$$\nBEGIN\n  RETURN 1;\nEND;\n$$\nLANGUAGE plpgsql;",
  "Between $5-$10, $5/$6, US$5 and US$7.",
  "From $5 to 10$ a month, or 5$ and 6$.",
  "Set $HOME and $PATH, or $HOME/$USER:$PATH.",
  "Use ${A}${B}, $(pwd)/$(date) and $a$b.",
  `Quote "$1" and "$@", then read $? and $!.`,
  "Run $ ls and then $ cd my_dir",
  "The PID is $$ and the file is /tmp/a.$$",
  "Prices are $$ or $$$, not $$$$.",
  "Outer$Inner$1 and user$ and data$",
  "价格是$5，折扣后$。",
  "Pass `$a` and `b$`, or $c `d$`.",
  tex`Escaped \$x\$ and \[1\], \[WIP\] or \(as one would say\).`,
  "[route](app/$id/$.tsx) and https://example.com/$a$",
  "```sh\necho $a$ \\(b\\)\n```",
  "|a|b|\n|-|-|\n|$5|$6|",
  "Rated $$ - $$$",
  "Price: $$, Rating: 4, Price: $$",
  "It is $5+$ tax",
  "A $5 fee, 10$.",
  tex`In $HOME\bin or C:\x$ now`,
  tex`find . \( -name a -o -name b \)`,
  tex`sed 's/\(foo\)/\1/'`,
])("there is no formula in %j", (text) => expect(found(text, "math")).toEqual([]));

test.each([
  "Edit __init__.py, pkg/__main__.py and __tests__/a.ts, then call __enter__().",
  "So 2*3*4, a*b*c, (a+b)*(c+d)*2 and a**2 + b**2",
  "Match src/**/*.ts and lib/**/*.js, **/*.md and **/*.txt, or a/*.c and b/*.h",
  tex`Open C:\Users\me\.config\_old now`,
  "Install react@19.1.0 from git@example.com:a/b.git",
  "[^1]: Note",
  "[Note]: important",
])("%j stays as it is written", (text) => {
  expect(read(text)).toMatchObject([{ type: "paragraph", tokens: [{ type: "text", text }] }]);
});

test("emphasis and addresses beside those still work", () => {
  expect(found("**a**/**b**, __bold__, **/api**, ***2 of*** and x**y**", "strong")).toEqual([
    "a",
    "b",
    "bold",
    "/api",
    "2 of",
    "y",
  ]);
  expect(found("(*a*) *b*/*c* 是*d*", "em")).toEqual(["a", "b", "c", "d"]);
  expect(found("Ask me@example.com: now", "link")).toEqual(["me@example.com"]);
});

test("a table's row with too many cells loses none", () => {
  const [{ rows }] = read("| a | b |\n|-|-|\n| `x || y` | or |\n| s | t | u |\n| `p` | `q` | |\n| | v | w |");
  expect(rows.map((row) => row.map(({ text }) => text))).toEqual([
    ["`x || y`", "or"],
    ["s", "t | u"],
    ["`p`", "`q`"],
    ["", "v | w"],
  ]);
});

test("emphasis goes around a formula", () => {
  expect(found("*see $a*b$ here* and **$x_1$**", "em")).toEqual(["see $a*b$ here"]);
  expect(found("**$x_1$** or **$5** and **$6**", "strong")).toEqual(["$x_1$", "$5", "$6"]);
});

test("while a reply streams, no part of a formula shows as text, and no text is taken back", () => {
  const text = tex`Let $x_1 + \alpha$ and \(y^2\) cost $5 in all, as $HOME says.

Hence:
$$
\frac{a}{b}
=
c
- d
$$
and
\[
e^x

= y
+ 1

+ z
- 2
\]

${"```sh\necho $$ \\(\n\necho $a\n```"}
Done with $$z^2$$.`;
  const blocks = new MarkdownBlocks();
  let before = "";
  for (let end = 1; end <= text.length; end++) {
    const tokens = all(blocks.of(text.slice(0, end), false));
    const words = tokens.flatMap((token) => (/text|escape/.test(token.type) && !token.tokens ? token.text : []));
    const shown = words.join("").replaceAll(/[\s`]/g, "");
    expect(shown.slice(0, before.length)).toBe(before);
    before = shown;
  }
  expect(before).toBe("Letandcost$5inall,as$HOMEsays.Hence:andDonewith.");
});

test("a formula that is never closed shows once the reply has ended", () => {
  expect([false, true].map((finished) => read("So $$x^2", finished)[0]?.raw)).toEqual(["So ", "So $$x^2"]);
});

test.each([
  ["```mermaid", true],
  ["```mermaid\ngraph TD\n``", true],
  ["- In a list:\n  ```mermaid\n  graph TD\n", true],
  ["```mermaid\ngraph TD\n```\n", false],
])("whether the streamed block %j is unclosed", (text, unclosed) => {
  expect(all(read(text, false)).find(({ type }) => type === "code").unclosed).toBe(unclosed);
});

test("a message has a limited number of formulas and diagrams", () => {
  const drawn = (block: string) => withinBudget(read(block.repeat(10_000))).filter(({ raw }) => raw === block.trim());
  expect(drawn("```mermaid\npie\n```\n\n").length).toBe(49);
  expect(drawn("$$x+y$$\n\n").length).toBeLessThan(4000);
});

test("a formula becomes MathML without links, ids or images", () => {
  const markup = (source: string) => JSON.stringify(typeset({ tex: source, display: true }));
  expect(markup(tex`\frac{a}{b}`)).toContain('"tag":"mfrac"');
  expect(markup(tex`x \tag{1} \label{composer} \ref{composer}`)).not.toMatch(/"(id|href|a)"/);
  for (const command of [tex`\href{https://example.com}{x}`, tex`\includegraphics{a.png}`, tex`\style{top:0}{x}`])
    expect(() => markup(command)).toThrow(/Unsupported|trust/);
  expect(() => markup(tex`\def\a{\a\a}\a`)).toThrow(/Too many expansions/);
  expect(() => markup(tex`\def\a{x+x+x+x+x+}\def\b{\a\a\a\a\a\a\a\a}\b\b\b\b\b\b\b\b\b`)).toThrow(/too large/);
});

test.each([
  ["**提示：**请先保存文件。", "提示："],
  ["これは**「重要」**です。", "「重要」"],
  ["**스크립트(script)**는 실행됩니다", "스크립트(script)"],
  ["请运行**`npm test`**命令", "`npm test`"],
  ["- 见**[文档](https://example.com)**了解", "[文档](https://example.com)"],
])("bold works beside CJK text: %s", (text, bold) => expect(found(text, "strong")).toEqual([bold]));

test.each([
  ["见https://example.com/docs，然后运行。", "https://example.com/docs"],
  ["（https://example.com/a?b=1）を参照", "https://example.com/a?b=1"],
  ["打开http://localhost:3000查看", "http://localhost:3000"],
  ["「https://zh.wikipedia.org/wiki/C语言」。", "https://zh.wikipedia.org/wiki/C语言"],
  ["**https://example.com**。", "https://example.com"],
  ["راجع https://example.com/a، ثم", "https://example.com/a"],
  ["[notes](docs/my notes.md:3) (a b.c)", "docs/my notes.md:3"],
  [tex`[config](C:\Users\me\.config\_a.json)`, tex`C:\Users\me\.config\_a.json`],
  ['[titled](a.md "See b.md")', "a.md"],
])("the link in %s", (text, address) => expect(found(text, "link", "href")).toEqual([address]));

test.each([
  ["פתחתי את main.ts היום!", "rtl"],
  ["React هي مكتبة لبناء الواجهات", "rtl"],
  ["`npm run build --watch` מריץ", "rtl"],
  ["- אחד\n- שניים", "rtl"],
  ["| שם |\n|---|\n| ערך |", "rtl"],
  ["The word שלום means peace.", undefined],
  ["שלום is how one says hello there.", undefined],
])("the direction of %j", (text, direction) => expect(directionOf(read(text)[0])).toBe(direction));

test("a group of a regular expression is no formula", () => {
  expect(found(tex`It matches \(\d+\) and \(\w\), but not \(\delta + 1\).`, "math")).toEqual([tex`\delta + 1`]);
});
