import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { lexer, type Token, walkTokens } from "marked";
import { expect, test } from "vitest";
import { inRoot } from "../../../.config/paths.ts";

function read(path: string) {
  const tokens: Token[] = [];
  void walkTokens(lexer(readFileSync(path, "utf8")), (token) => void tokens.push(token));
  const targets = tokens.flatMap((token) =>
    token.type === "link" || token.type === "image" ? [String(token.href)] : [],
  );
  const headings = tokens.flatMap((token) => (token.type === "heading" ? [String(token.text)] : []));
  return {
    links: targets
      .filter((target) => !URL.canParse(target))
      .map((target) => {
        const [file, anchor] = target.split("#");
        return { target, anchor, file: file ? resolve(dirname(path), file) : path };
      }),
    // As GitHub makes them.
    anchors: headings.map((text) =>
      text
        .toLowerCase()
        .replaceAll(/[^\p{L}\d_ -]/gu, "")
        .replaceAll(" ", "-"),
    ),
  };
}

const PAGES = new Map(globSync([inRoot("*.md"), inRoot("docs/*.md")]).map((path) => [path, read(path)]));

test("every relative link of the manual leads to a file, and to a heading where it names one", () => {
  const dead = [...PAGES].flatMap(([path, { links }]) =>
    links
      .filter(({ file, anchor }) => (anchor ? !PAGES.get(file)?.anchors.includes(anchor) : !existsSync(file)))
      .map(({ target }) => `${relative(inRoot("."), path)}: ${target}`),
  );
  expect(dead).toEqual([]);
});

test("the README links to every page of the manual", () => {
  const linked = PAGES.get(inRoot("README.md"))!.links.map(({ file }) => file);
  expect(globSync(inRoot("docs/*.md")).filter((path) => !linked.includes(path))).toEqual([]);
});
