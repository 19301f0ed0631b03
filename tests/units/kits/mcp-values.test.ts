import { expect, test } from "vitest";
import { forGemini, forOpenCode, forPi } from "../../../kits/mcp/values.ts";

const web = (value: string) => ({ url: "https://example.com", headers: { Key: value } });

test.each([
  ["!touch ran", "$!touch ran"],
  ["a$b!", "a$$b!"],
  ["Bearer $TOKEN", "Bearer ${TOKEN}"],
  ["$${A}$", "$$${A}$$"],
])("the header %s is saved for Pi as %s", (typed, saved) => expect(forPi(web(typed))).toEqual(web(saved)));

test("a value that the agent would expand, and that cannot be escaped, is refused", () => {
  expect(() => forGemini(web("pa$HOME"), { HOME: "/home/a" })).toThrow("Gemini CLI would replace");
  expect(() => forOpenCode(web("{file:notes.txt}"))).toThrow("that file's text");
  expect(() => forOpenCode({ command: "a", args: ["{file:notes.txt}"], env: {} })).toThrow("that file's text");
});
