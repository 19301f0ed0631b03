import { structuredPatch, formatPatch } from "diff";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { lineOf, placeOf, promptOf, type ShownFile } from "../../../kits/review/comments.ts";
import { rowsOf, viewedMarkOf } from "../../../kits/review/rows.ts";
import { readPatch } from "../../../machines/kit/patch.ts";

function fileOf(before: string, after: string): ShownFile {
  const patch = formatPatch(
    structuredPatch("a/src/f", "b/src/f", before, after, undefined, undefined, { context: 99 }),
  );
  return { ...readPatch(`diff --git a/src/f b/src/f\n${patch}`)[0]!, key: "f" };
}

function commentOn(file: ShownFile, at: number, text = "Why?") {
  const hunk = file.hunks[0]!;
  return { ...placeOf(file, hunk, hunk.lines[at]!), id: `c${at}`, thread: "t", text };
}

test("the split view's columns show the file before and after, whatever its lines contain", async () => {
  const text = fc
    .array(
      fc.constantFrom("a\n", "b\r\n", "\n", "-- x\n", "++ y\n", "@@ -1 +1 @@\n", "diff --git a b\n", "\\ z\n", "end"),
      { maxLength: 20 },
    )
    .map((lines) => lines.join(""));
  await fc.assert(
    fc.property(text, text, (before, after) => {
      fc.pre(before !== after);
      const rows = rowsOf([fileOf(before, after)], [], new Set(), true);
      const column = (side: number) =>
        rows
          .flatMap((row) => (row.kind === "lines" ? (row.lines[side] ?? []) : []))
          .map((line) => line.text + (line.unended ? "" : "\n"))
          .join("");
      expect([column(0), column(1)]).toEqual([before, after]);
      expect(new Set(rows.map(({ key }) => key)).size).toBe(rows.length);
    }),
    { seed: 8, numRuns: 300 },
  );
});

test("a comment follows its line, and does not jump to a similar one", () => {
  const comment = commentOn(fileOf("", "one\n}\ntwo\nthree\n}\nfour\n"), 4);
  expect(lineOf(comment, [fileOf("", "0\n0\n0\none\n}\ntwo\nthree\n}\nfour\n")])?.new).toBe(8);
  const without = fileOf("", "one\n}\ntwo\n");
  expect(lineOf(comment, [without])).toBeUndefined();
  expect(
    rowsOf([without], [comment], new Set(), false)
      .map(({ kind }) => kind)
      .slice(0, 3),
  ).toEqual(["heading", "comment", "file"]);
});

test("a viewed file collapses to its name and its comments", () => {
  const file = fileOf("a\n", "b\n");
  const rows = rowsOf([file], [commentOn(file, 1)], new Set([viewedMarkOf(file)]), false);
  expect(rows.map(({ kind }) => kind)).toEqual(["file", "comment"]);
});

test("the prompt quotes each line with its current number, and a path that the agent can open", () => {
  const file = fileOf("old\n", "keep\n[\n");
  const comments = [commentOn(file, 2, "Close it"), commentOn(file, 0, "Bring it back")];
  const now = [fileOf("old\n", "top\nkeep\n[\n")];
  expect(promptOf(comments, now, { root: "/r", prefix: "src/" })).toBe(
    "Please address these review comments.\n\nf:1 (a removed line)\n> old\n\nBring it back\n\nf:3\n> [\n\nClose it",
  );
  expect(promptOf(comments, [], { root: "/r", prefix: "app/" })).toContain("/r/src/f:2 (as it was when I commented)");
});
