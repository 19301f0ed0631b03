import * as fc from "fast-check";
import { expect, test } from "vitest";
import { VIM_START, type VimState, vimStep } from "../../../machines/client/composer/vim.ts";
import { edited, unmarked } from "../../support/editing.ts";

const NORMAL: VimState = { ...VIM_START, mode: "normal" };

function after(start: string, keys: Iterable<string>): string {
  let [marked, state] = [start, NORMAL];
  for (const key of keys) {
    const { text, at } = unmarked(marked);
    const step = vimStep(state, key, text, at);
    state = step?.state ?? state;
    if (typeof step?.edit === "object") marked = edited(marked, step.edit);
  }
  return marked;
}

test.each([
  ["|one two.three", "2w", "one two|.three"],
  ["one tw|o", "b", "one |two"],
  ["|one two", "e", "on|e two"],
  ["|one", "$", "on|e"],
  ["|one", "$x", "o|n"],
  ["|one", "9l", "on|e"],
  ["one|", "x", "o|n"],
  ["  on|e", "^", "  |one"],
  ["long lin|e\nab", "j", "long line\na|b"],
  ["a|b\n😀c", "j", "ab\n|😀c"],
  ["|a 😀 b", "ex", "a | b"],
  ["a\nb\n|c", "gg", "|a\nb\nc"],
  ["|one two three", "d2w", "|three"],
  ["|one\n  two", "dw", "|\n  two"],
  ["|one two", "cw", "| two"],
  ["a|  b", "cw", "a|b"],
  ["a t|wo b", "diw", "a | b"],
  ["one |two", "D", "one| "],
  ["a\n|b\nc", "dd", "a\n|c"],
  ["one\nt|wo", "dd", "|one"],
  ["a\n|b", "dj", "a\n|b"],
  ["|a\nb", "ddp", "b\n|a"],
  ["|ab", "xp", "b|a"],
  ["|a\nb", "yyP", "|a\na\nb"],
  ["|abc", "rx", "|xbc"],
  ["|abc", "A", "abc|"],
  ["ab|c", "a", "abc|"],
  ["|a\nb", "o", "a\n|\nb"],
])("%j, then %s, gives %j", (start, keys, end) => expect(after(start, keys)).toBe(end));

test("Vim handles Escape in insert mode and in a half-typed command, and otherwise passes it on", () => {
  expect(vimStep(VIM_START, "Escape", "ab", 2)).toMatchObject({ state: NORMAL, edit: { caret: 1 } });
  expect(vimStep({ ...NORMAL, pending: "d" }, "Escape", "ab", 0)).toEqual({ state: NORMAL });
  expect(vimStep(NORMAL, "Escape", "ab", 0)).toBeUndefined();
});

test("no key sequence splits a character, or leaves the caret inside one", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", ".", " ", "\n", "😀", "𝒳") });
  const keys = fc.array(fc.constantFrom(..."hjklwbe0$GxXdcyipPr2".split(""), "Escape"), { size: "medium" });
  await fc.assert(
    fc.property(text, keys, (start, pressed) => {
      expect(after(`|${start}`, pressed)).not.toMatch(/\p{Surrogate}/u);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
