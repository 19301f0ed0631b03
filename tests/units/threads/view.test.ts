import { describe, expect, test } from "vitest";
import { threads } from "../../../machines/protocol/threads.ts";
import type { Item } from "../../../machines/protocol/transcript.ts";
import { flush } from "../../support/manual-clock.ts";
import { type HostParts, notice, threadHost } from "../../support/thread-host.ts";

const STREAMING: Item = { kind: "assistant", id: "reply", at: 0, text: "Half", streaming: true };

async function working(parts?: HostParts) {
  const host = await threadHost(parts);
  await host.run("A");
  const events: any[] = [];
  host.watch.subscribe((event) => events.push(event));
  return { host, events, types: () => events.splice(0).map(({ type }) => type) };
}

describe("a thread's info", () => {
  test("at rest has its row and its runtime's capabilities", async () => {
    const host = await threadHost();
    const row = { id: "t", title: "t", cwd: "/project", runtime: "pi", queued: 0, updatedAt: 1, status: "idle" };
    const capabilities = { steer: true, compact: true, tree: false, sideQuestions: false };
    const rest = { resumable: false, resumeAtReset: false, access: "default", folderMissing: false, capabilities };
    expect(host.view).toEqual({ info: { ...row, ...rest }, items: [], older: null, queue: [], questions: [] });
    const other = await threadHost({ runtime: { steers: false, compacts: false } });
    expect(other.view.info.capabilities).toEqual({ steer: false, compact: false, tree: false, sideQuestions: false });
  });

  test("follows what the runtime reports, and is sent only when it changes", async () => {
    const { host, types } = await working();
    const model = { type: "model-changed", model: "a", thinking: "high", mode: "plan" } as const;
    await host.report(model, model, { type: "activity-changed", activity: "Busy" }, { type: "title-set", title: "Pi" });
    const info = { model: "a", thinking: "high", mode: "plan", activity: "Busy", windowTitle: "Pi" };
    expect([host.view.info, types()]).toMatchObject([info, Array(3).fill("info-changed")]);
    await host.report({ type: "branch-changed" });
    await host.end("A");
    expect([host.view.info.model, host.view.info.activity]).toEqual(["a", undefined]);
  });

  test("has the model that the journal names, before any runtime runs", async () => {
    const latest = () => ({ items: [], older: null, mark: 0, model: "a", thinking: "low" });
    const host = await threadHost({ journal: { latest } });
    expect(host.view.info).toMatchObject({ model: "a", thinking: "low" });
  });

  test("changes the thread's row in the list", async () => {
    const { host } = await working();
    const list = host.peer.watch(threads);
    await flush();
    await host.end("A", { kind: "failed" });
    expect(list.current).toMatchObject({ state: { rows: [{ id: "t", status: "failed" }] } });
  });
});

describe("a thread's transcript", () => {
  test("streams as changes, and is not read again for a turn that ends cleanly", async () => {
    const { host, types } = await working();
    await host.report({ type: "item-added", item: STREAMING }, { type: "text-added", id: "reply", text: " more" });
    expect(host.texts()).toEqual(["A", "Half more"]);
    const mark = host.journals.get("t")!.push(notice("reply"));
    await host.report(
      { type: "item-changed", id: "reply", patch: { streaming: false } },
      { type: "journal-reached", mark },
    );
    expect(types()).toEqual(["item-added", "text-added", "item-changed"]);
    await host.end("A");
    await host.pass(600_000);
    expect(new Set(types())).toEqual(new Set(["info-changed"]));
  });

  test("sends a queued prompt's text once, however often the queue changes", async () => {
    const { host, events } = await working();
    for (const id of "BCD") await host.prompt(id, { text: `Text of ${id}` });
    await host.end("A", { kind: "failed" });
    expect([host.queue(), JSON.stringify(events).split("Text of B").length - 1]).toEqual([
      ["B held", "C held", "D held"],
      1,
    ]);
  });

  test("drops an unfinished reply when its turn ends, and reads only as far as the runtime has reported", async () => {
    const { host } = await working({ kits: { endTurn: () => new Promise(() => {}) } });
    await host.report({ type: "item-added", item: STREAMING });
    host.journals.get("t")!.push(notice("Not reported yet"));
    await host.end("A");
    expect(host.texts()).toEqual(["A"]);
  });

  test.each([
    ["an unfinished reply", true, ["A"]],
    ["nothing", false, ["A", "Written last"]],
  ])("shows the journal once a runtime closes with %s open", async (_, streams, texts) => {
    const { host } = await working({ kits: { endTurn: () => new Promise(() => {}) } });
    await host.end("A");
    if (streams) await host.report({ type: "item-added", item: STREAMING });
    else host.journals.get("t")!.push(notice("Written last"));
    host.listener.died("");
    await flush();
    expect(host.texts()).toEqual(texts);
  });

  test("is read again when the branch changes, or when an item that was already read streams in", async () => {
    const { host } = await working();
    host.journals.set("t", [notice("Other branch"), notice("Not reported yet")]);
    await host.report({ type: "branch-changed" });
    expect(host.texts()).toEqual(["Other branch"]);
    await host.report({ type: "item-added", item: notice("Twice") }, { type: "journal-reached", mark: 1 });
    expect(host.texts()).toEqual(["Other branch"]);
  });

  test("shows what another program has written at once if the thread rests, and else when it does", async () => {
    const host = await threadHost();
    const writeOutside = (text: string) => (
      host.journals.get("t")!.push(notice(text)),
      host.core.listed(["t"], false),
      flush()
    );
    await writeOutside("First");
    expect(host.texts()).toEqual(["First"]);
    await host.run("A");
    await writeOutside("Second");
    expect(host.texts()).toEqual(["First", "A"]);
    await host.end("A");
    expect(host.texts()).toEqual(["First", "A", "Second"]);
  });

  test("says so if the journal cannot be read", async () => {
    const host = await threadHost({ journal: { latest: () => JSON.parse("") } });
    const text = expect.stringMatching(/^The history could not be read: .*JSON/);
    expect(host.view.items).toEqual([{ kind: "notice", id: "unreadable", at: 0, level: "error", text }]);
  });

  test.each([
    [300, false, 300],
    [301, false, 1],
    [301, true, 301],
  ])(
    "of %i items (one still open: %s) gives a new watcher %i, and its watchers keep theirs",
    async (count, open, fresh) => {
      const latest = (_: string, mark = 0) => ({ items: mark > 1 ? [notice("Last")] : [], older: null, mark });
      const { host } = await working({ journal: { latest } });
      const items = Array.from({ length: count - 1 }, (_, at) => (open && at === 0 ? STREAMING : notice(`${at}`)));
      await host.report(...items.map((item) => ({ type: "item-added" as const, item })), {
        type: "journal-reached",
        mark: count,
      });
      const { feed } = await host.core.directory("thread/t");
      expect([(feed!.snapshot() as any).items.length, host.view.items.length]).toEqual([fresh, count]);
    },
  );
});

describe("a thread's usage", () => {
  const byModel = new Map([["a", { input: 5, output: 0, cacheRead: 0, cacheWrite: 0, cost: 2 }]]);
  const tally = async (_: string, earlier = { turns: 0 }) => ({
    mark: 0,
    byModel,
    mode: "plan",
    turns: earlier.turns + 1,
  });

  test("is counted a moment after it loads or its journal grows, and at once on request", async () => {
    const host = await threadHost({ journal: { tally } });
    const after = async (ms: number) => (await host.pass(ms), host.view.info.usage?.turns);
    expect([await after(199), await after(1), host.view.info.mode]).toEqual([undefined, 1, "plan"]);
    await host.run("A");
    await host.write(notice("More"));
    expect(await after(1000)).toBe(2);
    host.core.listed(["t"], false);
    expect(await after(200)).toBe(3);
    expect(await host.ask("usage")).toEqual({ cost: 2, covered: 0, tokens: 5, turns: 4 });
  });

  test("counts as covered where a subscription pays for the model", async () => {
    const models = { fingerprint: async () => "", list: async () => ({ models: [{ key: "a", subscription: true }] }) };
    const host = await threadHost({ journal: { tally }, runtime: { models } });
    await host.prompt("A", { model: "a" });
    expect(await host.ask("usage")).toMatchObject({ cost: 0, covered: 2 });
  });

  test.each([
    ["ENOENT", []],
    ["EIO", ["The usage of thread t could not be counted: No."]],
  ])("that fails with %s logs %j", async (code, lines) => {
    const host = await threadHost({
      journal: { tally: () => Promise.reject(Object.assign(new Error("No."), { code })) },
    });
    expect([await host.ask("usage"), host.logged]).toEqual([undefined, lines]);
  });

  test("that is still being counted when its thread is deleted changes nothing", async () => {
    const counted = Promise.withResolvers();
    const host = await threadHost({ journal: { tally: () => counted.promise } });
    await host.pass(200);
    await host.crash();
    host.table.remove("t");
    counted.resolve(tally("t"));
    await flush();
    expect(host.logged).toEqual([]);
  });
});
