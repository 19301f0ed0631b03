import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { journey } from "../../support/journey.ts";
import { bridged } from "../../support/pi-terminal.ts";

const edit = (oldText: string, newText: string) =>
  `use edit ${JSON.stringify({ path: "file.txt", edits: [{ oldText, newText }] })}`;
const write = (content: string) => `use write ${JSON.stringify({ path: "file.txt", content })}`;
const LATIN_1 = "limit = 1 # se\xF1or\r\n# \xA0caf\xE9\nend\r";
const SHIFT_JIS = "limit = 1\n# \x95\x5C\x8E\xA6\n";

/** The file's bytes as Latin-1, the prompt, and the bytes afterwards or the reason for refusing. */
const CASES: [string, string, string | RegExp][] = [
  [LATIN_1, edit("limit = 1", "limit = 2"), LATIN_1.replace("1", "2")],
  [SHIFT_JIS, edit("limit = 1", "limit = 2"), SHIFT_JIS.replace("1", "2")],
  ["\xEF\xBB\xBFa\r\n\xC3\xA9 \xFF\n", edit("a", "b\nc"), "\xEF\xBB\xBFb\r\nc\r\n\xC3\xA9 \xFF\n"],
  ["a\r\n\xC3\xA9\nb\r", edit("é", "è"), "a\r\n\xC3\xA8\nb\r"],
  [LATIN_1, edit("se\uFFFDor", "mister"), /not UTF-8/],
  [LATIN_1, edit("end", "fin é"), /not ASCII/],
  // The backslash is the second byte of a character.
  [SHIFT_JIS, edit("\\", "/"), /not ASCII/],
  ["\xFF\xFEa\0\n\0", edit("a", "bc"), /UTF-16/],
  ["a\0\n\0", edit("a", "bc"), /UTF-16/],
  [LATIN_1, write("se\uFFFDor"), /U\+FFFD/],
  [LATIN_1, write("new"), "new"],
];

for (const flags of [[], ["--safe"]])
  journey(`Pi's edits keep bytes that are not UTF-8, or are refused (tau host ${flags.join()})`, async ({ box }) => {
    const path = join(box.project, "file.txt");
    await box.host(...flags);
    const thread = await box.send("Hello");
    for (const [before, prompt, after] of CASES) {
      box.write(path, Buffer.from(before, "latin1"));
      await box.tau("run", "--thread", thread, prompt);
      expect(readFileSync(path, "latin1"), prompt).toBe(typeof after === "string" ? after : before);
      const told = box.model.requests.at(-1)!.messages.at(-1)!.text;
      expect(told, prompt).toMatch(typeof after === "string" ? /^Successfully/ : after);
    }
  });

bridged("a pi that shares its session also keeps those bytes, even after a reload", async ({ box, pi }) => {
  const path = join(box.project, "file.txt");
  box.write(path, Buffer.from(LATIN_1, "latin1"));
  const terminal = await pi();
  await terminal.enter(edit("limit = 1", "limit = 2"));
  await terminal.shows("Successfully replaced");
  expect(readFileSync(path, "latin1")).toBe(LATIN_1.replace("1", "2"));
  await expect.poll(async () => (await box.json<{ status: string }[]>("threads"))[0]?.status).toBe("idle");
  await terminal.enter("/reload");
  await terminal.shows("Reloaded");
  await terminal.enter(edit("limit = 2", "limit = 3"));
  await expect.poll(() => readFileSync(path, "latin1")).toBe(LATIN_1.replace("1", "3"));
});
