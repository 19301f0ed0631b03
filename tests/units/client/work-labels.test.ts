import { expect, test } from "vitest";
import { formatDuration, liveLabel, summaryOf, wordsOf } from "../../../machines/client/transcript/work-labels.ts";
import { wasDenied } from "../../../machines/protocol/denials.ts";
import type { Question } from "../../../machines/protocol/question.ts";
import { called } from "../../support/items.ts";

test("a summary counts each file once and every run of a command", () => {
  const again = { subject: "a" };
  const calls = [called("read", "a"), called("run", "1", again), called("read", "2", again), called("run", "3", again)];
  expect(summaryOf(calls)).toBe("Read 1 file and ran 2 commands");
  expect(summaryOf([called("search", "s"), called("edit", "a"), called("edit", "b"), called("other", "o")])).toBe(
    "Searched once, edited 2 files and used 1 tool",
  );
});

test("only a call that succeeded is described in the past tense", () => {
  const statuses = ["running", "done", "failed", "unfinished"] as const;
  expect(statuses.map((status) => wordsOf(called("write", "a", { status })).verb)).toEqual([
    "Writing",
    "Wrote",
    "Write",
    "Write",
  ]);
  expect(wordsOf(called("other", "a", { name: "todo" })).verb).toBe("todo");
});

test("a kit's words replace a tool's name, also when the arguments are not the expected ones", () => {
  const own = { verbs: ["Wait", "Waiting", "Waited"], subject: ({ names }) => names.join(", ") };
  const words = (input) => wordsOf(called("other", "first", { input }), own);
  expect(words('{"names":["a","b"]}')).toEqual({ verb: "Waited", subject: "a, b" });
  for (const input of ["{}", "null", '{"names":["a…'])
    expect(words(input)).toEqual({ verb: "Waited", subject: "first" });
});

test.each([
  [-5000, "0s"],
  [59_400, "59s"],
  [59_600, "1m 0s"],
  [134_000, "2m 14s"],
  [3_720_000, "1h 2m"],
])("%d ms is shown as %s", (ms, label) => expect(formatDuration(ms)).toBe(label));

test("the live status line prefers what the turn is waiting for to what it is doing", () => {
  const [done, running] = [called("read", "a"), called("run", "make", { status: "running" })];
  const turn = [done, running];
  const working = { phase: "working" } as const;
  expect(liveLabel(working, undefined, [], [])).toEqual({ text: "Working" });
  expect(liveLabel(working, undefined, [done], [done])).toEqual({ text: "Read 1 file" });
  expect(liveLabel(working, undefined, turn, turn)).toEqual({ text: "Running", subject: "make" });
  expect(liveLabel({ phase: "stopping" }, undefined, turn, turn)).toEqual({ text: "Stopping" });
  expect(liveLabel(working, {} as Question, turn, turn).text).toBe("Waiting for your answer");
  expect(liveLabel(working, { approval: true } as Question, turn, turn).text).toBe(
    "Waiting for permission to run a command",
  );
});

test.each([
  ["failed", "The user did not allow this call.", true],
  [
    "failed",
    "PreToolUse:Write hook error: This thread is read-only, so Write was not run. Only reading and searching work.",
    true,
  ],
  ["failed", "It was not allowed.", true],
  ["failed", "Blocked by user", true],
  ["failed", "1 test failed:\nIt was not allowed.", false],
  ["failed", "Permission denied", false],
  ["done", "It was not allowed.", false],
])("a call that is %s with %j was denied: %s", (status, output, denied) =>
  expect(wasDenied({ status: status as "failed", text: output })).toBe(denied),
);
