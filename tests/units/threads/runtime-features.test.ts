import { describe, expect, test, vi } from "vitest";
import { threadAt } from "../../../machines/protocol/thread.ts";
import { flush } from "../../support/manual-clock.ts";
import { type HostParts, notice, threadHost } from "../../support/thread-host.ts";

describe("a side question", () => {
  const ask = (host) => host.ask("side-question", { text: "Why?" });

  test("is refused by a runtime that cannot answer one", async () => {
    const host = await threadHost();
    expect(host.view.info.capabilities.sideQuestions).toBe(false);
    expect(await ask(host)).toBe("invalid: Agent does not support side questions.");
  });

  test("is answered from the journal, unless the open session can answer it", async () => {
    const answerSideQuestion = async ({ journal, cwd, text }) => `${text} ${journal} ${cwd}`;
    const session = {};
    const host = await threadHost({ runtime: { answerSideQuestion }, session });
    expect([host.view.info.capabilities.sideQuestions, await ask(host)]).toEqual([true, "Why? t /project"]);
    await host.run("A");
    expect(await ask(host)).toBe("Why? t /project");

    Object.assign(session, { answerSideQuestion: async (text) => `${text} From the session.` });
    await host.restart();
    await host.run("B");
    expect(await ask(host)).toBe("Why? From the session.");
  });

  test("fails if the answer is blank", async () => {
    const host = await threadHost({ runtime: { answerSideQuestion: async () => " \n" } });
    expect(await ask(host)).toBe("failed: The model gave no answer. If the question needs tools, send it as a prompt.");
  });
});

describe("a runtime's own sub-agent", () => {
  const entry = (thread: string, fields?: object) => ({
    id: thread,
    thread,
    name: thread,
    task: "",
    model: "small",
    status: "done",
    tokens: 0,
    files: 0,
    elapsedMs: 0,
    ...fields,
  });

  /** The thread `t`, with the sub-agent `sub` that has finished. `change` alters its entry and reports that. */
  async function withSubAgent(parts?: HostParts) {
    let subAgent = entry("sub");
    const subAgents = (locator: string) => (locator === "t" ? { subAgents: [subAgent] } : { subAgent });
    const runtime = { answerSideQuestion: async () => "Yes." };
    const host = await threadHost({ runtime, journal: { subAgents, tree: {} }, ...parts });
    host.addThread("sub", { parent: "t" });
    const change = (fields: object) => {
      subAgent = entry("sub", fields);
      return host.report({ type: "sub-agent-changed", thread: "sub" });
    };
    return { host, change, loaded: () => host.core.loaded.get("sub") };
  }

  test("is shown as working or asking in its own thread, which stays loaded meanwhile", async () => {
    const { host, change, loaded } = await withSubAgent();
    await host.run("A");
    await change({ status: "working", since: 5 });
    expect(host.view.info.subAgents).toMatchObject([{ thread: "sub", status: "working" }]);
    expect(loaded()!.viewer.view.info).toMatchObject({
      subAgent: { thread: "sub" },
      model: "small",
      phase: "working",
      status: "running",
      startedAt: 5,
      capabilities: { tree: false, sideQuestions: false },
    });
    expect([loaded()!.unused, host.view.info.capabilities.tree]).toEqual([false, true]);
    await change({ status: "asking", since: 5 });
    expect(loaded()!.viewer.view.info.status).toBe("waiting");
    await change({});
    expect([loaded()!.viewer.view.info.phase, loaded()!.unused]).toEqual([undefined, true]);
  });

  test("writes to its own transcript, and kits hear when one of its calls ends", async () => {
    const { host, loaded } = await withSubAgent();
    await host.run("A");
    const wrote = (event) => host.report({ type: "sub-agent-wrote", thread: "sub", event });
    await wrote({ type: "item-changed", id: "call", patch: { status: "done" } });
    expect([loaded(), host.told("tool-ended")]).toEqual([undefined, [{ type: "tool-ended", thread: "t" }]]);

    const watch = host.peer.watch(threadAt("sub"));
    await flush();
    await wrote({ type: "item-added", item: notice("Found it.") });
    expect([watch.current.state.items, host.texts()]).toEqual([[notice("Found it.")], ["A"]]);
  });

  test.each([
    ["prompt", { text: "More" }],
    ["side-question", { text: "Why?" }],
    ["rename", { title: "Mine" }],
  ])("refuses a %s, and names its parent", async (type, payload) => {
    const { host } = await withSubAgent();
    expect(await host.ask(type, payload, "sub")).toBe(
      "invalid: This is a sub-agent that Agent runs by itself. Use its parent, the thread t.",
    );
  });

  test("is stopped by its parent's session, without stopping the parent's turn", async () => {
    const stopSubAgent = vi.fn<(thread: string) => void>();
    const { host } = await withSubAgent({ session: { stopSubAgent } });
    await host.run("A");
    await host.ask("stop", {}, "sub");
    expect([stopSubAgent.mock.calls, host.done(), host.told("stop-asked")]).toEqual([[["sub"]], [], []]);
  });

  test("has nothing to stop if its parent has no session that could, or is not loaded", async () => {
    const { host } = await withSubAgent();
    host.addThread("unloaded");
    host.addThread("orphan", { parent: "unloaded" });
    const ordinary = await host.ask("stop");
    expect([await host.ask("stop", {}, "sub"), await host.ask("stop", {}, "orphan")]).toEqual([ordinary, ordinary]);
    await host.run("A");
    expect([await host.ask("stop", {}, "sub"), host.logged]).toEqual([ordinary, []]);
  });

  test("is listed by its parent while it works, or is one of the latest hundred", async () => {
    const all = Array.from({ length: 103 }, (_, at) => entry(String(at), at === 1 ? { since: 5 } : {}));
    const host = await threadHost({ journal: { subAgents: () => ({ subAgents: all }) } });
    expect(host.view.info.subAgents).toEqual([all[1], ...all.slice(3)]);
  });
});

test("a change of the to-do list reaches the thread's row, and is not shown as an event", async () => {
  let todos = [];
  const tally = async () => ({ mark: 0, byModel: new Map(), turns: 0, todos });
  const host = await threadHost({ journal: { tally } });
  await host.run("A");
  await host.pass(200);
  expect(host.view.info).not.toHaveProperty("progress");
  const events: string[] = [];
  host.watch.subscribe((event) => event && events.push(event.type));
  todos = ["done", "pending"].map((status) => ({ text: status, status }));
  await host.report({ type: "tally-changed" });
  await host.pass(200);
  const progress = { done: 1, total: 2 };
  expect([host.view.info.progress, host.table.get("t")!.progress]).toEqual([progress, progress]);
  expect(events).toEqual(["info-changed"]);
});

test("a report of the quota goes to the kits with its runtime, and not to watchers", async () => {
  const host = await threadHost();
  await host.run("A");
  const published = vi.fn<() => void>();
  host.watch.subscribe(published);
  await host.report({ type: "quota-reported", windows: [] });
  expect(host.told("quota-reported")).toEqual([{ type: "quota-reported", windows: [], runtime: "pi", label: "Agent" }]);
  expect([published.mock.calls, host.logged]).toEqual([[], []]);
});

test("a prompt waits until the thread has taken in what its agent's own CLI wrote", async () => {
  const following = Promise.withResolvers<void>();
  const host = await threadHost({ runtime: { followOutside: () => following.promise } });
  await host.prompt("A");
  expect(host.done()).toEqual([]);
  following.resolve();
  await flush();
  expect(host.done()).toEqual(["run A"]);
});

test("a thread's info names its added folders only if it has some", async () => {
  const [plain, wider] = [await threadHost(), await threadHost({ thread: { addedFolders: ["/library"] } })];
  expect([plain.view.info.addedFolders, wider.view.info.addedFolders]).toEqual([undefined, ["/library"]]);
});
