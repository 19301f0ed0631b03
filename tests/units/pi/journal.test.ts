import { appendFileSync, existsSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { linkedEntries } from "../../../actors/pi/journal/entries.ts";
import { piJournal } from "../../../actors/pi/journal/journal.ts";
import { summarize } from "../../../actors/pi/journal/summary.ts";
import { linesBackward, linesForward } from "../../../actors/system/lines.ts";
import type { Item } from "../../../machines/protocol/transcript.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { SessionBuilder } from "../../support/sessions.ts";

function open(build: (session: SessionBuilder) => unknown, spoil = (text: string) => text) {
  const folder = scratchFolder();
  const session = new SessionBuilder("/project");
  build(session);
  const path = join(folder, "session.jsonl");
  writeFileSync(path, spoil(session.text));
  const journal = piJournal({ agentDir: folder, sessionsDir: folder });
  const items = (from = path): Item[] => {
    let { items: all, older } = journal.latest(from);
    while (older) {
      const page = journal.before(from, older);
      [all, older] = [[...page.items, ...all], page.older];
    }
    return all;
  };
  return { folder, path, journal, items, texts: (from = path) => items(from).map(({ text }) => text.trim()) };
}

const turns = (...numbers: number[]): string[] =>
  numbers.flatMap((turn) => [`Question ${turn}`, `output ${turn}`, `Answer ${turn}.`]);

test("lines read the same forwards and backwards, across chunks", async () => {
  const path = join(scratchFolder(), "lines");
  const property = fc.property(
    fc.array(fc.oneof(fc.nat(5), fc.constantFrom(3998, 3999, 4000, 7999, 600_000)), { maxLength: 6 }),
    (lengths) => {
      const text = lengths.map((length) => "x".repeat(length)).join("\n");
      writeFileSync(path, text);
      const expected =
        text === ""
          ? []
          : text
              .replace(/\n$/, "")
              .split("\n")
              .map(({ length }) => length);
      expect([...linesForward(path)].map(({ bytes }) => bytes.length)).toEqual(expected);
      expect([...linesBackward(path)].map(({ bytes }) => bytes.length).toReversed()).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 150 });
});

test("an entry over the size limit is replaced by a notice, and the session can still be listed, opened and forked", async () => {
  let rest = "";
  const { path, journal, texts } = open(
    (session) => session.user("Before").reply("HUGE").user("After").reply("Done."),
    (text) => (([text, rest] = text.split("HUGE") as [string, string]), text),
  );
  // A hole in the file, which costs no disk.
  truncateSync(path, 129 * 1024 ** 2);
  appendFileSync(path, rest);
  const { size } = statSync(path);

  const shown = ["Before", expect.stringMatching(/^An entry of 129 MB is hidden.* up to 128 MB/), "After", "Done."];
  expect(summarize(path, 0).firstPrompt).toBe("Before");
  expect(texts()).toEqual(shown);
  expect([...linkedEntries(path)].map(({ parentId }) => parentId)).toEqual([null, "e1", "e2", "e3"]);
  const into = { id: "fork", cwd: "/project" };
  const { locator } = journal.tree!.planFork(path, into);
  await journal.tree!.fork(path, { ...into, journal: locator });
  expect(texts(locator)).toEqual(shown);
  expect(statSync(path).size).toBe(size);
});

const LONG = "x".repeat(5_000_000);
test.each([
  ["a summary", { type: "compaction", summary: LONG }],
  ["a command", { type: "custom", customType: "tau.command", data: { text: LONG } }],
  ["a reply in parts", { message: { role: "assistant", content: [1, 2].map(() => ({ type: "text", text: LONG })) } }],
])("a page holds at most 4,000,000 characters of %s", (_, entry) => {
  const { path, journal, items } = open((session) => session.user("Before").add(entry).add(entry));
  expect(JSON.stringify(journal.latest(path).items).length).toBeLessThan(4_001_000);
  expect(items()[0]?.text).toBe("Before");
});

test("the tool calls of one reply share a page's size limit, and each keeps its position and its full diff on request", async () => {
  const ids = Array.from({ length: 300 }, (_, index) => `call${index}`);
  const [output, diff] = [`${"o".repeat(3990)}end`, "+a\n".repeat(3000)];
  const { path, journal } = open((session) => {
    session.reply(ids.map((id) => ({ type: "toolCall", id, name: "edit", arguments: { path: "p".repeat(9000) } })));
    for (const toolCallId of ids)
      session.add({ message: { role: "toolResult", toolCallId, content: output, details: { diff } } });
  });
  const { items } = journal.latest(path);
  expect(JSON.stringify(items).length).toBeLessThan(4_100_000);
  const changes = { added: 3000, removed: 0 };
  expect(items).toMatchObject(ids.map((call) => ({ call, status: "done", clipped: true, changes })));
  expect((await journal.toolOutput(path, "call0", 0)).text).toBe(diff);
});

test("a reply with too many parts shows the last ones, and says so", () => {
  const parts = Array.from({ length: 20_002 }, (_, index) => ({ type: "text", text: `${index}` }));
  const texts = open((session) => session.user("Before").reply(parts)).texts();
  expect(texts.slice(0, 3)).toEqual(["Before", expect.stringContaining("too long to show in full"), "3"]);
  expect(texts.at(-1)).toBe("20001");
});

test("a session header cannot put a huge path into the thread list", () => {
  const { path } = open(
    (session) => session.user("Hello"),
    (text) => text.replace("/project", "/p".repeat(2049)),
  );
  expect(() => summarize(path, 0)).toThrow("over 4,096 characters");
});

test("the pages join up to the whole branch, and the newest page does not grow with the thread", () => {
  const long = open((session) => session.turns(300));
  expect(long.texts()).toEqual(turns(...Array.from({ length: 300 }, (_, index) => index + 1)));
  const short = open((session) => session.turns(10));
  expect(long.journal.latest(long.path).items).toHaveLength(short.journal.latest(short.path).items.length);
});

test("a turn longer than a page is never split between a tool call and its result", () => {
  const { items } = open((session) =>
    Array.from({ length: 450 }).reduce((_, __, call) => session.tool("bash", {}, `result ${call}`), session.user("Go")),
  );
  expect(
    items()
      .slice(1)
      .map(({ text }) => text),
  ).toEqual(Array.from({ length: 450 }, (_, call) => `result ${call}`));
});

test.each([
  ["a byte order mark", (text: string) => `\uFEFF${text}`],
  ["CRLF", (text: string) => text.replaceAll("\n", "\r\n")],
  ["blank lines", (text: string) => `\n${text.replaceAll("\n", "\n\n")}`],
  ["no last newline", (text: string) => text.trimEnd()],
  ["a torn last line", (text: string) => `${text}{"type":"message","id":"torn","mess`],
  ["lines that are no entries", (text: string) => `${text}null\n[]\n7\n{"type":"message"}\n`],
  [
    "no ids, as in version 1",
    (text: string) => text.replace('"version":3,', "").replaceAll(/"id":"e\d+","parentId":[^,]+,/g, ""),
  ],
])("a session with %s reads like a clean one", (_, spoil) => {
  const { texts, path } = open((session) => session.turns(30), spoil);
  expect(texts()).toEqual(open((session) => session.turns(30)).texts());
  expect(summarize(path, 0).firstPrompt).toBe("Question 1");
});

test("a title leaves out the files that `pi @file` puts before the prompt", () => {
  const { path } = open((session) => session.user('<file name="/p/a.ts">\nlet a;\n</file>\nExplain this'));
  expect(summarize(path, 0).firstPrompt).toBe("Explain this");
});

test("a damaged entry is skipped and the rest is kept, for the reader and for the model", () => {
  const { texts, path } = open(
    (session) => session.turns(3),
    (text) => text.replace('"Question 2"', '"Quest'),
  );
  expect(texts()).toEqual(turns(1, 2, 3).filter((text) => text !== "Question 2"));
  const entries = [...linkedEntries(path)];
  expect(entries.map(({ parentId }) => parentId)).toEqual([null, ...entries.slice(0, -1).map(({ id }) => id)]);
});

test("entries of any shape never make the reader throw", async () => {
  const field = fc.jsonValue({ maxDepth: 2 });
  const block = fc.record(
    {
      type: fc.constantFrom("text", "thinking", "toolCall", "image"),
      text: field,
      thinking: field,
      id: field,
      name: field,
      arguments: field,
    },
    { requiredKeys: ["type"] },
  );
  const message = fc.record({
    role: fc.constantFrom("user", "assistant", "toolResult", "bashExecution", "custom"),
    content: fc.oneof(field, fc.array(block)),
    details: field,
    command: field,
    output: field,
    errorMessage: field,
    stopReason: fc.constantFrom("error", "stop"),
  });
  const entry = fc.record(
    {
      type: fc.constantFrom("message", "compaction", "custom", "custom_message", "session_info"),
      id: field,
      parentId: field,
      timestamp: field,
      message: fc.oneof(message, field),
      data: field,
      name: field,
      summary: field,
      content: field,
    },
    { requiredKeys: ["type"] },
  );
  const { path, items } = open(() => {});
  const header = readFileSync(path, "utf8");
  const property = fc.property(fc.array(entry, { maxLength: 6 }), (entries) => {
    writeFileSync(path, header + entries.map((line) => `${JSON.stringify(line)}\n`).join(""));
    expect(items().every(({ text, at }) => typeof text === "string" && Number.isFinite(at))).toBe(true);
    expect(summarize(path, 0).cwd).toBe("/project");
  });
  await fc.assert(property, { seed: 5, numRuns: 500 });
});

test("entries that the model no longer sees are marked, even on earlier pages", () => {
  const { items } = open((session) =>
    session
      .turns(20)
      .add({ type: "context_edit", targetId: "e1", replacement: null })
      .reply("Half", { stopReason: "aborted" }),
  );
  expect(
    items()
      .filter(({ forgotten }) => forgotten)
      .map(({ text }) => text),
  ).toEqual(["Question 1", "Half"]);
});

test("a repair closes unfinished tool calls and adds one notice, without changing existing entries", () => {
  const { journal, path, items } = open((session) =>
    session.user("Go").reply([{ type: "toolCall", id: "open", name: "bash", arguments: {} }]),
  );
  appendFileSync(path, '{"torn');
  const before = readFileSync(path, "utf8");
  for (let times = 0; times < 2; times++) journal.mend(path, { text: "Interrupted.", mark: 0 });
  expect(items().slice(1)).toMatchObject([
    { kind: "tool", status: "failed" },
    { kind: "notice", text: "Interrupted." },
  ]);
  expect(readFileSync(path, "utf8").startsWith(before)).toBe(true);
});

test("going back to an earlier entry keeps the old branch, and the tree shows both", async () => {
  const { journal, path, texts } = open((session) => session.turns(2));
  expect(await journal.tree!.goTo(path, "e5")).toBe("Question 2");
  expect(texts()).toEqual(turns(1));
  expect((await journal.tree!.nodes(path)).map(({ text, active }) => [text, active])).toEqual([
    ["Question 1", true],
    ["Answer 1.", true],
    ["Question 2", false],
    ["Answer 2.", false],
  ]);
  await journal.tree!.goTo(path, "e8");
  expect(texts()).toEqual(turns(1, 2));
  await expect(journal.tree!.goTo(path, "missing")).rejects.toThrow("no message missing");
});

test("a fork holds one branch under a new id, and leaves its source unchanged", async () => {
  const { journal, path, texts } = open((session) => session.turns(3));
  const before = readFileSync(path, "utf8");
  const into = { id: "copy", cwd: "/project", title: "A fork" };
  const { locator, text } = journal.tree!.planFork(path, into, "e9");
  await journal.tree!.fork(path, { ...into, journal: locator }, "e9");
  expect([texts(locator), text]).toEqual([turns(1, 2), "Question 3"]);
  expect(summarize(locator, 0)).toMatchObject({ id: "copy", name: "A fork" });
  expect(readFileSync(path, "utf8")).toBe(before);
});

test("the trash restores the same bytes, and never overwrites another file", async () => {
  const { journal, path, folder } = open((session) => session.turns(1));
  const [before, bin] = [readFileSync(path, "utf8"), join(folder, "bin/one")];
  await journal.trash(path, bin);
  expect(existsSync(path)).toBe(false);
  await journal.restore(path, bin);
  expect(readFileSync(path, "utf8")).toBe(before);
  await journal.trash(path, bin);
  writeFileSync(path, "another");
  await expect(journal.restore(path, bin)).rejects.toThrow("Another file");
});

test("a diff too long to send in full still has the right line counts", () => {
  const diff = `${"+1 added line\n".repeat(3000)}-1 removed`;
  const { items } = open((session) => session.user("Go").tool("edit", { path: "a" }, "Done", { details: { diff } }));
  expect(items()[1]).toMatchObject({ changes: { added: 3000, removed: 1 } });
});

test("a prompt keeps the mode that it ran in, also in a fork, even if that mode was chosen on another branch", async () => {
  const { journal, path, folder, items } = open((session) =>
    session
      .user("First")
      .add({ type: "custom", customType: "tau.mode", data: { text: "plan" } })
      .user("Second"),
  );
  const tree = journal.tree!;
  const first = items()[0]!.entry!;
  const message = { role: "user", content: "Again" };
  appendFileSync(path, `${JSON.stringify({ type: "message", id: "again", parentId: first, message })}\n`);
  const into = { id: "copy", cwd: folder };
  const { locator } = tree.planFork(path, into);
  await tree.fork(path, { ...into, journal: locator });
  for (const file of [path, locator])
    expect(await Promise.all([first, "again"].map((entry) => tree.promptAt(file, entry)))).toMatchObject([
      { prompt: { text: "First" }, mode: "default" },
      { prompt: { text: "Again" }, mode: "plan" },
    ]);
});
