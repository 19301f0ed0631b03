import * as fc from "fast-check";
import { expect, test } from "vitest";
import { chipFor, mentionFor, piecesOf, plainText, wholeChips } from "../../../machines/client/composer/chips.ts";

test("a chip never wraps across lines, and is sent as its label", () => {
  expect(chipFor("my screen-shot.png")).not.toMatch(/[ -]/);
  expect(plainText(`See ${chipFor("my screen-shot.png")}.`)).toBe("See [my screen-shot.png].");
});

test("chips, mentions and the chosen skill are highlighted, but email addresses and other dollar signs are not", () => {
  const text = `${chipFor("a @b")} me@example.org @src/a.ts, ${mentionFor("b c.md")} $other $tidy`;
  const marked = piecesOf(text, "tidy").filter(({ kind }) => kind !== "text");
  expect(marked.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    "chip a @b",
    "mention src/a.ts",
    "mention b c.md",
    "skill tidy",
  ]);
});

test("a range that splits a chip is widened to include it, and one that only touches it is not", () => {
  const text = `a${chipFor("b")}c`;
  expect(wholeChips(text, { start: 2, end: 3 })).toEqual({ start: 1, end: text.length - 1 });
  expect(wholeChips(text, { start: 0, end: 1 })).toEqual({ start: 0, end: 1 });
});

test("the highlighted pieces join up to the whole text, so the overlay wraps like the field", async () => {
  const texts = fc.string({ unit: fc.constantFrom(chipFor("a"), "\u2063", "@", '"', "$s", "b", " ", "\n") });
  await fc.assert(
    fc.property(texts, (text) => {
      expect(
        piecesOf(text, "s")
          .map(({ start, end }) => text.slice(start, end))
          .join(""),
      ).toBe(text);
    }),
    { seed: 1, numRuns: 500 },
  );
});
