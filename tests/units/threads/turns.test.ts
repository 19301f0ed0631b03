import { describe, expect, test } from "vitest";
import { Ledger } from "../../../actors/host/store/ledger.ts";
import { HOST_STOPPED } from "../../../machines/protocol/prompt.ts";
import { threadAt } from "../../../machines/protocol/thread.ts";
import { flush } from "../../support/manual-clock.ts";
import { type HostParts, notice, threadHost } from "../../support/thread-host.ts";

const broken = (message: string) => () => {
  throw new Error(message);
};

describe("a turn", () => {
  test("shows as running from its prompt to its end, and then the next prompt runs", async () => {
    const host = await threadHost({ thread: { access: "ask", priority: "low" } });
    host.journals.get("t")!.push(notice("Earlier"));
    await host.prompt("A");
    await host.prompt("B");
    const fates = [1, 2].map(() => host.begin("await-prompt", { prompt: "A" }));
    expect([host.done(), host.queue(), host.texts()]).toEqual([["run A"], ["A sent", "B waiting"], ["Earlier"]]);
    const running = { status: "running", phase: "working", turnPrompt: "A", startedAt: host.clock.now() };
    expect([host.view.info, host.table.get("t")?.turnMark]).toMatchObject([running, 1]);
    const [{ listener, target, prompts }] = host.sessions as [any];
    const place = { thread: "t", journal: "t", cwd: "/project", unattended: false, access: "ask" };
    expect(target).toEqual({ ...place, addedFolders: [], mcp: { token: 1 }, kitAdditions: { tools: [] } });
    expect([listener.access(), listener.priority, prompts]).toMatchObject([
      "ask",
      "low",
      [{ access: "ask", images: [] }],
    ]);

    await host.take("A");
    await host.ask("set-access", { access: "full" });
    expect([host.queue(), await fates[0]!()]).toEqual([["B waiting"], "pending"]);
    await host.end("A");
    for (const fate of [...fates, host.begin("await-prompt", { prompt: "A" })])
      expect(await fate()).toEqual({ kind: "completed" });
    expect([host.done(), host.view.info.outcome, host.told("child-turn-started")]).toEqual([["run B"], undefined, []]);
    expect(host.told("turn-ended")).toEqual([{ type: "turn-ended", thread: "t", outcome: { kind: "completed" } }]);
    // The second prompt was queued under the restriction, and brings it back.
    const changed = { type: "access-changed", thread: "t" };
    expect([host.told("access-changed"), host.logged]).toEqual([[changed, changed], []]);
  });

  test("opens its runtime with its prompt's own access level, and says if nobody attends it", async () => {
    const host = await threadHost();
    await host.prompt("A", { access: "read-only", unattended: true });
    expect(host.sessions[0]!.target).toMatchObject({ access: "read-only", unattended: true });
  });

  test("that fails holds the queue, and can be resumed", async () => {
    const host = await threadHost();
    await host.run("A");
    await host.prompt("B");
    await host.end("A", { kind: "failed", reason: "No." });
    const { info } = host.view;
    expect(info).toMatchObject({ status: "failed", outcome: { reason: "No." }, resumable: true, queued: 1, held: 1 });
    expect([info.phase, info.startedAt, info.turnPrompt]).toEqual([undefined, undefined, undefined]);
    await host.ask("resume", { model: "b" });
    expect([host.done(), host.view.queue[0]?.model]).toEqual([[expect.stringMatching(/^run Continue/)], "b"]);
    expect(host.told("resume-asked")).toEqual([{ type: "resume-asked", thread: "t" }]);
  });

  test("is stopped with the prompts that were queued then, while a later prompt runs", async () => {
    const host = await threadHost();
    await host.run("A");
    await host.prompt("B");
    const stopped = host.begin("stop");
    await host.prompt("C");
    expect([await stopped(), host.done(), host.view.info.phase]).toEqual(["pending", ["stop"], "stopping"]);
    await host.end("A");
    expect([await stopped(), host.done(), host.queue()]).toEqual([undefined, ["run C"], ["C sent", "B held"]]);
    expect(host.told("stop-asked")).toEqual([{ type: "stop-asked", thread: "t" }]);
  });

  test.each([
    [false, "This turn was interrupted. It died.", "interrupted"],
    [true, "Stopped.", "idle"],
  ])("whose runtime dies (after a stop: %s) ends with the notice %j", async (stops, text, status) => {
    const host = await threadHost();
    await host.run("A");
    if (stops) await host.ask("stop");
    host.listener.died("It died.");
    await flush();
    expect([host.texts(), host.view.info.status, host.view.info.resumable]).toEqual([["A", text], status, !stops]);
    expect([host.done().slice(-3), host.told("runtime-closed")]).toEqual([
      ["kill", "revoke", "mend 0"],
      [{ type: "runtime-closed", thread: "t" }],
    ]);
  });

  test("that the runtime begins by itself gets a marker, and a sub-agent's turns are announced", async () => {
    const host = await threadHost({ thread: { parent: "top" } });
    await host.run("A");
    await host.end("A");
    await host.report({ type: "turn-started", turn: "own" });
    expect([host.view.info.status, host.table.get("t")?.turnMark, host.view.info.parent]).toEqual([
      "running",
      1,
      "top",
    ]);
    const announced = [true, false].map((prompted) => ({ type: "child-turn-started", thread: "t", prompted }));
    expect(host.told("child-turn-started")).toEqual(announced);
  });

  test.each<[string, HostParts, string]>([
    ["its folder is gone", { world: { isFolder: () => false } }, "The project folder /project no longer exists."],
    [
      "its session file is gone",
      { journal: { mark: () => undefined } },
      "The session file t is missing. Restore it, or repair the thread to continue without its history.",
    ],
    ["its runtime does not start", { session: { prepare: broken("No program.") } }, "No program."],
  ])("does not begin if %s, and its prompt is held", async (_, parts, reason) => {
    const host = await threadHost(parts);
    await host.prompt("A");
    expect([host.view.info.outcome, host.queue()]).toEqual([{ kind: "unavailable", reason }, ["A held"]]);
    expect([host.view.info.folderMissing, host.view.info.resumable]).toEqual([parts.world !== undefined, true]);
  });

  test("gives its runtime five minutes to start, once the user has answered its question", async () => {
    const host = await threadHost({ session: { prepare: () => new Promise(() => {}) } });
    await host.prompt("A");
    const question = { id: "q", kind: "confirm", title: "" } as const;
    await host.report({ type: "question-asked", question }, { type: "question-closed", id: "q" });
    await host.pass(300_000);
    expect(host.view.info.outcome?.reason).toBe("The agent did not start within five minutes.");
  });

  test("whose runtime dies loses its question, and shows what the repair of the journal changed", async () => {
    const host = await threadHost({ journal: { mend: () => host.journals.set("t", [notice("Mended")]) } });
    await host.run("A");
    await host.report({ type: "question-asked", question: { id: "q", kind: "confirm", title: "" } });
    host.listener.died("");
    await flush();
    expect([host.view.questions, host.texts()]).toEqual([[], ["Mended"]]);
  });

  test("waits for a kit to prepare its folder", async () => {
    const prepared = Promise.withResolvers<void>();
    const kitAt = async () => ({ handlers: { "prepare-folder": () => prepared.promise } });
    const host = await threadHost({ world: { kitAt } });
    host.database.run(`INSERT INTO memos VALUES ('unprepared /project', '"kit"')`);
    await host.prompt("A");
    expect([host.done(), host.view.info]).toMatchObject([[], { phase: "starting", unprepared: true }]);
    prepared.resolve();
    await flush();
    expect([host.done(), host.view.info.unprepared]).toEqual([["run A"], undefined]);
  });

  test("waits for another host's job, and does not begin if the thread has gone to the trash meanwhile", async () => {
    const others = [{ threads: [], jobs: [{ checkout: "/project" }] }];
    const host = await threadHost({ world: { otherHosts: { publish() {}, read: () => others } } });
    await host.prompt("A");
    others.pop();
    host.table.setTrashed("t", 1);
    await host.pass(1000);
    expect([host.done(), host.view.info.outcome?.reason]).toEqual([[], "The thread is in the trash."]);
  });

  test("counts a prompt as run if the runtime reported it, even when the journal cannot be read", async () => {
    const host = await threadHost({ journal: { promptsSince: broken("Damaged.") } });
    await host.run("A");
    await host.prompt("S", { steer: true });
    await host.end("A", { kind: "failed" });
    expect([host.queue(), host.logged]).toEqual([["S held"], ["The journal could not be read after a turn: Damaged."]]);
  });

  test("counts a prompt as run if it is in the journal, even when the runtime did not report it", async () => {
    const host = await threadHost();
    await host.prompt("A");
    host.journals.get("t")!.push(notice("A"));
    await host.end("A");
    expect([host.queue(), host.view.info.outcome, host.texts()]).toEqual([[], { kind: "completed" }, ["A"]]);
  });

  test("whose end cannot be stored says why, and tries again", async () => {
    const host = await threadHost();
    await host.run("A");
    host.setFull(true);
    await host.end("A");
    expect(host.view.info).toMatchObject({ phase: "saving", activity: expect.stringContaining("readonly") });
    host.setFull(false);
    await host.pass(2000);
    expect([host.view.info.status, host.view.info.activity]).toEqual(["idle", undefined]);
  });
});

describe("steering", () => {
  const sandboxed = { sandboxed: true };
  test.each<[object, object, boolean]>([
    [{}, { model: "b", access: "ask" }, true],
    [{}, { steer: false }, false],
    [{ steers: false }, {}, false],
    [sandboxed, {}, true],
    [sandboxed, { model: "a", thinking: "high", mode: "default" }, true],
    [sandboxed, { model: "b" }, false],
    [sandboxed, { thinking: "low" }, false],
    [sandboxed, { mode: "plan" }, false],
    [sandboxed, { access: "ask" }, false],
  ])("on the runtime %j, a prompt with %j joins the turn: %s", async (runtime, content, joins) => {
    const host = await threadHost({ runtime });
    await host.run("A", { model: "a" });
    await host.report({ type: "model-changed", model: "earlier", thinking: "high" });
    await host.prompt("S", { steer: true, ...content });
    expect([host.done(), host.queue()]).toEqual(joins ? [["steer A S"], ["S sent"]] : [[], ["S waiting"]]);
  });

  test("a prompt with another model does not join a turn that another agent began by itself", async () => {
    const host = await threadHost({ runtime: sandboxed });
    await host.run("A");
    await host.end("A");
    await host.report({ type: "turn-started", turn: "own" });
    await host.prompt("S", { steer: true, model: "b" });
    expect([host.done(), host.queue()]).toEqual([[], ["S waiting"]]);
  });

  test("prompts that are sent now reach the runtime in the order of the clicks", async () => {
    const host = await threadHost();
    await host.run("A");
    for (const id of "WXYZ") await host.prompt(id);
    await host.ask("withdraw", { prompt: "W" });
    for (const prompt of "ZY") await host.ask("send-now", { prompt });
    expect(host.done()).toEqual(["steer A Z", "steer A Y"]);
    expect(host.queue()).toEqual(["Z sent", "Y sent", "X waiting"]);
  });

  test("on a runtime that cannot steer, a prompt keeps its place in the queue", async () => {
    const host = await threadHost({ runtime: { steers: false } });
    await host.run("A");
    await host.prompt("B");
    await host.prompt("S", { steer: true });
    expect(host.queue()).toEqual(["B waiting", "S waiting"]);
    await host.ask("send-now", { prompt: "S" });
    expect(host.done()).toEqual([]);
  });

  test("no prompt joins a turn whose marker could not be stored", async () => {
    const host = await threadHost();
    await host.run("A");
    await host.end("A");
    host.setFull(true);
    await host.report({ type: "turn-started", turn: "own" });
    host.setFull(false);
    await host.prompt("S", { steer: true });
    expect([host.done(), host.queue()]).toEqual([[], ["S waiting"]]);
  });

  test("a prompt that cannot be marked as sent stays queued", async () => {
    const host = await threadHost();
    await host.run("A");
    host.database.exec(
      "CREATE TRIGGER fail BEFORE UPDATE ON prompts WHEN new.state = 'sent' AND new.id = 'S' BEGIN SELECT RAISE(FAIL, 'Full.'); END",
    );
    await host.prompt("S", { steer: true });
    expect([host.done(), host.queue(), host.logged]).toEqual([
      [],
      ["S waiting"],
      ["The store could not be written: Full."],
    ]);
  });
});

describe("turn hooks", () => {
  async function hooked(runtime?: object) {
    const calls: any[] = [];
    const call = (about: unknown) => new Promise<void>((answer) => calls.push({ about, answer }));
    const host = await threadHost({
      runtime,
      kits: { beginTurn: call, endTurn: (thread, cwd) => call([thread, cwd]) },
    });
    return { host, calls, answer: () => (calls.at(-1).answer(), flush()) };
  }

  test.each<[object, object, boolean]>([
    [{}, { text: "a/" }, false],
    [{ gated: true }, {}, false],
    [{}, { shell: true }, true],
    [{}, { text: "/command" }, true],
    [{ gated: false }, {}, true],
  ])("on the runtime %j, a prompt with %j waits for them: %s", async (runtime, content, waits) => {
    const { host, answer } = await hooked(runtime);
    await host.prompt("A", content);
    await host.pass(100);
    expect(host.done()).toHaveLength(waits ? 0 : 1);
    await answer();
    expect(host.done()).toHaveLength(waits ? 1 : 0);
  });

  test("are told of each turn, and its end waits for them", async () => {
    const { host, calls, answer } = await hooked();
    await host.run("A");
    await host.end("A", { kind: "failed" });
    await answer();
    expect(host.view.info.status).toBe("running");
    await answer();
    await host.begin("resume", {}, { id: "R" })();
    await host.take("R");
    await host.end("R");
    await answer();
    await answer();
    await host.report({ type: "turn-started", turn: "own" });
    await host.restart();
    const [start, end] = [
      { thread: "t", cwd: "/project", addedFolders: [], title: "The agent continued" },
      ["t", "/project"],
    ];
    expect(calls.map(({ about }) => about)).toEqual([
      { ...start, title: "A", turn: "A" },
      end,
      { ...start, turn: "R" },
      end,
      { ...start, turn: expect.any(String) },
      end,
    ]);
  });
});

describe("run slots", () => {
  async function threeThreads(parts: HostParts = {}) {
    const host = await threadHost({ settings: { "threads.maxRunning": 1 }, ...parts });
    for (const id of "uv") host.addThread(id);
    return host;
  }

  test("turns past the limit wait, show that, and start in order; one that is stopped gives up its place", async () => {
    const host = await threeThreads();
    host.addThread("w");
    for (const thread of "ut") await host.prompt(thread, {}, thread);
    expect(host.view.info.phase).toBe("slot");
    for (const thread of "wv") await host.prompt(thread, {}, thread);
    expect(host.core.list.page(9).rows.map(({ status }) => status)).toEqual(Array(4).fill("running"));
    const last = host.peer.watch(threadAt("v"));
    await host.ask("stop", {}, "w");
    expect(last.current).toMatchObject({ state: { info: { phase: "slot" } } });
    expect(host.done()).toEqual(["run u"]);
    await host.end("u", undefined, "u");
    expect(host.done()).toEqual(["run t"]);
    Object.assign(host.settings, { "threads.maxRunning": 2 });
    host.core.settingsChanged();
    await flush();
    expect(host.done()).toEqual(["run v"]);
  });

  test("a turn that gets a slot at once never shows a wait for one", async () => {
    const host = await threeThreads();
    const phases = new Set();
    host.watch.subscribe(() => phases.add(host.view?.info.phase));
    await host.prompt("A");
    expect(phases).not.toContain("slot");
  });

  test("a tool that waits lends its slot, and gets the next one before it answers", async () => {
    const waited = Promise.withResolvers<{ text: string }>();
    const host = await threeThreads({ kits: { callTool: (_, { withoutSlot }) => withoutSlot(() => waited.promise) } });
    await host.run("A");
    for (const thread of "uv") await host.prompt(thread, {}, thread);
    let result: unknown;
    void host.listener.callTool({ name: "wait", action: "other", input: "" }).then((given) => (result = given));
    await flush();
    waited.resolve({ text: "Done" });
    await flush();
    expect([host.done(), result]).toEqual([["run u"], undefined]);
    await host.end("u", undefined, "u");
    expect([host.done(), result]).toEqual([[], { text: "Done" }]);
  });
});

describe("a provider's limit", () => {
  async function limited() {
    const host = await threadHost();
    await host.run("A");
    await host.end("A", { kind: "limited", resetsAt: host.clock.now() + 100_000 });
    await host.ask("resume-at-reset", { enabled: true });
    return { host, runs: () => host.done().filter((what) => what.startsWith("run")).length };
  }

  test("the thread resumes when it resets, and not before", async () => {
    const { host, runs } = await limited();
    expect(host.view.info).toMatchObject({ status: "limited", resumeAtReset: true, resetsAt: expect.any(Number) });
    await host.pass(99_999);
    expect(runs()).toBe(0);
    await host.pass(1);
    expect(runs()).toBe(1);
    // Nobody is there to answer whether the project is trusted.
    expect(host.view.queue).toMatchObject([{ continuation: true, unattended: true }]);
  });

  test("after a sleep, it resumes within half a minute, and tries again if the disk is full", async () => {
    const { host, runs } = await limited();
    await host.pass(0);
    host.clock.sleep(70_000);
    host.setFull(true);
    await host.pass(30_000);
    expect([runs(), host.logged]).toEqual([0, [expect.stringMatching(/^The store could not be written/)]]);
    host.setFull(false);
    await host.pass(30_000);
    expect(runs()).toBe(1);
  });

  test("the wait can be called off, and cannot be asked for without a reset time", async () => {
    const { host, runs } = await limited();
    await host.ask("resume-at-reset", { enabled: false });
    for (const ms of [700_000, 10_000]) await host.pass(ms);
    expect([runs(), host.clock.fireNext(30_000)]).toEqual([0, false]);
    await host.run("B");
    expect(await host.ask("resume-at-reset", { enabled: false })).toBeUndefined();
    expect(await host.ask("resume-at-reset", { enabled: true })).toBe(
      "invalid: The thread is not waiting for a limit with a known reset time.",
    );
  });
});

describe("after a restart", () => {
  test.each([false, true])("an open turn is interrupted (continue after restart: %s)", async (continues) => {
    const host = await threadHost({ settings: { "threads.continueAfterRestart": continues } });
    await host.run("A");
    await host.prompt("B");
    await host.restart();
    expect(host.texts()).toEqual(["A", `This turn was interrupted. ${HOST_STOPPED}`]);
    expect([host.view.info.status, host.queue().at(-1)]).toEqual(
      continues ? ["running", "B waiting"] : ["interrupted", "B held"],
    );
  });

  test("an unattended turn is continued as an unattended one", async () => {
    const host = await threadHost({ settings: { "threads.continueAfterRestart": true } });
    await host.run("A", { unattended: true });
    await host.restart();
    expect(host.view.queue).toMatchObject([{ continuation: true, unattended: true }]);
  });

  test("only the host's end is continued by itself, not a failure", async () => {
    const host = await threadHost({ settings: { "threads.continueAfterRestart": true } });
    await host.run("A");
    await host.end("A", { kind: "failed" });
    expect(host.view.info.status).toBe("failed");
  });

  test("a prompt that only waited is held, and nothing is written to the transcript", async () => {
    const host = await threadHost();
    await host.restart(() => new Ledger(host.database, host.clock, "t").accept({ id: "A", text: "A" }));
    expect([host.done(), host.queue()]).toEqual([[], ["A held"]]);
  });

  test("a thread that waits for a reset goes on waiting", async () => {
    const host = await threadHost();
    await host.run("A");
    await host.end("A", { kind: "limited", resetsAt: host.clock.now() + 1000 });
    await host.ask("resume-at-reset", { enabled: true });
    await host.restart();
    expect(host.view.info).toMatchObject({ status: "limited", resumeAtReset: true });
  });
});

describe("a thread's life", () => {
  test("an idle runtime is closed after its time, or at once past the limit on idle ones", async () => {
    const host = await threadHost({ settings: { "threads.idleMinutes": 2, "threads.maxIdleRuntimes": 1 } });
    await host.run("A");
    await host.end("A");
    await host.pass(119_999);
    expect(host.done()).toEqual([]);
    await host.pass(1);
    expect(host.done()).toEqual(["close", "kill", "revoke"]);
    Object.assign(host.settings, { "threads.maxIdleRuntimes": 0 });
    await host.run("B");
    await host.end("B");
    await host.pass(0);
    expect([host.done()[0], host.sessions[1]!.target.mcp]).toEqual(["close", { token: 2 }]);
  });

  test("the Inspector lists a thread by its title", async () => {
    const listed = new Map<string, (() => string) | undefined>();
    await threadHost({
      thread: { title: "Fix it" },
      world: { inspect: (path: string, _: unknown, label?: () => string) => listed.set(path, label) },
    });
    expect(listed.get("threads/t")?.()).toBe("Fix it");
  });

  test("a host that quits closes the runtime, and leaves the open turn to the next host", async () => {
    const host = await threadHost();
    await host.run("A");
    await host.core.stop();
    await flush();
    expect(host.logged).toEqual([]);
    expect([host.done()[0], host.table.get("t")?.turnPrompt, host.clock.timers.size]).toEqual(["close", "A", 0]);
  });

  test("whoever waits on a thread that is unloaded is told, and its runtime is killed", async () => {
    const host = await threadHost();
    await host.run("A");
    const question = { id: "q", kind: "confirm", title: "" };
    const waits = [host.begin("await-prompt", { prompt: "A" }), host.begin("stop")];
    const relayed = host.begin("relay-question", { question });
    await flush();
    host.core.loaded.dispose();
    const gone = "disconnected: Tau stopped running the thread. `tau resume t` continues what it left unfinished.";
    expect([await waits[0]!(), await waits[1]!(), await relayed()]).toEqual([gone, gone, undefined]);
    expect([host.done().toSorted(), host.view.questions]).toEqual([["kill", "revoke", "stop"], []]);
  });

  test("among many threads, only one that has nothing to lose is unloaded", async () => {
    const host = await threadHost({ journal: { tree: { goTo: () => new Promise(() => {}) } } });
    const kept = ["running", "idle", "waiting", "asked", "moving", "blocked"];
    for (const id of ["unused", ...kept]) host.addThread(id, { cwd: `/${id}` });
    await host.ask("usage", {}, "unused");
    await host.prompt("w", {}, "waiting");
    await host.end("w", { kind: "limited", resetsAt: host.clock.now() + 10_000_000 }, "waiting");
    await host.ask("resume-at-reset", { enabled: true }, "waiting");
    await host.pass(600_000);
    for (const id of ["running", "idle"]) await host.prompt(id, {}, id);
    await host.end("idle", undefined, "idle");
    await host.ask("relay-question", { question: { id: "q", kind: "confirm", title: "" } }, "asked");
    await host.ask("go-to", { entry: "e" }, "moving");
    const job = { id: "job", doing: "", kind: "", undoable: [], checkout: "/blocked" };
    void Promise.allSettled([host.core.jobs.run(job, () => new Promise(() => {}))]);
    await host.prompt("blocked", {}, "blocked");
    for (let more = 0; more < 33; more++) {
      host.addThread(`more${more}`);
      void host.core.directory(`thread/more${more}`);
    }
    expect(["t", "unused", ...kept].filter((id) => host.core.loaded.get(id))).toEqual(["t", ...kept]);
  });
});
