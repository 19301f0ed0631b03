import { expect, test } from "vitest";
import { readlineEdit } from "../../../machines/client/composer/readline.ts";
import { edited, unmarked } from "../../support/editing.ts";

function after(start: string, chords: string): string {
  let [marked, killed] = [start, ""];
  for (const chord of chords.split(" ")) {
    const { text, at } = unmarked(marked);
    const step = readlineEdit(chord, { text, start: at, end: at }, killed)!;
    [marked, killed] = [edited(marked, step.edit), step.killed];
  }
  return marked;
}

test.each([
  ["a\nb|c", "ctrl+a", "a\n|bc"],
  ["|ab\nc", "ctrl+e", "ab|\nc"],
  ["a😀|", "ctrl+b", "a|😀"],
  ["|👩‍👩‍👧a", "ctrl+d", "|a"],
  ["|größer als", "alt+f", "größer| als"],
  ["see a/b.c |", "ctrl+w", "see |"],
  ["see a/b|", "alt+backspace", "see a/|"],
  ["a|b\nc", "ctrl+k ctrl+k", "a|c"],
  ["ab|c", "ctrl+u ctrl+e ctrl+y", "cab|"],
  ["a b|", "ctrl+w ctrl+h ctrl+y", "ab|"],
])("%j, then %s, gives %j", (start, chords, end) => expect(after(start, chords)).toBe(end));

test("yanking with nothing killed keeps the selected text", () => {
  expect(edited("abc|", readlineEdit("ctrl+y", { text: "abc", start: 0, end: 3 }, "")!.edit)).toBe("abc|");
});

test("other chords are left to the browser", () => {
  expect(readlineEdit("ctrl+c", { text: "a", start: 0, end: 1 }, "")).toBeUndefined();
});
