import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { addThread } from "../../../actors/host/agents/imported-thread.ts";
import { openStore } from "../../../actors/host/store/open.ts";
import { ThreadTable } from "../../../actors/host/store/thread-table.ts";
import { Transcript } from "../../../actors/host/store/transcripts.ts";
import { History as ClaudeHistory } from "../../../kits/claude-code/history.ts";
import { History as CodexHistory } from "../../../kits/codex/history.ts";
import { assistant, claudeSession, codexRollout, event, outline, response, user } from "../../support/histories.ts";
import { scratchFolder } from "../../support/scratch.ts";

const ID = "00000000-0000-4000-8000-000000000001";
const UNKNOWN = "notice: Unrecognised event:";
const DAMAGED = "notice: A damaged line of the history was skipped here.";

function imported(conversation, past) {
  const database = openStore(":memory:");
  const id = addThread(database, "agent", { conversation, past });
  const transcript = new Transcript(database, id);
  const { todos } = transcript.facts;
  return {
    title: new ThreadTable(database).get(id)!.title,
    rows: outline(transcript.after(0)),
    ...(todos && { todos }),
  };
}

function homeWith(files: Record<string, string | Buffer>): string {
  const home = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content);
  }
  return home;
}

const claudeWith = (text: string) =>
  new ClaudeHistory({ CLAUDE_CONFIG_DIR: homeWith({ [`projects/p/${ID}.jsonl`]: text }) });

function fromClaude(entries, change = (text: string) => text) {
  const history = claudeWith(change(claudeSession(entries)));
  return imported(history.conversations()[0], history.recall(ID));
}

const call = (id: string, name: string, input: object) => assistant([{ type: "tool_use", id, name, input }]);
const result = (id: string, content: string, more = {}) =>
  user([{ type: "tool_result", tool_use_id: id, content }], more);
const command = (name: string, args = "") =>
  user(
    `<command-name>${name}</command-name>\n<command-message>x</command-message>\n<command-args>${args}</command-args>`,
  );

test("Claude Code: a compaction keeps what came before it, and entries that it repeats appear once", () => {
  const { rows } = fromClaude([
    user("First"),
    assistant("One."),
    { type: "system", subtype: "compact_boundary", parentUuid: null, logicalParentUuid: "1" },
    user("A summary.", { isCompactSummary: true }),
    assistant("One.", { uuid: "1" }),
    user("Second"),
  ]);
  expect(rows).toEqual([
    "user: First",
    "assistant: One.",
    "notice: The conversation was compacted.",
    "notice: The model continued from this summary.",
    "user: Second",
  ]);
});

test("Claude Code: commands read as they were typed, and its markup is never a prompt", () => {
  const picture = { type: "image", source: { media_type: "image/png", data: "AAAA" } };
  const { title, rows } = fromClaude([
    user("Caveat: these messages were generated.", { isMeta: true }),
    command("/model"),
    user("<local-command-stdout>Set model to \u001b[1mOpus\u001b[22m</local-command-stdout>"),
    user("<bash-input>ls</bash-input>"),
    user("<bash-stdout>a.txt</bash-stdout><bash-stderr>denied</bash-stderr>"),
    command("/job", "paint <b>it</b>"),
    user("The command's template.", { isMeta: true }),
    assistant("Painted."),
    { type: "attachment", attachment: { type: "queued_command", prompt: "In blue" } },
    user("<task-notification>\n<status>completed</status>\n<summary>The build ended</summary>\n</task-notification>"),
    user("Are you done?", { isMeta: true, origin: { kind: "peer" } }),
    user([
      { type: "text", text: "<ide_opened_file>a.ts</ide_opened_file>" },
      picture,
      { type: "text", text: "<div>?</div>" },
    ]),
    user("[Request interrupted by user for tool use]"),
    assistant("API Error: 500", { isApiErrorMessage: true }),
    { type: "ai-title", aiTitle: "Painting" },
  ]);
  expect(title).toBe("/job paint <b>it</b>");
  expect(rows).toEqual([
    "user: /model",
    "assistant: Set model to Opus",
    "!Bash ls done: a.txt\ndenied",
    "user: /job paint <b>it</b>",
    "assistant: Painted.",
    "user: In blue",
    "notice: The build ended",
    "notice: Claude Code received a message (peer).",
    "user: <div>?</div> [image]",
    "notice: Stopped.",
    "notice: API Error: 500",
  ]);
});

test("Claude Code: parallel calls keep their results and diffs, and a sub-agent's steps are named as left out", () => {
  const structuredPatch = [{ oldStart: 4, newStart: 4, lines: ["-a", "+b"] }];
  const { rows } = fromClaude([
    user("Go"),
    call("a", "Edit", { file_path: "a.txt" }),
    call("b", "Task", { description: "Look" }),
    result("a", "Edited.", { parentUuid: "1", toolUseResult: { structuredPatch } }),
    user("Look around", { isSidechain: true, parentUuid: null }),
    result("b", "Found.", { parentUuid: "2" }),
    { type: "system", level: "info", content: "Running \u001b[1mPreToolUse:MultiEdit\u001b[22m..." },
    call("d", "MultiEdit", { file_path: "b.txt", edits: [{ old_string: "x", new_string: "y" }] }),
    result("d", "Applied."),
    call("c", "Bash", { command: "sleep 9" }),
  ]);
  expect(rows).toEqual([
    "user: Go",
    "Edit a.txt done: -4 a\n+4 b",
    "Task Look done: Found.",
    expect.stringMatching(/^notice: The steps of Claude Code's own sub-agents are not imported/),
    "MultiEdit b.txt done: -0 x\n+0 y",
    "Bash sleep 9 unfinished: ",
  ]);
});

test("Claude Code: what the user rewound stays, marked as unseen by the model", () => {
  const entries = [user("One"), assistant("1"), user("Two"), assistant("2"), user("Too", { parentUuid: "1" })];
  expect(fromClaude([...entries, { type: "custom-title", customTitle: "Counting" }])).toEqual({
    title: "Counting",
    rows: ["user: One", "assistant: 1", "(forgotten) user: Two", "(forgotten) assistant: 2", "user: Too"],
  });
});

test("Claude Code: an unknown or damaged entry is a row, and bookkeeping is none", () => {
  const { rows } = fromClaude([
    { type: "file-history-snapshot" },
    user("Go"),
    { type: "novelty" },
    { type: "novelty" },
    { type: "system", subtype: "weather" },
    { type: "system", subtype: "model_fallback", content: "Switched." },
    { type: "attachment", attachment: { type: "skill_listing" } },
    { type: "attachment", attachment: { type: "hook_blocking_error", hookName: "Stop" } },
    '{"type":"user","mess',
    assistant([{ type: "hologram" }, { type: "text", text: "Done." }]),
    user([null]),
  ]);
  expect(rows).toEqual([
    "user: Go",
    `${UNKNOWN} novelty`,
    `${UNKNOWN} system/weather`,
    "notice: Switched.",
    "notice: The hook Stop failed.",
    DAMAGED,
    `${UNKNOWN} block/hologram`,
    "assistant: Done.",
    `${UNKNOWN} user`,
  ]);
});

test.each([
  ["a BOM, CRLF and blank lines", (text) => `\ufeff${text.replaceAll("\n", "\r\n\r\n")}`],
  ["no final newline", (text) => text.trimEnd()],
  ["a last line that is still being written", (text) => `${text}{"type":"us`],
])("a history file with %s reads like a clean one", (_, change) => {
  expect(fromClaude([user("A\u2028B"), assistant("C")], change).rows).toEqual(["user: A\u2028B", "assistant: C"]);
});

test("Claude Code: a file without messages is not listed, and one without a folder is skipped with the reason", () => {
  expect(claudeWith(claudeSession([{ type: "summary", summary: "Old" }])).conversations()).toEqual([]);
  expect(claudeWith(claudeSession([user("Go", { cwd: undefined })])).conversations()).toMatchObject([
    { title: "Go", skip: "Its file names no folder." },
  ]);
});

/** The server's answers are given here. tests/system has the real one. */
async function fromCodex(content: string | Buffer, turns: object[] = [], ending = "") {
  const path = join(homeWith({ [`rollout.jsonl${ending}`]: content }), "rollout.jsonl");
  const thread = { id: ID, name: null, preview: "", cwd: "/", path };
  const history = new CodexHistory(async (method, params) =>
    method !== "thread/list" ? turns : "archived" in params ? [] : [thread],
  );
  return imported((await history.conversations(undefined))[0], await history.recall(ID));
}

const asked = (message: string) => [
  response("message", { role: "user", content: [{ type: "input_text", text: message }] }),
  event("user_message", { message }),
];
const replied = (text: string) => response("message", { role: "assistant", content: [{ type: "output_text", text }] });
const ran = (call_id: string, name: string, given: object, output: unknown) => [
  response("function_call", { call_id, name, arguments: JSON.stringify(given) }),
  response("function_call_output", { call_id, output }),
];
const PATCH = "*** Begin Patch\n*** Update File: a.txt\n@@\n one\n-2 a\n+2 b\n*** Add File: b.txt\n+new\n*** End Patch";

test("Codex: an older rollout keeps each kind of call, as each version wrote it", async () => {
  const { title, rows } = await fromCodex(
    codexRollout([
      ...asked("<environment_context>a folder</environment_context>"),
      ...asked("# Context from my IDE setup:\n\n## Open tabs:\n- a.txt\n\n## My request for Codex:\nFix it"),
      event("agent_reasoning", { text: "Hm." }),
      response("reasoning", { summary: [{ type: "summary_text", text: "Hm." }], content: null }),
      ...ran("1", "shell", { command: ["bash", "-lc", "ls -a"] }, '{"output":"a.txt","metadata":{"exit_code":0}}'),
      ...ran("2", "shell_command", { command: "make" }, "Exit code: 2\nWall time: 1 seconds\nOutput:\nNo rule"),
      ...ran("3", "exec_command", { cmd: "pwd" }, "Chunk ID: 1\nProcess exited with code 0\nOutput:\n/p"),
      ...ran("4", "shell", { command: ["apply_patch", PATCH] }, '{"output":"Done","metadata":{"exit_code":0}}'),
      response("custom_tool_call", { call_id: "5", name: "apply_patch", input: PATCH }),
      event("patch_apply_end", {
        call_id: "5",
        success: true,
        changes: { "/p/a.txt": { type: "update", unified_diff: "@@ -7 +7 @@\n-a\n+b\n" } },
      }),
      response("custom_tool_call_output", { call_id: "5", output: "Success." }),
      ...ran("6", "mcp__docs__find", { query: "q" }, [
        { type: "input_image", image_url: "data:image/png;base64,AAAA" },
      ]),
      response("web_search_call", { action: { query: "boats" } }),
      event("agent_message", { message: "Fixed." }),
      replied("Fixed."),
      replied("Really."),
      event("token_count"),
    ]),
  );
  expect(title).toBe("Fix it");
  expect(rows).toEqual([
    "user: Fix it",
    "thinking: Hm.",
    "shell ls -a done: a.txt",
    "shell make failed: No rule",
    "shell pwd done: /p",
    "apply_patch a.txt done:  0 one\n-0 2 a\n+0 2 b",
    "apply_patch b.txt done: +1 new",
    "apply_patch /p/a.txt done: -7 a\n+7 b",
    "docs.find q done:  [image]",
    "web_search boats done: ",
    "assistant: Fixed.",
    "assistant: Really.",
  ]);
});

test("Codex: a compressed rollout keeps its compactions, stops, rollbacks, `!` commands and unknown lines", async () => {
  const shell =
    "<user_shell_command>\n<command>\nls\n</command>\n<result>\nExit code: 0\nOutput:\na\n</result>\n</user_shell_command>";
  const rollout = codexRollout([
    ...asked("One"),
    { type: "compacted", payload: { message: "" } },
    event("context_compacted"),
    ...asked("Two"),
    event("turn_aborted"),
    event("thread_rolled_back", { num_turns: 1 }),
    asked(shell)[0],
    event("novelty"),
    event("novelty"),
    "{",
    response("hologram"),
  ]);
  expect((await fromCodex(zstdCompressSync(rollout), [], ".zst")).rows).toEqual([
    "user: One",
    "notice: The conversation was compacted.",
    "(forgotten) user: Two",
    "(forgotten) notice: Stopped.",
    "!shell ls done: a",
    `${UNKNOWN} event_msg/novelty`,
    DAMAGED,
    `${UNKNOWN} response_item/hologram`,
  ]);
});

test("Codex: the server's items get the calls that only the rollout has, and an unknown item is a row", async () => {
  const completed = (type: string, id: string) => event("item_completed", { item: { type, id } });
  const rollout = codexRollout(
    [
      completed("UserMessage", "u"),
      ...ran("plan", "update_plan", {}, "Updated"),
      ...ran("c", "exec_command", { cmd: "ls" }, "a"),
    ],
    { history_mode: "paginated" },
  );
  const items = [
    { type: "userMessage", id: "u", content: [{ type: "text", text: "Go" }] },
    {
      type: "commandExecution",
      id: "c",
      command: "ls",
      commandActions: [],
      status: "completed",
      aggregatedOutput: "a",
    },
    { type: "hologram", id: "h" },
  ];
  expect((await fromCodex(rollout, [{ id: "t", items, status: "failed", error: { message: "No." } }])).rows).toEqual([
    "user: Go",
    "update_plan  done: Updated",
    "shell ls done: a",
    `${UNKNOWN} hologram`,
    "notice: No.",
  ]);
});

test("a conversation's to-do list is imported", async () => {
  const call = (id: string, name: string, input: object, toolUseResult: object) => [
    assistant([{ type: "tool_use", id, name, input }]),
    user([{ type: "tool_result", tool_use_id: id, content: "" }], { toolUseResult }),
  ];
  const claude = fromClaude([
    user("Go"),
    ...call("a", "TaskCreate", { subject: "Paint" }, { task: { id: "1", subject: "Paint" } }),
    ...call("b", "TaskUpdate", { taskId: "1", status: "in_progress" }, { success: true }),
  ]);
  const plan = [{ step: "Paint", status: "in_progress" }];
  const codex = await fromCodex(codexRollout([...asked("Go"), ...ran("1", "update_plan", { plan }, "Plan updated")]));
  for (const { todos } of [claude, codex]) expect(todos).toMatchObject([{ text: "Paint", status: "active" }]);
});

test("Codex: an unknown line is a row in today's format too", async () => {
  const item = { type: "userMessage", id: "u", content: [{ type: "text", text: "Go" }] };
  const lines = [event("item_completed", { item: { type: "UserMessage", id: "u" } }), event("novelty")];
  const { rows } = await fromCodex(codexRollout(lines, { history_mode: "paginated" }), [{ id: "t", items: [item] }]);
  expect(rows).toEqual(["user: Go", `${UNKNOWN} event_msg/novelty`]);
});
