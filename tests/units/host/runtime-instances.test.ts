import { expect, test } from "vitest";
import { entryFrom, idFor } from "../../../machines/client/models/runtime-form.ts";
import { instancesOf } from "../../../machines/kit/agent-program.ts";

const offered = [
  { kit: "b", program: { id: "any", label: "Any", order: 2 } },
  { kit: "a", program: { id: "my-cli", label: "Mine", command: "mine", args: ["serve"], order: 1 } },
  { kit: "c", program: { id: "my-cli", label: "Namesake", command: "other" } },
  { kit: "c", program: { id: "pi", label: "Not Pi", command: "other" } },
];
const commands = (entries: object, variables = {}) =>
  instancesOf(offered, entries as never, variables).map(({ id, command, args }) => [id, command, ...args].join(" "));

test("an environment variable overrides the command setting, and an instance inherits its kind's program unless it names one", () => {
  expect(commands({})).toEqual(["my-cli mine serve"]);
  const entries = {
    "my-cli": { command: "/set" },
    work: { like: "my-cli" },
    own: { like: "my-cli", command: "/own", args: [] },
  };
  expect(commands(entries)).toEqual(["my-cli /set serve", "work /set serve", "own /own"]);
  expect(commands(entries, { TAU_MY_CLI_COMMAND: "/env" })).toEqual([
    "my-cli /env serve",
    "work /env serve",
    "own /own",
  ]);
});

test("an entry cannot use another runtime's id, or an id that is not a valid folder name", () => {
  const entry = { like: "any", command: "x" };
  expect(commands({ pi: entry, "../up": entry, good: entry, bare: { like: "any" } })).toEqual([
    "my-cli mine serve",
    "good x",
  ]);
});

test("the form accepts variables as people paste them, and reports a line that is not a variable", () => {
  const kind = { id: "my-cli", label: "Mine", command: "mine", args: ["serve"], imports: false };
  const typed = { label: " Work ", command: "", args: "serve\r\n", env: 'export A="b c"\r\n\r\nD = e=f' };
  expect(entryFrom(kind, typed)).toEqual({ like: "my-cli", label: "Work", env: { A: "b c", D: "e=f" } });
  expect(() => entryFrom(kind, { ...typed, env: "oops" })).toThrow('"oops" must have the form NAME=value.');
  expect(["Café 2", "2nd", "仕事", "Pi"].map((label) => idFor(label, "any", ["any", "pi"]))).toEqual([
    "cafe-2",
    "nd",
    "any-2",
    "pi-2",
  ]);
});
