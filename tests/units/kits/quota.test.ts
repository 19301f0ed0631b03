import { expect, test } from "vitest";
import { quotaEvent as fromClaudeCode } from "../../../kits/claude-code/quota.ts";
import { quotaEvent as fromCodex } from "../../../kits/codex/quota.ts";
import { levelOf, limitAt, percentUsed, withReport } from "../../../kits/quota/limits.ts";

const limit = (id, used, resetsAt) => ({ id, label: id, used, resetsAt, reportedAt: 0 });
const account = (runtime, ...limits) => ({ runtime, label: runtime, limits });

test("a report replaces the limits that it names, and the others stay until they reset", () => {
  const before = [
    account("a", limit("5-hour", 0.5, 100), limit("Opus", 1, 10), limit("Weekly", 0.1, 900)),
    account("b"),
  ];
  expect(withReport(before, account("a", limit("5-hour", 0.6, 100)), 50)).toEqual([
    account("a", limit("5-hour", 0.6, 100), limit("Weekly", 0.1, 900)),
    account("b"),
  ]);
});

test("a limit warns from 90%, reads 100% only when it is reached, and is empty after its reset", () => {
  const limits = [0.89, 0.9, 0.999, 1.2].map((used) => limit("a", used, 100));
  expect(limits.map(levelOf)).toEqual([undefined, "near", "near", "reached"]);
  expect(limits.map(percentUsed)).toEqual([89, 90, 99, 100]);
  expect([99, 100].map((now) => limitAt(limits[1], now).used)).toEqual([0.9, 0]);
});

test("Codex's limits are named by their length, and a model's own limit is kept apart", () => {
  const secondary = { usedPercent: 12, windowDurationMins: 10_080, resetsAt: 7 };
  expect(fromCodex({ limitId: "fast", limitName: "Fast", primary: null, secondary }).windows).toEqual([
    { id: "fast/secondary", label: "Weekly limit (Fast)", used: 0.12, resetsAt: 7000 },
  ]);
  expect(fromCodex({ primary: null, secondary: null }).windows).toEqual([]);
});

test("Claude Code's limit is full once it rejects, and is left out while its use is unknown", () => {
  const info = { rateLimitType: "five_hour", resetsAt: 7 };
  expect(fromClaudeCode({ ...info, status: "allowed" }).windows).toEqual([]);
  expect(fromClaudeCode({ ...info, status: "rejected" }).windows).toEqual([
    { id: "five_hour", label: "5-hour limit", used: 1, resetsAt: 7000 },
  ]);
});
