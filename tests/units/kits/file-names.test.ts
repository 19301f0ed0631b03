import { expect, test } from "vitest";
import { fileAt, fileIn, looksLikeFile, mayNameFile } from "../../../ui/markdown/file-names.ts";

test.each([
  "src/a.ts",
  "./a.ts:12",
  "../a.tsx#L3",
  "/srv/app/main.py:3-9",
  ".ci/run.sh",
  "app/[id]/größe.tsx",
  "文档/说明.md",
  "~/a.ts",
  "C:\\src\\a.ts",
])("the inline code %s is treated as a file name", (code) => expect(looksLikeFile(code)).toBe(true));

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

test.each([
  ["src/a.ts", "src/a.ts", undefined],
  ["docs/%E8%AF%B4%E6%98%8E%20a.md#L3", "docs/说明 a.md", 3],
  ["app/%28shop%29/%5Bid%5D.tsx:12:5", "app/(shop)/[id].tsx", 12],
  ["src%2Fa.ts%3A7", "src/a.ts", 7],
  ["C%23/a+b.cs#L2C5-L9C1", "C#/a+b.cs", 2],
  ["C#/a.cs", "C#/a.cs", undefined],
  ["100%.md", "100%.md", undefined],
  ["a%2520b%FF.md", "a%20b%FF.md", undefined],
  ["README.md#install", "README.md", undefined],
  ["a.md?plain=1#L4", "a.md", 4],
  ["Makefile:3", "Makefile", 3],
  ["file:///srv/my%20app/a.py#L8", "/srv/my app/a.py", 8],
  ["file://localhost/srv/a.py", "/srv/a.py", undefined],
  ["file:///c%3A/src/a.ts:2", "c:/src/a.ts", 2],
  ["vscode://file/srv/a.py:3:1", "/srv/a.py", 3],
  ["C:\\src\\a.ts:4", "C:/src/a.ts", 4],
  ["src%5Ca.ts", "src/a.ts", undefined],
])("a link to %s opens a file", (address, path, line) => expect(fileAt(address)).toEqual({ path, line }));

test.each([
  "javascript:alert(1)",
  "data:text/html,x",
  "tel:123",
  "#heading",
  "//example.com/a.ts",
  "%2F%2Fserver/a.ts",
  "\\\\server\\a.ts",
  "file://server/a.ts",
  "file:////server/a.ts",
  "a%00.ts",
])("a link to %s opens no file", (address) => expect(fileAt(address)).toBeUndefined());

test("a path in inline code is not decoded", () => expect(fileIn("a/b%20c.md")?.path).toBe("a/b%20c.md"));
