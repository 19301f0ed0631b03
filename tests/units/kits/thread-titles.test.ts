import { expect, test } from "vitest";
import { smallModelFor } from "../../../kits/thread-titles/api.ts";
import { titleIn } from "../../../kits/thread-titles/host.ts";
import type { Model } from "../../../machines/protocol/models.ts";

const MODELS = Object.entries({
  "a/large": 10,
  "a/large-mini": 2,
  "a/large-nano": 1,
  "a/cheap": 0.5,
  "b/gemini-pro": 5,
  "b/minimax": 1,
  "router/x/large": 10,
  "router/x/haiku": 2,
  "router/x/mini:free": 0,
  "router/y/nano": 1,
  "local/big": 0,
  "local/small": 0,
}).map(([key, price]) => ({ key, price: { input: price, output: price } }) as Model);

test.each([
  ["a/large", "a/large-nano"],
  ["a/cheap", undefined],
  ["b/gemini-pro", undefined],
  ["router/x/large", "router/x/haiku"],
  ["local/big", "local/small"],
  ["unknown/model", undefined],
])("a thread on %s is named by %s", (own, small) => {
  expect(smallModelFor(own, MODELS)).toBe(small);
});

test.each([
  ['**Title:** "Fix the login".\n', "Fix the login"],
  ["<think>\nHm.\n</think>\n# Port to C#", "Port to C#"],
  ["`a` and `b`", "`a` and `b`"],
  ["Sure! Here is how:\n1. Open the file", undefined],
  ["word ".repeat(30), undefined],
  [" ", undefined],
])("the answer %j gives the title %j", (answer, title) => {
  expect(titleIn(answer)).toBe(title);
});
