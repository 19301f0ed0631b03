// The real Codex leaves only a moment between a sub-agent's task and its turn, so these orders are played by hand.
import { expect, onTestFinished, test, vi } from "vitest";
import { SubAgents } from "../../../kits/codex/sub-agents.ts";

function setUp() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const request = vi.fn<() => Promise<object>>(async () => ({ thread: { path: null } }));
  const host = { launch: { provider: "openai" }, report() {}, subAgent: () => host };
  const stayedIdle = vi.fn<() => void>();
  const agents = new SubAgents(host, request, stayedIdle);
  const call = (tool: string, status: string) =>
    agents.discover({ type: "collabAgentToolCall", id: tool, tool, status, receiverThreadIds: ["a"] }, "model");
  const turn = (method: string) =>
    agents.follow("a", { method: `turn/${method}`, params: { turn: { id: "t", status: "completed" } } });
  call("spawnAgent", "completed");
  return { agents, request, stayedIdle, call, turn };
}

test("a sub-agent that is stopped before its turn starts is interrupted once it has", async () => {
  const { agents, request, turn } = setUp();
  await agents.stop("a");
  turn("started");
  await vi.runAllTimersAsync();
  expect(request).toHaveBeenCalledWith("turn/interrupt", { threadId: "a", turnId: "t" });
});

test("a sub-agent that is sent a message counts as working until its turn ends, or turns out not to start", () => {
  const { agents, stayedIdle, call, turn } = setUp();
  for (const method of ["started", "completed"]) turn(method);
  for (const status of ["inProgress", "completed"]) call("sendInput", status);
  expect(agents.working).toEqual(["a"]);
  vi.runAllTimers();
  expect([agents.working, stayedIdle.mock.calls.length]).toEqual([[], 1]);

  call("sendInput", "inProgress");
  for (const method of ["started", "completed"]) turn(method);
  call("sendInput", "completed");
  expect(agents.working).toEqual([]);
});
