import { structuredPatch, formatPatch } from "diff";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { lineOf, placeOf, promptOf, type ShownFile } from "../../../kits/review/comments.ts";
import { expanded, gapAt } from "../../../kits/review/context-lines.ts";
import { placeIn } from "../../../kits/review/current-lines.ts";
import { changedWords, endingToShow, noteOnEndings, piecesOf } from "../../../kits/review/line-marks.ts";
import { rowsOf, viewedMarkOf } from "../../../kits/review/rows.ts";
import { readPatch } from "../../../machines/kit/patch.ts";

function fileOf(before: string, after: string, context = 99): ShownFile {
  const patch = formatPatch(structuredPatch("a/src/f", "b/src/f", before, after, undefined, undefined, { context }));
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
  const placed = (now: string[]) => comments.map((comment) => placeIn(comment, now));
  expect(promptOf(placed(["top", "keep", "["]), { root: "/r", prefix: "src/" })).toBe(
    "Please address these review comments.\n\nf:1 (a removed line)\n> old\n\nBring it back\n\nf:3\n> [\n\nClose it",
  );
  expect(promptOf(placed([]), { root: "/r", prefix: "app/" })).toContain("/r/src/f:2 (as it was when I commented)");
});

test("a comment on an old version follows its own line among identical ones", () => {
  const body = ["{", "  run();", "}"];
  const before = ["a", ...body, "b", ...body, "c"];
  const place = { id: "c", thread: "t", path: "f", staged: false, removed: false, text: "", above: "{", below: "}" };
  const comment = { ...place, number: 7, code: "  run();", source: { blob: "abcd", line: 7 } };
  const top = ["1", "2", "3", "4"];
  expect(placeIn(comment, [...top, ...before], before)).toMatchObject({ number: 11, gone: false });
  expect(placeIn(comment, [...top, ...before.with(6, "  walk();")], before)).toMatchObject({ number: 11, gone: true });
  expect(
    placeIn(
      comment,
      before.map((line) => `${line}\r`),
      before,
    ),
  ).toMatchObject({ number: 7, gone: false });
});

function marked(before: string, after: string) {
  const [hunk] = fileOf(before, after).hunks;
  return hunk!.lines.map((line) =>
    piecesOf([[line.text]], changedWords(hunk!, line))
      .map(({ text, isChanged }) => (isChanged ? `«${text}»` : text))
      .join(""),
  );
}

test("changed words are marked, also across lines, and a rewritten line has no marks", () => {
  expect(marked("const tax = rate(0);\n", "const vat = rate(19);\n")).toEqual([
    "const «tax» = rate(«0»);",
    "const «vat» = rate(«19»);",
  ]);
  expect(marked("call(one, two);\n", "// Something else\ncall(one, three);\n")).toEqual([
    "call(one, «two»);",
    "// Something else",
    "call(one, «three»);",
  ]);
  expect(marked("今日は晴れです😀\n", "今日は雨です😀\n")).toEqual(["今日は«晴れ»です😀", "今日は«雨»です😀"]);
  expect(marked("  indented\n", "\tindented\n")).toEqual(["«  »indented", "«\t»indented"]);
  const many = (word: string) => Array.from({ length: 50 }, (_, at) => `line ${at} is ${word}\n`).join("");
  expect(marked(many("old"), many("new"))[77]).toBe("line 27 is «new»");
  expect(
    piecesOf(
      [
        ["ab", "x"],
        ["cd", "y"],
      ],
      [[1, 3]],
    ).map(({ text, kind, isChanged }) => text + kind + Number(isChanged)),
  ).toEqual(["ax0", "bx1", "cy1", "dy0"]);
});

test("line endings are named only where they differ", () => {
  const endings = (before: string, after: string) => {
    const file = fileOf(before, after);
    return [
      noteOnEndings(file),
      file.hunks[0]!.lines.map((line) => endingToShow(file.hunks[0]!, line) ?? "-").join(" "),
    ];
  };
  expect(endings("a\r\nb\r\n", "a\nb\n")).toEqual([
    "Only the line endings changed, from CRLF to LF",
    "CRLF CRLF LF LF",
  ]);
  expect(endings("a\n", "b\r\n")).toEqual(["The line endings changed too, from LF to CRLF", "LF CRLF"]);
  expect(endings("a\r\nb\r\n", "a\r\nnew\nb\r\n")).toEqual([undefined, "- LF -"]);
  expect(endings("a\r\nb\r\n", "a\r\nc")).toEqual([undefined, "- - -"]);
});

test("revealing every gap shows both versions whole, with each line once and rightly numbered", async () => {
  const edits = fc.array(fc.oneof({ weight: 9, arbitrary: fc.constant("keep") }, fc.constantFrom("add", "remove")), {
    minLength: 1,
    maxLength: 80,
    size: "max",
  });
  await fc.assert(
    fc.property(edits, (steps) => {
      fc.pre(steps.some((step) => step !== "keep") && steps.includes("keep"));
      const without = (left: string) => steps.flatMap((step, at) => (step === left ? [] : `line ${at}`));
      const [before, after] = [without("add"), without("remove")];
      const file = fileOf(`${before.join("\n")}\n`, `${after.join("\n")}\n`, 3);
      const gapsOf = (of: ShownFile) => [...of.hunks, "end"].flatMap((_, index) => gapAt(of, index) ?? []);
      const revealed = new Set(
        before
          .map((_, at) => at + 1)
          .filter((number) => gapsOf(file).some(({ first, last }) => first <= number && number <= last)),
      );
      const whole = expanded(file, { lines: before, revealed });
      const side = (name: "old" | "new") =>
        whole.hunks.flatMap(({ lines }) => lines.flatMap((line) => (line[name] ? `${line[name]} ${line.text}` : [])));
      expect([side("old"), side("new")]).toEqual(
        [before, after].map((lines) => lines.map((text, at) => `${at + 1} ${text}`)),
      );
      expect(gapsOf(whole)).toEqual([]);
    }),
    { seed: 22, numRuns: 200 },
  );
});
