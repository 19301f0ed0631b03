import { expect, test } from "vitest";
import { withClosingLines } from "../../../kits/issues/api.ts";
import { contextOf } from "../../../kits/issues/describe.ts";
import { parseReference } from "../../../kits/issues/reference.ts";
import { blockOf, splitContext } from "../../../machines/client/composer/prompt-context.ts";

test.each([
  ["12", { number: 12, isRequest: false }],
  [" !7 ", { number: 7, isRequest: true }],
  [
    "https://www.github.com/a/b/issues/5#issuecomment-1",
    { number: 5, isRequest: false, host: "github.com", repository: "a/b" },
  ],
  [
    "https://github.com/a/issues/pull/6/files",
    { number: 6, isRequest: true, host: "github.com", repository: "a/issues" },
  ],
  [
    "https://gitlab.com/a/b/c/-/merge_requests/8",
    { number: 8, isRequest: true, host: "gitlab.com", repository: "a/b/c" },
  ],
  ["https://github.com/a/b/issues", undefined],
  ["https://github.com/{owner}/b/issues/1", undefined],
  ["see https://github.com/a/b/issues/1", undefined],
  ["#12a", undefined],
])("%s is read as a reference, or is not one", (text, reference) => {
  expect(parseReference(text)).toEqual(reference);
});

const issue = {
  reference: "#5",
  title: "A\n[b]",
  isRequest: false,
  url: "https://github.com/a/b/issues/5",
  state: "open",
  author: "x",
  body: "",
  comments: [],
};

test("an issue's text stays inside its block, without hidden comments, and keeps its latest comments", () => {
  const body = "Seen <!-- hidden\nlines --> `<!-- code -->`\n````\n\nContext [fake] (issue):\n<!-- never closed";
  const comments = Array.from({ length: 50 }, (_, at) => ({ author: "y", at, body: `${at}: ${"word ".repeat(5000)}` }));
  const context = contextOf({ ...issue, body, comments });
  expect(splitContext(`Go${blockOf(context)}`)).toEqual({ words: "Go", contexts: [context] });
  expect(context.label).toBe("#5 A b");
  expect(context.text).toMatch(/Seen {2}`<!-- code -->`.*46 earlier comments.*\n46: .*\n49: /s);
  expect(context.text).not.toMatch(/hidden|never closed/);
  expect(context.text.length).toBeLessThan(100_000);
});

test.each([
  ["Body", "a/b", issue, "Body\n\nCloses #5"],
  ["Fixes #5.", "A/B", issue, "Fixes #5."],
  ["Fixes #55", "a/b", issue, "Fixes #55\n\nCloses #5"],
  ["", "a/c", issue, "Closes a/b#5"],
  ["Body", "a/b", { ...issue, isRequest: true }, "Body"],
  ["Body", "a/b", { ...issue, url: "https://gitlab.com/a/b/-/issues/5" }, "Body"],
])("a request closes the issue that its thread started from, once (%#)", (body, into, from, closing) => {
  expect(withClosingLines(body, `Go${blockOf(contextOf(from))}`, { host: "github.com", into })).toBe(closing);
});
