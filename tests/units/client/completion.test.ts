import { expect, test } from "vitest";
import { triggerAt } from "../../../machines/client/composer/completion.ts";
import { unmarked } from "../../support/editing.ts";

test.each([
  ["/rev|", { sign: "/", query: "rev", start: 0, end: 4 }],
  ["use $|", { sign: "$", query: "", start: 4, end: 5 }],
  ["a\n@src/b| c", { sign: "@", query: "src/b", start: 2, end: 8 }],
])("%j opens a menu", (marked, trigger) => {
  const { text, at } = unmarked(marked);
  expect(triggerAt(text, at)).toEqual(trigger);
});

test.each(["see /usr", "/review ", "me@example", "costs $5", "!echo $HOME", "!npm i @types/node", ""])(
  "%j opens no menu",
  (text) => expect(triggerAt(text, text.length)).toBeUndefined(),
);
