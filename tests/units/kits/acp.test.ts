// The ACP driver, against a stand-in agent that writes the protocol's JSON itself.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { describe, expect, test } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { AcpAgent } from "../../../kits/acp/driver.ts";
import { IGNORED_UPDATES, MAPPED_UPDATES, UPDATES_AS_PLAIN_ROWS } from "../../../kits/acp/kinds.ts";
import { outcomeOfError } from "../../../machines/host/provider-limit.ts";

/** Runs one turn, in which the agent does `work` and the user gives `answers`. */
async function turn(work, answers = []) {
  const child = { stdin: new PassThrough(), stdout: new PassThrough(), stderr: new PassThrough() };
  const send = (message) => void child.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const [events, cards, replies] = [[], [], []];
  let replied;
  const agent = {
    notify: (method, params) => send({ method, params }),
    update: (sessionUpdate, fields) =>
      agent.notify("session/update", { sessionId: "s", update: { sessionUpdate, ...fields } }),
    request: (method, params) =>
      new Promise((resolve) => {
        replied = resolve;
        send({ id: "asked", method, params: { sessionId: "s", ...params } });
      }),
  };
  const receive = async (line) => {
    const { id, method, result, error } = JSON.parse(line);
    if (method === "initialize") send({ id, result: { protocolVersion: 1 } });
    else if (method === "session/new") send({ id, result: { sessionId: "s" } });
    else if (method) send({ id, ...((await work(agent)) ?? { result: { stopReason: "end_turn" } }) });
    else replied(void replies.push(result ?? error));
  };
  createInterface(child.stdin).on("line", (line) => void receive(line));
  const ended = Promise.withResolvers();
  const driver = new AcpAgent({
    launch: { kind: "acp", label: "Stand-in", provider: "acp", cwd: "/", tauVersion: "1" },
    spawn: () => child,
    outcomeOf: (error) => outcomeOfError(error, Date.now()),
    report: (event) => (event.type === "ended" ? ended.resolve(event.outcome) : events.push(event)),
    gate: async () => undefined,
    ask: async (card) => answers[cards.push(card) - 1],
  });
  await driver.greet();
  await driver.open();
  await driver.run({ id: "p", text: "Go", images: [] });
  const outcome = await ended.promise;
  child.stdout.end();
  return { outcome, cards, replies, events: events.filter(({ type }) => type !== "taken") };
}

describe("kinds of update", () => {
  test("each kind in the SDK's schema is mapped, shown as a plain row, or ignored with a reason", () => {
    const schema = JSON.parse(
      readFileSync(inRoot("node_modules/@agentclientprotocol/sdk/schema/v1/schema.json"), "utf8"),
    );
    const kinds = schema.$defs.SessionUpdate.oneOf.map(({ properties }) => properties.sessionUpdate.const);
    const handled = [...MAPPED_UPDATES, ...Object.keys(UPDATES_AS_PLAIN_ROWS), ...Object.keys(IGNORED_UPDATES)];
    expect(handled.toSorted()).toEqual(kinds.toSorted());
  });

  test("what Tau does not understand is reported in its place, and an unknown request is refused", async () => {
    const { events, replies } = await turn(async ({ update, notify, request }) => {
      update("agent_message_chunk", { content: { type: "text", text: "Before" } });
      update("weather", { sky: "grey" });
      update("subagent_update", {});
      update("agent_message_chunk", { content: { type: "resource_link", name: "a", uri: "file:///a" } });
      update("session_info_update", { title: "Ignored" });
      notify("_x.ai/session/prompt_complete", {});
      notify("_vendor/news", {});
      await request("cursor/ask_question", { questions: "none" });
    });
    expect(events.map(({ type, kind }) => [type, kind].join(" "))).toEqual([
      "said assistant",
      "unknown session/update weather",
      "unknown session/update subagent_update",
      "unknown session/update agent_message_chunk",
      "unknown _vendor/news",
      "unknown cursor/ask_question",
    ]);
    expect(events[1].data).toContain("grey");
    expect(replies).toMatchObject([{ code: -32_601 }]);
  });

  test("an update of a known kind that is malformed, in whole or in part, is reported once and in its place", async () => {
    const entry = { content: "Dig", status: "pending", priority: "low" };
    const { events } = await turn(({ update, notify }) => {
      update("tool_call", { title: "Has no id" });
      update("notice", { severity: "info", title: "Whole" });
      update("usage_update", { used: "many" });
      update("plan", { entries: [entry, { content: 7 }] });
      update(undefined, { text: "No kind" });
      notify("session/update", { update: { sessionUpdate: "plan_removed", planId: "a" } });
      notify("session/update", {});
    });
    expect(events.map(({ type, kind }) => kind?.replace("session/update ", "") ?? type)).toEqual([
      "tool_call",
      "notice",
      "usage_update",
      "todos",
      "plan",
      "without a kind",
      "plan_removed",
      "without a kind",
    ]);
    expect(events[0].data).toContain("Has no id");
  });

  test("an event that Tau does not understand is shown without its credentials", async () => {
    const mcpServers = [
      { name: "files", env: [{ name: "KEY", value: "hunter2" }] },
      { name: "web", headers: { Authorization: "Bearer hunter2" } },
    ];
    const { events } = await turn(async ({ notify }) => {
      notify("_x.ai/mcp/servers_updated", { mcpServers: [{ url: "https://example.com/?key=hunter2" }] });
      notify("_vendor/set-up", { mcpServers, accessToken: "hunter2", api_key: "hunter2", inputTokens: 7 });
    });
    expect(JSON.stringify(events)).not.toContain("hunter2");
    expect(JSON.parse(events[0].data)).toMatchObject({ mcpServers: [{ name: "files" }, {}], inputTokens: 7 });
  });

  test("plans become the to-do list, and notices and compactions become rows", async () => {
    const entries = ["completed", "in_progress", "pending"].map((status) => ({
      content: status,
      status,
      priority: "low",
    }));
    const { events } = await turn(({ update }) => {
      update("plan", { entries });
      update("plan_update", { plan: { type: "markdown", planId: "a", content: "# Dig" } });
      update("plan_removed", { planId: "a" });
      update("notice", { severity: "warning", title: "Low on fuel" });
      update("compaction_update", { compactionId: "c", status: "completed" });
    });
    expect(events).toMatchObject([
      { type: "todos", todos: [{ text: "completed", status: "done" }, { status: "active" }, { status: "pending" }] },
      { type: "notice", detail: "# Dig" },
      { type: "todos", todos: [] },
      { type: "notice", level: "warning", text: "Low on fuel" },
      { type: "activity" },
      { type: "notice", text: "The conversation was compacted." },
    ]);
  });
});

describe("permissions", () => {
  const option = (optionId, kind = "allow_once") => ({ optionId, name: `Take ${optionId}`, kind });
  const permit = (options, answer) =>
    turn(
      ({ request }) =>
        request("session/request_permission", { toolCall: { toolCallId: "c", title: "Which?" }, options }),
      [answer],
    );

  test.each([
    ["Take b", "b"],
    ["Take no", "no"],
    [null, "no"],
  ])("several ways to allow are a question, and the answer %j selects %s", async (answer, optionId) => {
    const options = [option("a"), option("b"), option("always", "allow_always"), option("no", "reject_once")];
    const { cards, replies } = await permit(options, answer);
    expect(cards).toEqual([{ kind: "select", title: "Which?", options: ["Take a", "Take b", "Take no"] }]);
    expect(replies).toEqual([{ outcome: { outcome: "selected", optionId } }]);
  });

  test("Grok's option to approve everything is never taken for allowing once", async () => {
    const { cards, replies } = await permit([option("enable-always-approve"), option("once")], true);
    expect(cards).toMatchObject([{ kind: "confirm", approval: true }]);
    expect(replies).toEqual([{ outcome: { outcome: "selected", optionId: "once" } }]);
  });
});

describe("Cursor", () => {
  test.each([
    [{ exitCode: 0, stdout: "out", stderr: "" }, "done", "out"],
    [{ exitCode: 1, stdout: "", stderr: "bad" }, "failed", "bad"],
    [{ content: "the file" }, "done", "the file"],
    [{ totalMatches: 2 }, "done", '{\n  "totalMatches": 2\n}'],
  ])("a result %j in rawOutput is the call's output", async (rawOutput, status, output) => {
    const { events } = await turn(({ update }) => {
      update("tool_call", { toolCallId: "c", title: "A call", status: "pending" });
      update("tool_call_update", { toolCallId: "c", status: "completed", rawOutput });
    });
    expect(events.at(-1)).toMatchObject({ status, output });
  });

  const options = ["Red", "Dark  blue"].map((label, index) => ({ id: `o${index}`, label }));
  test.each([
    ["Red\nDark blue", { outcome: "answered", answers: [{ questionId: "q", selectedOptionIds: ["o0", "o1"] }] }],
    ["Teal", { outcome: "skipped", reason: "Colour? The user answered: Teal" }],
    [null, { outcome: "skipped", reason: "The user did not answer." }],
  ])("the answer %j to a question reaches it", async (answer, outcome) => {
    const questions = [{ id: "q", prompt: "Colour?", options, allowMultiple: true }];
    const { replies } = await turn(({ request }) => request("cursor/ask_question", { questions }), [answer]);
    expect(replies).toEqual([{ outcome }]);
  });

  test("a plan waits for the user, and its steps become the to-do list once it is accepted", async () => {
    const todos = [{ id: "1", content: "Dig", status: "pending" }];
    const { cards, replies, events } = await turn(
      async ({ request, notify }) => {
        await request("cursor/create_plan", { plan: "# First", todos });
        await request("cursor/create_plan", { plan: "# Second", todos });
        notify("cursor/update_todos", { merge: true, todos: [{ id: "1", content: "", status: "completed" }] });
      },
      [false, true],
    );
    expect(cards[0]).toMatchObject({ approval: false, detail: { text: "# First" } });
    expect(replies.map(({ outcome }) => outcome.outcome)).toEqual(["rejected", "accepted"]);
    expect(events.slice(2)).toEqual([
      { type: "todos", todos: [{ id: "1", text: "Dig", status: "pending" }] },
      { type: "todo", id: "1", status: "done" },
    ]);
  });
});

describe("Grok", () => {
  test("its plans and questions are answered, with or without the underscore", async () => {
    const questions = ["Size?", "Shape?"].map((question) => ({
      question,
      options: [{ label: "Big", description: "Very" }],
    }));
    const { replies } = await turn(
      async ({ request }) => {
        await request("_x.ai/exit_plan_mode", { planContent: "# Plan" });
        await request("x.ai/exit_plan_mode", { planContent: null });
        await request("_x.ai/ask_user_question", { questions });
        await request("_x.ai/ask_user_question", { questions });
      },
      [true, null, "Big\nVery", "Round", null],
    );
    expect(replies).toEqual([
      { outcome: "approved" },
      { outcome: "cancelled" },
      {
        outcome: "accepted",
        answers: { "Size?": ["Big"], "Shape?": ["Other"] },
        annotations: { "Shape?": { notes: "Round" } },
      },
      { outcome: "cancelled" },
    ]);
  });

  test.each(["No credit", { message: "No credit", http_status: 402 }])(
    "an error's data %j names its cause",
    async (data) => {
      const { outcome } = await turn(() => ({ error: { code: -32_603, message: "Internal error", data } }));
      expect(outcome).toEqual({ kind: "failed", reason: "Internal error: No credit" });
    },
  );

  test("a turn's tokens and cost are read from _meta, with cached tokens counted once", async () => {
    const usage = { inputTokens: 1000, outputTokens: 50, cachedReadTokens: 600, costUsdTicks: 25e8 };
    const _meta = { totalTokens: 700, inputTokens: 650, outputTokens: 5, usage };
    const { events } = await turn(() => ({ result: { stopReason: "end_turn", _meta } }));
    expect(events).toMatchObject([
      { type: "spent", spent: { input: 400, output: 50, cacheRead: 600, cost: 0.25 } },
      { type: "context", tokens: 700 },
    ]);
  });
});
