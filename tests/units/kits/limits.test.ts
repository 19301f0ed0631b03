import { expect, test } from "vitest";
import { predecessorResetsFirst, successorAccess } from "../../../kits/limits/plan.ts";

test.each([
  ["pi", "default", "sandbox"],
  ["claude-code", "default", "ask"],
  ["claude-code", "read-only", "read-only"],
  ["claude-code", "ask", "ask"],
  ["claude-code", "edits", "edits"],
  ["claude-code", "sandbox", "sandbox"],
  ["claude-code", "full", "full"],
] as const)("work that %s did with the access %s is handed over with %s", (runtime, access, expected) => {
  expect(successorAccess({ runtime, access }, "codex", false)).toBe(expected);
});

test("a plan is handed over read-only, because another agent may not enforce that mode", () => {
  expect(successorAccess({ runtime: "pi", access: "full", mode: "plan" }, "codex", false)).toBe("read-only");
});

test("a successor gives the work back only if the first thread can go on sooner", () => {
  const episode = { resets: 0, tried: [{ runtime: "pi", resetsAt: 5 }, { runtime: "claude-code" }] };
  const givesBack = (resetsAt: number) => predecessorResetsFirst(episode, { runtime: "codex", resetsAt });
  expect([4, 6].map(givesBack)).toEqual([false, true]);
});
