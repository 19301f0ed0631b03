import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { fingerprintOf } from "../../../actors/host/agents/locate.ts";
import { IGNORED_MESSAGES } from "../../../kits/claude-code/ignored.ts";
import manifest from "../../../kits/claude-code/tau-extension.json" with { type: "json" };
import { todoEventOf } from "../../../kits/claude-code/todos.ts";
import { TurnReporter } from "../../../kits/claude-code/turn.ts";
import { eventsOf } from "../../../kits/codex/items.ts";
import { answer } from "../../../kits/codex/requests.ts";
import { askToFillIn } from "../../../kits/questionnaires/form.ts";
import type { AgentEvent } from "../../../machines/protocol/agent.ts";
import { checkKinds } from "../../support/event-kinds.ts";
import { scratchFolder } from "../../support/scratch.ts";

/** What Claude Code's driver reports for a message in the middle of a turn. */
function reported(message: object): AgentEvent[] {
  const events: AgentEvent[] = [];
  const reporter = new TurnReporter({ report: (event: AgentEvent) => events.push(event) } as never);
  reporter.begin();
  reporter.follow(message as never);
  return events;
}

test("each kind of message in the Claude Agent SDK's types is mapped, or ignored with a reason", async () => {
  const types = readFileSync(inRoot("node_modules/@anthropic-ai/claude-agent-sdk/sdk.d.ts"), "utf8");
  const kindsOf = (name: string): string[] => {
    const [, body = ""] = new RegExp(`type ${name} = (\\{.*?\n\\}|[^\n]*);`, "s").exec(types) ?? [];
    if (!body.startsWith("{")) return body.split(" | ").flatMap(kindsOf);
    const [type, subtype] = ["type", "subtype"].map((key) => new RegExp(`^ {4}${key}: '(\\w+)'`, "m").exec(body)?.[1]);
    return [type === "system" ? `system/${subtype}` : type!];
  };
  // The program also sends `command_lifecycle`, which the types leave out.
  await checkKinds([...kindsOf("SDKMessage"), "command_lifecycle"], IGNORED_MESSAGES, (kind) => {
    const [type, subtype] = kind.split("/");
    return reported({ type, subtype });
  });
  expect(reported({ type: "system", subtype: "new" })).toMatchObject([{ type: "unknown", kind: "system/new" }]);
});

test("Claude Code's fallback after a refusal is a warning with its explanation", () => {
  const models = { original_model: "one", fallback_model: "two", api_refusal_explanation: "Because." };
  expect(reported({ type: "system", subtype: "model_refusal_fallback", content: "", ...models })).toEqual([
    { type: "notice", level: "warning", text: "one declined to answer, so two answers instead.", detail: "Because." },
  ]);
});

/** A turn that waited for a background agent, which has just ended without Claude Code beginning another turn. */
function turnAfterItsAgent() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const events: AgentEvent[] = [];
  const reporter = new TurnReporter({ launch: {}, report: (event: AgentEvent) => events.push(event) } as never);
  const run = (...tasks: object[]) =>
    reporter.follow({ type: "system", subtype: "background_tasks_changed", tasks } as never);
  reporter.begin();
  run({ task_type: "local_agent" });
  reporter.follow({ type: "result", modelUsage: {} } as never);
  run();
  const hasEndedAfter = (ms: number) => (vi.advanceTimersByTime(ms), events.some(({ type }) => type === "ended"));
  return { reporter, run, hasEndedAfter };
}

test("Claude Code's turn goes on if another background agent starts just after the last one has ended", () => {
  const { run, hasEndedAfter } = turnAfterItsAgent();
  run({ task_type: "local_agent" });
  expect(hasEndedAfter(60_000)).toBe(false);
  run();
  expect(hasEndedAfter(5000)).toBe(true);
});

test("Claude Code gets time to take a prompt that was sent just before its turn would have ended", () => {
  const { reporter, hasEndedAfter } = turnAfterItsAgent();
  expect(hasEndedAfter(4999)).toBe(false);
  reporter.untaken.set("message", { prompt: "p", steers: true });
  expect([hasEndedAfter(1000), hasEndedAfter(5000)]).toEqual([false, true]);
});

test("Claude Code's task tools change the to-do list only when they succeed", () => {
  const change = { taskId: "1", status: "in_progress" };
  expect(todoEventOf("TaskUpdate", change, { success: true })).toEqual({ type: "todo", id: "1", status: "active" });
  expect(todoEventOf("TaskUpdate", change, { success: false })).toBeUndefined();
  expect(todoEventOf("TaskUpdate", { taskId: "1", status: "deleted" }, { success: true })).toMatchObject({
    status: "removed",
  });
  expect(todoEventOf("TodoWrite", { todos: [{ content: "Paint", status: "completed" }] }, {})).toEqual({
    type: "todos",
    todos: [{ text: "Paint", status: "done" }],
  });
});

test("Claude Code's models are listed again after a sign-in that only writes to the macOS Keychain", () => {
  const home = scratchFolder();
  vi.stubEnv("HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const instance = { program: manifest.runtimes[0], command: "claude", args: [], env: {} };
  const fingerprint = () => fingerprintOf(instance as never, { executable: process.execPath, env: {} });
  const before = fingerprint();
  mkdirSync(join(home, "Library/Keychains"), { recursive: true });
  writeFileSync(join(home, "Library/Keychains/login.keychain-db"), "signed in");
  expect(fingerprint()).not.toBe(before);
});

test("an image that Codex generates is a call with that image, and fails at the limit", () => {
  const item = {
    type: "imageGeneration",
    id: "i",
    status: "completed",
    revisedPrompt: "A gull",
    result: "AAAA",
  } as const;
  expect(eventsOf(item, true)).toMatchObject([{ status: "done", subject: "A gull", images: [{ data: "AAAA" }] }]);
  expect(eventsOf({ ...item, result: "", failure: { type: "usageLimitExceeded" } }, true)).toMatchObject([
    { status: "failed", output: "The limit for images has been reached.", images: [] },
  ]);
});

test("Codex's question for a secret gets a row instead of a card", async () => {
  const host = { report: vi.fn<() => void>(), ask: vi.fn<() => void>() };
  const questions = [{ id: "q", question: "What is the password?", isSecret: true }];
  const request = { method: "item/tool/requestUserInput", params: { questions } };
  expect(await answer(host as never, new Map(), request as never)).toEqual({ answers: {} });
  expect(host.report.mock.calls).toMatchObject([[{ type: "notice", detail: "What is the password?" }]]);
  expect(host.ask).not.toHaveBeenCalled();
});

test("an MCP form gives typed values, leaves out a dismissed optional field, and is cancelled with a required one", async () => {
  const properties = {
    iced: { type: "boolean" },
    note: { type: "string" },
    fruit: {
      type: "array",
      items: { anyOf: ["fig", "plum", "lime"].map((name) => ({ const: name, title: name.toUpperCase() })) },
    },
  };
  const filled = (...answers: (string | null)[]) =>
    askToFillIn(async () => answers.shift() ?? null, {
      serverName: "s",
      requestedSchema: { properties, required: ["iced"] },
    });
  expect(await filled("No", null, "FIG\nLIME")).toEqual({
    action: "accept",
    content: { iced: false, fruit: ["fig", "lime"] },
  });
  expect(await filled(null, "Hi", "FIG")).toEqual({ action: "cancel" });
});
