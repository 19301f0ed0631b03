import * as fc from "fast-check";
import { expect, test } from "vitest";
import { mergeTexts } from "../../../kits/files/merge.ts";

const both = (mine: string, theirs: string) => `<<<<<<< Your text\n${mine}=======\n${theirs}>>>>>>> On disk\n`;

test.each([
  ["separate lines", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\nd\n", "A\nb\nC\nd\n"],
  ["the same change on both sides", "a\nb\nc\n", "A\nb\nc\n", "A\nb\n", "A\nb\n"],
  ["one line on both sides", "a\nb\nc\n", "a\nmine\nc\n", "a\ntheirs\nc\n", `a\n${both("mine\n", "theirs\n")}c\n`],
  ["an edit of a removed line", "a\nb\nc\n", "a\nB\nc\n", "a\nc\n", `a\n${both("B\n", "")}c\n`],
  ["additions in one place", "a\n", "a\nb\n", "a\nc\n", `a\n${both("b\n", "c\n")}`],
  ["an unknown base", undefined, "A\nb\nc\n", "a\nb\nc\nd\n", `${both("A\n", "a\n")}b\nc\n${both("", "d\n")}`],
])("a merge handles %s", (_, base, mine, theirs, merged) => expect(mergeTexts(base, mine, theirs)).toBe(merged));

test("a merge applies a one-sided change in full, and loses no new line of either side", async () => {
  const textOf = (own: string) => fc.array(fc.constantFrom("a", "b", "", own)).map((lines) => lines.join("\n"));
  const count = (text: string, word: string) => text.split(word).length;
  const holds = fc.property(textOf("c"), textOf("mine"), textOf("theirs"), (base, mine, theirs) => {
    expect([mergeTexts(base, mine, base), mergeTexts(base, base, theirs)]).toEqual([mine, theirs]);
    expect(mergeTexts(base, mine, mine)).toBe(mine);
    for (const merged of [mergeTexts(base, mine, theirs), mergeTexts(undefined, mine, theirs)])
      expect([count(merged, "mine"), count(merged, "theirs")]).toEqual([count(mine, "mine"), count(theirs, "theirs")]);
  });
  await fc.assert(holds, { seed: 17, numRuns: 500 });
});

test("an edit outside thousands of changed lines still merges", () => {
  const file = (top: string, word: string) => `${top}\nkept\n${`${word}\n`.repeat(3000)}`;
  expect(mergeTexts(file("top", "old"), file("mine", "old"), file("top", "new"))).toBe(file("mine", "new"));
});
