import * as fc from "fast-check";
import { expect, test } from "vitest";
import { MarkdownBlocks, withinBudget } from "../../../ui/markdown/blocks.ts";
import { spokenText } from "../../../ui/markdown/spoken.ts";

const whole = (text: string) => new MarkdownBlocks().of(text, true);
/** White space between blocks may go to either side, and draws nothing. */
const drawn = (tokens: unknown) =>
  JSON.parse(JSON.stringify(tokens, (key, value) => (key === "raw" ? undefined : value))).filter(
    ({ type }: { type: string }) => type !== "space",
  );
const count = (tokens: unknown, type: string) => JSON.stringify(tokens).split(`"type":"${type}"`).length - 1;

const LINES = [
  ["", "", "", " ", "words", "more *words*", "**open", "close**", "`code`", "trailing  ", "https://example.com"],
  ["# Title", "#tag", "===", "---", "***", "- item", "* item", "-", "1. one", "12) two", "2", "- [x] done"],
  ["  - nested", "  indented", "    code", "\ttab", "> quote", ">", "> - quoted", "```", "```ts", "~~~", "  ```"],
  ["| a | b |", "|---|--:|", "a | b", "-|-", "<div>", "</div>", "x <code>", 'x <a href="y">', "<!--", "-->", "<pre>"],
  ["[label]", "[label]: https://example.com", '"title"', "> [label]: /quoted", "a &amp; b"],
  ["$$", "$$x$$", "\\[", "\\]", "=", "$a", "b$", "\\(x\\)", "| $|x|$ | b |"],
].flat();

test("a text that arrives in pieces gives the same blocks as the whole text", async () => {
  const texts = fc
    .tuple(fc.array(fc.constantFrom(...LINES), { maxLength: 14, size: "max" }), fc.constantFrom("\n", "\n", "\r\n"))
    .map(([lines, ending]) => lines.join(ending));
  await fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 12 }), (text, step) => {
      const blocks = new MarkdownBlocks();
      for (let end = step; end < text.length; end += step) blocks.of(text.slice(0, end), false);
      expect(drawn(blocks.of(text, true))).toEqual(drawn(whole(text)));
    }),
    { seed: 4, numRuns: 3000 },
  );
});

test("a finished block is parsed only once", () => {
  const blocks = new MarkdownBlocks();
  const [first] = blocks.of("One.\n\nTwo.\n\nThr", false);
  expect(blocks.of("One.\n\nTwo.\n\nThree.\n\nFour.", true)[0]).toBe(first);
});

test("a very long list is not parsed again for each new line, and loses no line", () => {
  const blocks = new MarkdownBlocks();
  const lists = new Set();
  let text = "- an item\n".repeat(2000);
  for (let line = 0; line < 1000; line++) {
    const shown = blocks.of((text += "- an item\n"), false);
    lists.add(shown[0]);
    expect(shown.map(({ raw }) => raw).join("").length).toBe(text.length);
  }
  expect(lists.size).toBe(2);
  expect(blocks.of(text, true)).toEqual([...whole(text)]);
});

test("a text that is replaced is parsed again", () => {
  const blocks = new MarkdownBlocks();
  blocks.of("One.\n\nTwo.\n\nThree.", false);
  expect(drawn(blocks.of("# Other", true))).toMatchObject([{ type: "heading", text: "Other" }]);
});

test("an unclosed tag does not change the text after it", () => {
  expect(count(whole('Use <a href="x"> or <code>.\n\nSee https://example.com'), "link")).toBe(1);
});

test.each([
  ["blockquote", `${">".repeat(5000)} core`],
  ["list", `${"- ".repeat(5000)}core`],
  ["strong", `${"*".repeat(200)}core${"*".repeat(200)}`],
])("the nesting of a %s is bounded, and its text is kept", (type, text) => {
  expect(count(whole(text), type)).toBe(16);
  expect(spokenText(text)).toContain("core");
});

test("a table that would have millions of cells is not parsed as a table", () => {
  const table = (size: number) => `${"|a".repeat(size)}\n${"|-".repeat(size)}\n${"b\n".repeat(size)}`;
  expect([count(whole(table(100)), "table"), count(whole(table(3000)), "table")]).toEqual([1, 0]);
});

test("beyond the parsing budget, the rest of a message is plain text, in pieces that do not change as it grows", () => {
  const text = "*a*\n\n".repeat(10_000);
  const growing = new MarkdownBlocks();
  const blocks = withinBudget(growing.of(text, false));
  const later = withinBudget(growing.of(`${text}More`, false));
  expect(count(blocks, "html")).toBe(5);
  expect(
    later
      .filter((block) => !blocks.includes(block))
      .map(({ raw }) => raw)
      .join("").length,
  ).toBeLessThan(5100);
  expect(count(blocks, "paragraph")).toBe(5000);
  expect(blocks.map(({ raw }) => raw).join("")).toBe(text);
});

test("a reply is read aloud without its Markdown syntax, and with a pause after each heading and item", () => {
  const reply = "## Done\nI fixed **two** [bugs](https://example.com):\n\n- in `a.ts`\n- in b\n\n```ts\nlet a;\n```";
  expect(spokenText(reply)).toBe("Done. I fixed two bugs: in a.ts. in b. Code block.");
});
