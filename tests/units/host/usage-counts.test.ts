import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Counted, countFile } from "../../../kits/usage/session-file.ts";
import { dayKey, lastDays } from "../../../kits/usage/totals.ts";
import { scratchFolder } from "../../support/scratch.ts";

const at = (hour: number) => new Date(Date.UTC(2026, 0, 1, hour)).toISOString();
const reply = (hour: number, input: number, content = "") =>
  `${JSON.stringify({ timestamp: at(hour), message: { provider: "a", model: "b", content, usage: { input } } })}\n`;
const inputs = ({ slots }: Counted) => slots.map(({ spent }) => spent.input);

function fileWith(text: string) {
  const path = join(scratchFolder(), "session.jsonl");
  writeFileSync(path, text);
  return { path, count: (earlier?: Counted) => countFile(path, statSync(path), earlier) };
}

test("a fork counts only its own usage, even with a BOM, CRLF or damaged lines", () => {
  const header = JSON.stringify({ type: "session", timestamp: at(5), parentSession: "/elsewhere" });
  const text = `\uFEFF${header}\n${reply(4, 100)}\n{"usage" broken\n${reply(6, 7, "é".repeat(1_500_000))}`;
  expect(inputs(fileWith(text.replaceAll("\n", "\r\n")).count())).toEqual([7]);
});

test("a second scan reads only the new lines, and reads a half-written line once it is complete", () => {
  const { path, count } = fileWith(reply(1, 1) + reply(2, 2).slice(0, 20));
  const first = count();
  // An edit before the mark would show if that part were read again.
  writeFileSync(path, reply(1, 9), { flag: "r+" });
  appendFileSync(path, reply(2, 2).slice(20));
  const second = count(first);
  expect([inputs(first), inputs(second)]).toEqual([[1], [1, 2]]);
  writeFileSync(path, reply(3, 5));
  expect(inputs(count(second))).toEqual([5]);
});

test("a date range ends today, and can span the end of a year", () => {
  expect(lastDays(3, new Date(2026, 0, 2, 15)).map(dayKey)).toEqual(["2025-12-31", "2026-01-01", "2026-01-02"]);
});
