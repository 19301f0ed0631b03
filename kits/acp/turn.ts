import { type PromptResponse, RequestError, type SessionUpdate } from "@agentclientprotocol/sdk";
import { messageOf, type Prompt } from "tau/kit";
import { unknownEvent } from "tau/kit/agent";
import * as z from "zod/mini";
import { Calls } from "./calls.ts";
import type { Choices } from "./choices.ts";
import { EXTENSIONS } from "./extensions.ts";
import type { AgentHost } from "./host-api.ts";
import { IGNORED_NOTIFICATIONS } from "./kinds.ts";
import { planNotice, todoOf } from "./plans.ts";
import { NOTHING_SPENT, usageEvents } from "./tokens.ts";

const AUTH_REQUIRED = -32_000;
const STOPS = new Map([
  ["max_tokens", "The reply hit the model's output limit."],
  ["max_turn_requests", "The turn hit the agent's limit on requests."],
  ["refusal", "The agent refused to continue."],
]);

/** An error's cause is its `data` or `data.message` for Grok, and `data.details` for others. */
const cause = z.union([
  z.string(),
  z.pipe(
    z.object({ details: z.string() }),
    z.transform(({ details }) => details),
  ),
  z.pipe(
    z.object({ message: z.string() }),
    z.transform(({ message }) => message),
  ),
]);

export function needsSignIn(error: unknown): boolean {
  return error instanceof RequestError && error.code === AUTH_REQUIRED;
}

/** An agent's error often has its cause in `data` alone. */
export function reasonOf(error: unknown): string {
  const message = messageOf(error);
  const detail = error instanceof RequestError ? cause.safeParse(error.data).data : undefined;
  return detail && !message.includes(detail) ? `${message}: ${detail}` : message;
}

/** Follows a session's updates, and reports those of a turn. */
export class TurnReporter {
  readonly calls: Calls;
  readonly #host: AgentHost;
  /** The protocol does not acknowledge a prompt, so the first sign of work does. */
  #turn: { untaken?: string; choices: Choices; withoutContext: boolean } | undefined;

  constructor(host: AgentHost) {
    this.#host = host;
    this.calls = new Calls(host);
  }

  get running(): boolean {
    return this.#turn !== undefined;
  }

  begin(prompt: string, choices: Choices, withoutContext: boolean): void {
    this.#turn = { untaken: prompt, choices, withoutContext };
    this.calls.clear();
  }

  take(): void {
    const { untaken: prompt, withoutContext } = this.#turn ?? {};
    if (prompt) this.#host.report({ type: "taken", prompt, withoutContext });
    if (this.#turn) this.#turn.untaken = undefined;
  }

  follow(update: SessionUpdate): void {
    const { report } = this.#host;
    if (!this.#turn) return;
    const { choices } = this.#turn;
    if (/^(agent_|tool_call|plan|notice|compaction_update)/.test(update.sessionUpdate)) this.take();
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
      case "agent_thought_chunk": {
        const kind = update.sessionUpdate === "agent_message_chunk" ? "assistant" : "thinking";
        if (update.content.type === "text")
          report({ type: "said", id: update.messageId ?? "", kind, text: update.content.text });
        return;
      }
      case "tool_call":
      case "tool_call_update":
        return void this.calls.update(update);
      case "plan":
        return report({ type: "todos", todos: update.entries.map(todoOf) });
      case "plan_update": {
        const { plan } = update;
        return report(
          plan.type === "items" ? { type: "todos", todos: plan.entries.map(todoOf) } : planNotice(plan.content),
        );
      }
      case "plan_removed":
        return report({ type: "todos", todos: [] });
      case "notice": {
        const { severity, title: text, description } = update;
        const level = severity === "warning" || severity === "error" ? severity : "info";
        return report({ type: "notice", level, text, detail: description ?? undefined });
      }
      case "compaction_update": {
        const { status, error } = update;
        report({ type: "activity", activity: status === "in_progress" ? "Compacting the conversation" : undefined });
        if (status === "completed") report({ type: "notice", level: "info", text: "The conversation was compacted." });
        if (status === "failed")
          report({
            type: "notice",
            level: "warning",
            text: `The conversation was not compacted. ${error ?? ""}`.trim(),
          });
        return;
      }
      case "current_mode_update":
        return report({ type: "mode", mode: choices.modeChanged(update.currentModeId) });
      case "usage_update":
        if (update.cost?.currency === "USD")
          report({
            type: "spent",
            model: choices.model,
            total: "cost",
            spent: { ...NOTHING_SPENT, cost: update.cost.amount },
          });
        return report({ type: "context", tokens: update.used, window: update.size });
      default:
    }
  }

  /** Takes a message that the SDK has no handler for. Returns the answer, if it is an extension that Tau knows. */
  followOther(method: string, params: unknown): Promise<object> | undefined {
    const name = method.replace(/^_/, "");
    if (!this.#turn || Object.hasOwn(IGNORED_NOTIFICATIONS, name)) return undefined;
    this.take();
    const answer = EXTENSIONS.get(name)?.(this.#host, params);
    if (!answer) this.#host.report(unknownEvent(method, params));
    return answer;
  }

  /** Returns the reasons for denials that the agent has yet to be told. If there are any, the turn goes on with them. */
  followUp(response: PromptResponse): string | undefined {
    if (response.stopReason !== "end_turn" || this.calls.untoldReasons.length === 0) return undefined;
    usageEvents(response, this.#host.launch.kind, this.#turn?.choices.model ?? "").forEach(this.#host.report);
    const text = this.calls.untoldReasons.splice(0).join("\n");
    this.#host.report({ type: "notice", level: "info", text: "The agent was told your reason.", detail: text });
    return text;
  }

  end(response: PromptResponse): void {
    const { report } = this.#host;
    const model = this.#turn?.choices.model ?? "";
    this.take();
    usageEvents(response, this.#host.launch.kind, model).forEach(report);
    const why = STOPS.get(response.stopReason);
    if (why) report({ type: "notice", level: "warning", text: why });
    this.#finish({ kind: response.stopReason === "cancelled" ? "stopped" : "completed" });
  }

  fail(error: unknown, wasStopped: boolean): void {
    const reason = reasonOf(error);
    const outcome = this.#host.outcomeOf(reason);
    if (wasStopped) return (this.take(), this.#finish({ kind: "stopped" }));
    if (needsSignIn(error))
      return this.#finish({
        kind: "failed",
        reason: `${this.#host.launch.label} is not signed in. Sign in under Settings → Providers. ${reason}`,
      });
    this.take();
    this.#finish(error instanceof RequestError && error.code === 429 ? { ...outcome, kind: "limited" } : outcome);
  }

  #finish(outcome: Prompt.Outcome): void {
    this.#turn = undefined;
    this.#host.report({ type: "ended", outcome });
  }
}
