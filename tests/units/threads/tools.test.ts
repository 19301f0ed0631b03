import { describe, expect, test } from "vitest";
import type { CallContext } from "../../../actors/host/platform/part-link.ts";
import { STOPPED } from "../../../machines/protocol/denials.ts";
import type { ThreadCall, ToolRequest } from "../../../machines/protocol/tools.ts";
import { outcomeOf } from "../../support/frames.ts";
import { flush } from "../../support/manual-clock.ts";
import { type HostParts, threadHost } from "../../support/thread-host.ts";

const WRITE: ToolRequest = { name: "write", action: "write", input: "{}" };
const QUESTION = { kind: "confirm", title: "Allow?" } as const;

/** A thread in a turn, with a gate that records its calls and refuses the tool `forbidden`. */
async function working(parts: HostParts = {}) {
  const gated: { call: ThreadCall; context: CallContext }[] = [];
  const gate = async (call: ThreadCall, context: CallContext) => (
    gated.push({ call, context }),
    call.name === "forbidden" ? "Not that." : undefined
  );
  const host = await threadHost({ ...parts, kits: { gate, ...parts.kits } });
  await host.run("A");
  return {
    host,
    gated,
    gate: (fields: Partial<ToolRequest> = {}) => outcomeOf(host.listener.gate({ ...WRITE, ...fields })),
  };
}

describe("the gate", () => {
  test("asks the kits about the call, with the thread's folder and access", async () => {
    const { host, gate, gated } = await working({ thread: { access: "read-only" } });
    expect([await gate()(), await gate({ name: "forbidden" })()]).toEqual([undefined, "Not that."]);
    const call = {
      ...WRITE,
      id: expect.any(String),
      thread: "t",
      cwd: "/project",
      addedFolders: [],
      access: "read-only",
    };
    expect([gated.length, gated[0]!.call]).toEqual([2, call]);
    expect(await host.listener.callTool(WRITE)).toEqual({ text: "write ran" });
  });

  test("asks again if the access level has changed while a kit asked the user", async () => {
    const levels: string[] = [];
    const kits: HostParts["kits"] = {
      async gate({ access }, { ask }) {
        if (levels.push(access) === 1) await ask(QUESTION, "Access");
        return undefined;
      },
    };
    const { host, gate } = await working({ kits, thread: { access: "ask" } });
    const verdict = gate();
    await flush();
    await host.ask("set-access", { access: "read-only" });
    await host.ask("answer", { question: host.view.questions[0]!.id, answer: true });
    expect([await verdict(), levels]).toEqual([undefined, ["ask", "read-only"]]);
  });

  test.each([
    ["read-only", "write", "This thread is read-only, so write was not run. Only reading and searching work."],
    ["read-only", "read", undefined],
    ["read-only", "search", undefined],
    ["ask", "write", undefined],
  ] as const)("for an agent that enforces %s itself, answers a call to %s with %s", async (access, action, refusal) => {
    const { gate, gated } = await working({ runtime: { sandboxed: true }, thread: { access } });
    expect(await gate({ action })()).toBe(refusal);
    expect(gated.map(({ call }) => call.access)).toEqual(refusal ? [] : ["default"]);
  });

  test.each([false, true])(
    "holds a call until the turn hooks answer or the turn stops (sandboxed: %s)",
    async (sandboxed) => {
      const hooks: (() => void)[] = [];
      const beginTurn = () => new Promise<void>((answer) => hooks.push(answer));
      const { host, gate } = await working({ runtime: { sandboxed }, kits: { beginTurn } });
      const first = gate();
      expect([await first(), hooks.length]).toEqual(["pending", 1]);
      hooks[0]!();
      expect(await first()).toBeUndefined();
      await host.end("A");
      await host.run("B");
      const second = gate();
      await host.ask("stop");
      expect(await second()).toBe(STOPPED);
    },
  );

  test("answers between turns, but no tool runs once the runtime is closing or the thread is unloaded", async () => {
    const kits: HostParts["kits"] = { callTool: (_, { withoutSlot }) => withoutSlot(async () => ({ text: "Ran" })) };
    const { host, gate } = await working({ kits, session: { close: () => new Promise(() => {}) } });
    await host.end("A");
    expect([await gate()(), await host.listener.callTool(WRITE)]).toEqual([undefined, { text: "Ran" }]);
    await host.pass(600_000);
    expect(await host.listener.callTool(WRITE)).toEqual({ text: STOPPED, isError: true });
    await host.crash();
    expect(await host.listener.callTool(WRITE)).toEqual({ text: STOPPED, isError: true });
  });
});

describe("a kit's question", () => {
  async function asked() {
    const { host, gate, gated } = await working();
    await gate()();
    const { context } = gated[0]!;
    const answer = outcomeOf(context.ask(QUESTION, "Access"));
    await flush();
    return { host, context, answer };
  }

  test("is shown with its asker, and the answer goes to the kit and not to the runtime", async () => {
    const { host, answer } = await asked();
    expect(host.view.questions).toEqual([{ ...QUESTION, id: expect.any(String), asker: "Access" }]);
    await host.ask("answer", { question: host.view.questions[0]!.id, answer: true });
    expect([await answer(), host.view.questions, host.done()]).toEqual([true, [], []]);
  });

  test("is dismissed by a stop, which also cancels the call and its later questions", async () => {
    const { host, context, answer } = await asked();
    await host.ask("stop");
    expect([await answer(), await context.ask(QUESTION, "Access"), host.view.questions]).toEqual([null, null, []]);
    expect(context.signal.reason.message).toBe(STOPPED);
  });

  test("is left unanswered when the thread is deleted, and its call is cancelled", async () => {
    const { host, context, answer } = await asked();
    host.table.remove("t");
    await host.crash();
    expect([await answer(), context.signal.aborted]).toEqual(["pending", true]);
  });
});

describe("the thread's MCP tools", () => {
  const tools = [{ name: "always" }, { name: "planning", mode: "plan" }, { name: "other", mode: "other" }];
  const kits = { additionsFor: async () => ({ tools }) as never };

  test.each([
    [false, ["always", "planning"], "plan"],
    [true, ["always"], undefined],
  ])("are those of its mode, and pass the gate (another agent's modes: %s)", async (sandboxed, names, mode) => {
    const { host, gated } = await working({ kits, runtime: { sandboxed } });
    await host.report({ type: "model-changed", mode: "plan" });
    const source = host.mcp[0]!;
    expect((await source.list()).map(({ name }) => name)).toEqual(names);
    expect([await source.call("always", "{}"), await source.call("forbidden", "{}")]).toEqual([
      { text: "always ran" },
      { text: "Not that.", isError: true },
    ]);
    expect(gated[0]!.call).toMatchObject({ name: "always", input: "{}", action: "other", mode });
  });
});

test("kits hear when a tool call has ended, and not while it runs", async () => {
  const { host } = await working();
  const change = (patch: object) => host.report({ type: "item-changed", id: "call", patch });
  for (const patch of [{ text: "more" }, { status: "running" }]) await change(patch);
  expect(host.told("tool-ended")).toEqual([]);
  await change({ status: "done" });
  expect(host.told("tool-ended")).toEqual([{ type: "tool-ended", thread: "t" }]);
});
