import * as fc from "fast-check";
import { parse, type ParseError } from "jsonc-parser";
import { expect, test } from "vitest";
import { removeIn, setIn } from "../../../actors/host/config/json-edit.ts";

const name = fc.constantFrom("a", "b", "c");
const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " // note\n", "/* note */");
const leaf = fc.constantFrom("1", '"// no comment"', "[1, /* note */ 2]", "true");
const objectOf = (value: fc.Arbitrary<string>) =>
  fc
    .tuple(fc.array(fc.tuple(gap, name, gap, value, gap), { maxLength: 4 }), fc.boolean(), gap)
    .map(([properties, trailing, end]) => {
      const written = properties.map(
        ([before, key, between, held, after]) => `${before}"${key}":${between}${held}${after}`,
      );
      return `{${written.join(",")}${trailing && written.length > 0 ? "," : ""}${end}}`;
    });
const file = fc.tuple(gap, objectOf(objectOf(leaf)), gap).map((parts) => parts.join(""));

function read(text: string): Record<string, Record<string, unknown>> {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  expect(errors, text).toEqual([]);
  return value;
}
const notes = (text: string) => text.split(" note").length;
const leaves = (text: string) =>
  Object.fromEntries(
    Object.entries(read(text)).flatMap(([outer, inner]) =>
      Object.entries(inner).map(([key, value]) => [`${outer}.${key}`, value]),
    ),
  );

test("setting a key changes only that key, and keeps all comments", async () => {
  await fc.assert(
    fc.property(file, name, name, (text, outer, inner) => {
      const edited = setIn(text, [outer, inner], ["new"]);
      expect(leaves(edited)).toEqual({ ...leaves(text), [`${outer}.${inner}`]: ["new"] });
      expect(notes(edited)).toBe(notes(text));
    }),
    { seed: 5, numRuns: 1500 },
  );
});

test("removing a key removes only that key, and keeps all comments", async () => {
  await fc.assert(
    fc.property(file, name, name, (text, outer, inner) => {
      const edited = removeIn(text, [outer, inner]);
      expect(leaves(edited)).toEqual({ ...leaves(text), [`${outer}.${inner}`]: undefined });
      expect(notes(edited)).toBe(notes(text));
    }),
    { seed: 5, numRuns: 1500 },
  );
});

test.each(["", "// nothing yet", "\n\n"])("a file that contains only %j gets braces added", (text) => {
  expect(setIn(text, ["a", "b"], 1)).toBe(`${text.trim() && `${text}\n`}{\n  "a": {\n    "b": 1\n  }\n}\n`);
});

test("removing the last key of plain JSON leaves no trailing comma", () => {
  expect(removeIn('{\n  "a": 1,\n  "b": 2\n}\n', ["b"])).toBe('{\n  "a": 1\n}\n');
});
