import { expect, test } from "vitest";
import { looksLikeFile, mayNameFile } from "../../../ui/markdown/file-names.ts";

test.each(["src/a.ts", "./a.ts:12", "../a.tsx#L3", "/srv/app/main.py:3-9", ".ci/run.sh", "app/[id]/größe.tsx"])(
  "the inline code %s is treated as a file name",
  (code) => expect(looksLikeFile(code)).toBe(true),
);

test.each([
  "console.log",
  "origin/main",
  "example.com/a.html",
  "https://a.org/b.js",
  "openai/gpt-4.1",
  "src/*.ts",
  "cat src/a.ts",
  "@scope/kit/a.js",
])("the inline code %s is not treated as a file name", (code) => expect(looksLikeFile(code)).toBe(false));

test("only text that looks like a bare file name is looked up", () => {
  const names = ["README.md", ".gitignore", "a.test.ts:3-9", "größe.c#L3", "Makefile"];
  const others = ["1.2.3", "a.b()", "cat a.ts", "src/a.ts", "..", "profile", `${"a".repeat(300)}.ts`];
  expect([...names, ...others].filter(mayNameFile)).toEqual(names);
});
