import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SearchIndex } from "../../../actors/indexer/search-index.ts";
import { snippetOf } from "../../../actors/indexer/snippet.ts";
import { fileSource } from "../../../actors/indexer/sources.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { SessionBuilder } from "../../support/sessions.ts";

function setUp() {
  const folder = scratchFolder();
  writeFileSync(join(folder, "search"), "a damaged index is only a cache, and is made anew");
  const index = new SearchIndex(join(folder, "search"));
  const read = (thread: string, session: SessionBuilder, title = "Title"): void => {
    const { path } = session.write(join(folder, thread));
    index.add([fileSource({ thread, title, size: statSync(path).size }, path)]);
  };
  return {
    index,
    read,
    find: (text: string) => [...index.search(text)].map(({ thread, entry }) => `${thread} ${entry}`),
  };
}

test.each([
  ["ÜBERGRÖSSE", "übergrösse"],
  ["cafe\u0301 au lait", "CAFÉ"],
  ["認証トークンの更新", "更新"],
  ["認証トークンの更新", "証"],
  ["ΟΔΟΣ", "οδοσ"],
  ["Это ДА", "да"],
  ['call "parse_args()" AND x* OR -y NEAR(z)', '"parse_args()" AND x* OR -y NEAR('],
  ["100% of a_b", "%"],
  ["over two\n  lines", "two lines"],
])("the text “%s” is found by the query “%s”", (text, query) => {
  const { read, find } = setUp();
  read("one", new SessionBuilder("/p").user("nothing").reply(text));
  read("other", new SessionBuilder("/p").user("parse args AND x 更 新"));
  expect(find(query)).toEqual(["one e2"]);
});

test("a file that grew is read from the last position, and a replaced file is read from the start", () => {
  const { read, find } = setUp();
  const session = new SessionBuilder("/p").user("first needle");
  read("one", session);
  read("one", session.tool("bash", { command: "grep needle" }, ""), "needle title");
  expect(find("needle")).toEqual(["one e2", "one undefined", "one e1"]);
  read("one", new SessionBuilder("/p").turns(9));
  expect(find("needle")).toEqual([]);
});

test.each([
  [
    "## The **coupon** field\n- uses `a*b*c`\n- see [the *docs*](https://x.test/a)",
    "coupon",
    "The coupon field uses a*b*c see the docs",
  ],
  ["Run:\n```sh\n# coupon\nls **/*.ts\n```\n> *Done*", "coupon", "Run: # coupon ls **/*.ts Done"],
  ["| A | B |\n| - | - |\n| coupon | 2 |", "coupon", "A · B coupon · 2"],
  ["rm *.a *.b src/**/x/**/y __init__ 2 * 3 * 4", "rm", "rm *.a *.b src/**/x/**/y __init__ 2 * 3 * 4"],
  ["A **coupon** here", "**coupon", "A **coupon** here"],
  ["See [this](https://x.test/coupon)", "coupon", "See [this](https://x.test/coupon)"],
  [`\`\`\`\n${"x\n".repeat(300)}# coupon`, "coupon", `…${"x ".repeat(19)}# coupon`],
])("a snippet drops Markdown syntax, except in code and where the query contains it: %#", (text, query, snippet) => {
  expect(snippetOf(text, query, true)).toBe(snippet);
});
