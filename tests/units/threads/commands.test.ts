import { describe, expect, test } from "vitest";
import { flush } from "../../support/manual-clock.ts";
import { type HostParts, notice, threadHost } from "../../support/thread-host.ts";

const file = (name: string) => ({ id: crypto.randomUUID(), name, mime: "", size: 0 });
const BUSY = "busy: The thread is working. Stop it first.";

/** A thread whose turn has failed, and whose runtime is still there. */
async function afterFailure(parts?: HostParts) {
  const host = await threadHost(parts);
  await host.run("A");
  await host.end("A", { kind: "failed" });
  return host;
}

describe("a prompt", () => {
  test.each<[object, object, string]>([
    [
      { sandboxed: true },
      { shell: true },
      'invalid: Only Pi runs a command that starts with "!". Ask Agent to run it instead.',
    ],
    [{}, { attachments: [file("missing")] }, "not-found: An attachment is missing."],
    [{}, { model: "unknown" }, "not-found: There is no model unknown."],
  ])("that cannot run is refused, and not stored (%#)", async (runtime, content, refusal) => {
    const host = await threadHost({ runtime });
    expect([await host.prompt("A", content), host.queue()]).toEqual([expect.stringContaining(refusal), []]);
  });

  test.each([
    ["resume", "write", "phone"],
    ["resume", "owner", null],
    ["send-now", "write", "phone"],
    ["go-on", "write", "phone"],
  ] as const)("that %s releases for a client with %s access counts as sent by %s", async (type, access, sender) => {
    const host = await threadHost({ journal: { memory: { startOver() {}, isLost: () => false } } });
    await host.run("A");
    await host.prompt("B");
    await host.end("A", { kind: "failed" });
    await host.askAs({ device: "phone", access }, type, { prompt: "B" });
    expect(host.database.get("SELECT sender FROM prompts WHERE id = 'B'")).toEqual({ sender });
  });
});

describe("the access level of an agent that enforces it itself", () => {
  const REFUSED = "busy: Agent cannot change its access level during a turn. Stop the turn first.";
  test.each([
    ["ask", "ask", undefined],
    ["ask", "full", undefined],
    ["read-only", "full", REFUSED],
    ["full", "ask", REFUSED],
  ] as const)("is changed in a turn from %s to %s with the answer %s", async (access, next, answer) => {
    const host = await threadHost({ runtime: { sandboxed: true }, thread: { access } });
    await host.run("A");
    expect([await host.ask("set-access", { access: next }), host.view.info.access]).toEqual([
      answer,
      answer ? access : next,
    ]);
  });

  test.each([true, false])("closes an idle program when it changes (such an agent: %s)", async (sandboxed) => {
    const host = await afterFailure({ runtime: { sandboxed } });
    await host.ask("set-access", { access: "ask" });
    expect([host.done().includes("close"), host.view.info.access]).toEqual([sandboxed, "ask"]);
  });
});

describe("an answer", () => {
  async function asking(fields: object) {
    const host = await threadHost();
    await host.run("A");
    const question = { id: "q", kind: "input" as const, title: "", ...fields };
    await host.report(
      { type: "question-asked", question: { ...question, id: "other" } },
      { type: "question-asked", question },
    );
    return host;
  }

  test.each<[object, unknown, object[] | undefined, string]>([
    [{}, "Yes", undefined, "Yes"],
    [{}, "Yes", [], "Yes"],
    [{}, null, [], ""],
    [{}, "Yes", [file("f")], "Yes with f"],
    [{ options: ["Yes"] }, "Yes", [file("f")], "Yes"],
    [{ options: ["No"], freeText: true }, "Yes", [file("f")], "Yes with f"],
    [{ kind: "confirm" }, true, [file("f")], "true"],
  ])("reaches the runtime, with its files where text may be typed (%#)", async (fields, answer, attachments, given) => {
    const host = await asking(fields);
    expect(host.view.info.status).toBe("waiting");
    await host.ask("answer", { question: "q", answer, attachments });
    expect([host.done(), host.view.questions.map(({ id }) => id)]).toEqual([[`answer q ${given}`], ["other"]]);
    await host.report({ type: "question-closed", id: "other" });
    expect(host.view.info.status).toBe("running");
  });

  test("that does not fit is refused, and the question stays", async () => {
    const host = await asking({});
    const owner = { device: "host", access: "owner" } as const;
    const answer = (fields: object) => host.askAs(owner, "answer", { question: "q", answer: "Yes", ...fields });
    expect(await answer({ question: "x" })).toBe("not-found: That question was already answered or cancelled.");
    expect(await answer({ answer: true })).toBe("invalid: That is not one of the question's answers.");
    expect(await answer({ attachments: [file("missing")] })).toBe("not-found: An attachment is missing.");
    expect(await answer({ answer: "x".repeat(4_000_001) })).toBe(
      "invalid: An answer can be up to 4,000,000 characters long.",
    );
    expect([host.done(), await answer({ answer: "x".repeat(4_000_000) })]).toEqual([[], undefined]);
  });

  test("to another thread's question goes to whoever relayed it, and the question outlasts the runtime", async () => {
    const host = await asking({});
    const relay = (id: string) => host.begin("relay-question", { question: { id, kind: "input", title: "" } });
    const answers = [relay("r"), relay("r"), relay("taken back")];
    await host.ask("answer", { question: "r", answer: "Yes" });
    expect(host.done()).toEqual([]);
    host.listener.died("");
    await flush();
    expect(host.view.questions).toMatchObject([{ id: "taken back", relayed: true }]);
    await host.ask("take-question-back", { question: "taken back" });
    expect(await Promise.all(answers.map((answer) => answer()))).toEqual(["Yes", "Yes", undefined]);
    expect(host.view.questions).toEqual([]);
  });
});

test("reading a thread's history asks its journal, and starts no runtime", async () => {
  const echo =
    (name: string) =>
    (...args: unknown[]) => [name, ...args];
  const tree = { promptAt: echo("promptAt"), nodes: echo("nodes") };
  const readers = Object.fromEntries(["find", "toolOutput", "image"].map((name) => [name, echo(name)]));
  const before = (...args: unknown[]) => ({ items: [], older: echo("before")(...args) });
  const host = await threadHost({ journal: { ...readers, before, tree } });
  const payload = { before: "cursor", long: true, text: "word", call: "c", offset: 5, image: "i", entry: "e" };
  const types = ["history", "find", "tool-output", "image", "prompt-at", "tree"];
  const read = () => Promise.all(types.map((type) => host.askAs({ device: "", access: "read" }, type, payload)));
  expect([(await read()).map((answer: any) => String(answer.older ?? answer)), host.sessions]).toEqual([
    ["before,t,cursor,true", "find,t,word", "toolOutput,t,c,5", "image,t,i", "promptAt,t,e", "nodes,t"],
    [],
  ]);
  host.journals.clear();
  for (const answer of [...(await read()), await host.ask("rename", { title: "New" })])
    expect(answer).toMatch(/^failed: The session file t is missing/);
});

describe("renaming", () => {
  test("writes a one-line title, unless the thread has been renamed since", async () => {
    const host = await threadHost();
    await host.ask("rename", { title: " Two \n lines " });
    await host.ask("rename", { title: "Stale", from: "t" });
    expect([host.done(), host.view.info.title]).toEqual([["journal rename Two lines"], "Two lines"]);
    await host.run("A");
    await host.ask("rename", { title: "New", from: "Two lines" });
    expect([host.done(), host.view.info.title]).toEqual([["session rename New"], "New"]);
  });

  test("closes an idle runtime that cannot write the title, but not a working one", async () => {
    const host = await threadHost({ session: { rename: () => Promise.reject(new Error("No.")) } });
    await host.run("A");
    expect([await host.ask("rename", { title: "New" }), host.done()]).toEqual(["failed: No.", []]);
    await host.end("A");
    await host.ask("rename", { title: "New" });
    expect(host.done()).toEqual(["close", "kill", "revoke", "journal rename New"]);
  });

  test("waits for a runtime that is starting, and is refused while that waits for an answer", async () => {
    const host = await threadHost({ session: { prepare: () => new Promise(() => {}) } });
    await host.prompt("A");
    expect(await host.ask("rename", { title: "Later" })).toBe("pending");
    await host.report({ type: "question-asked", question: { id: "q", kind: "confirm", title: "" } });
    await host.pass(300_000);
    expect(await host.ask("rename", { title: "New" })).toBe(
      "busy: The thread is waiting for an answer. Answer it or stop the thread first.",
    );
    await host.ask("stop");
    expect(host.view.info.title).toBe("Later");
  });

  test("works while a running turn waits for an answer, and while a turn waits for a slot", async () => {
    const host = await threadHost({ settings: { "threads.maxRunning": 1 } });
    host.addThread("u");
    await host.run("A");
    await host.prompt("B", {}, "u");
    await host.report({ type: "question-asked", question: { id: "q", kind: "confirm", title: "" } });
    for (const thread of "tu") await host.ask("rename", { title: "New" }, thread);
    expect(host.done()).toEqual(["session rename New", "journal rename New"]);
  });
});

describe("changing the conversation", () => {
  /** Each move replaces the journal with one notice, which leaves its length as it was. */
  async function movable() {
    const move = (name: string) => async (locator: string, to: string) => {
      host.journals.set(locator, [notice(`${name} ${to}`)]);
      return "The prompt's text";
    };
    const rewinding = {
      position: (_: string, entry: string) => `at ${entry}`,
      back: move("back"),
      forward: async (locator: string, to: string) => void move("forward")(locator, to),
    };
    const memory = { isLost: () => true, startOver: (locator: string) => move("start")(locator, "over") };
    const mend = (locator: string) => move("mended")(locator, "it");
    const host = await afterFailure({ journal: { tree: { goTo: move("go") }, rewinding, memory, mend } });
    return host;
  }

  test.each([
    ["go-to", { text: "The prompt's text" }, "go e", "idle"],
    ["go-back", { position: "at e" }, "back e", "idle"],
    ["go-forward", undefined, "forward p", "idle"],
    ["position", "at e", "A", "failed"],
    ["repair", undefined, "mended it", "idle"],
    ["go-on", undefined, "start over", "running"],
  ])("%s closes the runtime first, and shows the result", async (type, answer, text, status) => {
    const host = await movable();
    expect(host.view.info).toMatchObject({ lost: true, capabilities: { tree: true } });
    expect(await host.ask(type, { entry: "e", position: "p" })).toEqual(answer);
    expect([host.done()[0], host.texts(), host.view.info.status]).toEqual(["close", [text], status]);
  });

  test.each(["go-to", "go-back", "go-forward", "position", "go-on", "trash"])(
    "%s is refused in a turn",
    async (type) => {
      const host = await movable();
      await host.run("B");
      expect([await host.ask(type, { entry: "e", position: "p" }), host.done()]).toEqual([BUSY, []]);
    },
  );

  test.each([
    ["go-back", "Agent cannot go back to an earlier message."],
    ["go-on", "Agent already uses this transcript."],
    ["go-to", "The runtime pi does not support conversation branches."],
  ])("%s is refused for a runtime that cannot do it", async (type, why) => {
    const host = await threadHost();
    expect(await host.ask(type, { entry: "e" })).toBe(`invalid: ${why}`);
  });

  test("operations run one at a time, and a prompt waits for them", async () => {
    const moves: (() => void)[] = [];
    const host = await threadHost({ journal: { tree: { goTo: () => new Promise<void>((end) => moves.push(end)) } } });
    const first = host.begin("go-to", { entry: "e" });
    await host.ask("go-to", { entry: "f" });
    host.journals.get("t")!.push(notice("Half written"));
    host.core.listed(["t"], false);
    expect([await first(), moves.length, host.texts()]).toEqual(["pending", 1, []]);
    moves[0]!();
    await first();
    await host.prompt("A");
    expect([moves.length, host.done()]).toEqual([2, []]);
    moves[1]!();
    await flush();
    expect(host.done()).toEqual(["run A"]);
  });

  test("a repair stops the turn, and gives a thread whose session file is gone a new one", async () => {
    const host = await threadHost();
    await host.run("A");
    const repaired = host.begin("repair");
    await flush();
    await host.end("A");
    expect([await repaired(), host.table.get("t")?.journal]).toEqual([undefined, "t"]);
    host.journals.delete("t");
    await host.ask("repair");
    expect([host.table.get("t")?.journal, host.texts()]).toEqual(["new t", []]);
  });

  test("a fork is a new thread, and what is written to the original meanwhile shows afterwards", async () => {
    const fork = async () => void host.journals.get("t")!.push(notice("Meanwhile"));
    const tree = { planFork: () => ({ locator: "copy", text: "Again" }), fork };
    const host = await threadHost({ journal: { tree } });
    expect([await host.ask("fork", { into: "u", entry: "e" }), host.table.get("u")?.title]).toEqual([
      { text: "Again" },
      "t (fork)",
    ]);
    expect(host.texts()).toEqual(["Meanwhile"]);
  });

  test("the trash closes the runtime, stops the thread's sub-agents and ends its watches", async () => {
    const host = await afterFailure();
    await host.ask("trash");
    expect([host.done(), host.told("stop-asked").length]).toEqual([["close", "kill", "revoke", "trash"], 1]);
    expect(host.watch.current).toMatchObject({ status: "refused", refusal: { code: "not-found" } });
  });

  test("a job's notice closes the runtime, is not repeated, and is not written into a turn", async () => {
    const host = await afterFailure();
    const run = host.core.jobs.define({
      name: "stuck",
      plan: { parse() {} } as never,
      steps: [{ run: () => Promise.reject(new Error("No.")) }],
    });
    const fail = async (id: string) => {
      const request = { id, doing: "that", lock: id, reportIn: "/project" };
      await Promise.allSettled([run(request, async () => ({ plan: 0, answer: 0 }))]);
      await flush();
    };
    await host.write(notice("B"));
    await fail("first");
    await fail("second");
    expect([host.done()[0], host.texts()]).toEqual([
      "close",
      ["A", "B", expect.stringMatching(/^Tau stopped partway/)],
    ]);
    await host.run("C");
    await fail("third");
    expect([host.texts().length, host.logged.at(-1)]).toEqual([4, expect.stringMatching(/: The thread is working\.$/)]);
  });
});
