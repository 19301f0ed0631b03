import { type PromptResponse, RequestError, type SessionUpdate } from "@agentclientprotocol/sdk";
import { messageOf, type Outcome } from "tau/kit";
import { type AgentHost, outcomeOfError } from "tau/kit/agent";
import * as z from "zod/mini";
import { Calls } from "./calls.ts";
import type { Choices } from "./choices.ts";

const AUTH_REQUIRED = -32_000;
const STOPS = new Map([
  ["max_tokens", "The reply hit the model's output limit."],
  ["max_turn_requests", "The turn hit the agent's limit on requests."],
  ["refusal", "The agent refused to go on."],
]);
const NOTHING = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cost: 0 };

/** Neither is in the protocol's stable part. The second is Gemini CLI's. */
const usage = z.object({
  usage: z.object({ inputTokens: z.number(), outputTokens: z.number(), cachedReadTokens: z.nullish(z.number()) }),
});
const quota = z.object({
  _meta: z.object({
    quota: z.object({ token_count: z.object({ input_tokens: z.number(), output_tokens: z.number() }) }),
  }),
});

export function needsSignIn(error: unknown): boolean {
  return error instanceof RequestError && error.code === AUTH_REQUIRED;
}

/** An agent's error often has its cause in `data` alone. */
export function reasonOf(error: unknown): string {
  const { details } = ((error instanceof RequestError && error.data) || {}) as { details?: unknown };
  return typeof details === "string" ? `${messageOf(error)}: ${details}` : messageOf(error);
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
    if (/^(agent_|tool_call|plan)/.test(update.sessionUpdate)) this.take();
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
      case "plan": {
        const output = update.entries
          .map(({ content, status }) => `[${status === "completed" ? "x" : " "}] ${content}`)
          .join("\n");
        return report({ type: "tool", call: crypto.randomUUID(), name: "plan", status: "done", output });
      }
      case "current_mode_update":
        return report({ type: "mode", mode: choices.modeChanged(update.currentModeId) });
      case "usage_update":
        if (update.cost?.currency === "USD")
          report({
            type: "spent",
            model: choices.model,
            total: "cost",
            spent: { ...NOTHING, cost: update.cost.amount },
          });
        return report({ type: "context", tokens: update.used, window: update.size });
      default:
    }
  }

  end(response: PromptResponse): void {
    const { report } = this.#host;
    const model = this.#turn?.choices.model ?? "";
    this.take();
    const own = usage.safeParse(response).data?.usage;
    const counted = quota.safeParse(response).data?._meta.quota.token_count;
    const [input, output] = own ? [own.inputTokens, own.outputTokens] : [counted?.input_tokens, counted?.output_tokens];
    // The protocol counts a whole session. These two count a turn.
    const total = own && !["gemini", "opencode"].includes(this.#host.launch.kind) ? "tokens" : undefined;
    if (input !== undefined && output !== undefined)
      report({
        type: "spent",
        model,
        total,
        spent: { ...NOTHING, input, output, cacheRead: own?.cachedReadTokens ?? 0 },
      });
    const why = STOPS.get(response.stopReason);
    if (why) report({ type: "notice", level: "warning", text: why });
    this.#finish({ kind: response.stopReason === "cancelled" ? "stopped" : "completed" });
  }

  fail(error: unknown, wasStopped: boolean): void {
    const reason = reasonOf(error);
    const outcome = outcomeOfError(reason, Date.now());
    if (wasStopped) return (this.take(), this.#finish({ kind: "stopped" }));
    if (needsSignIn(error))
      return this.#finish({
        kind: "failed",
        reason: `${this.#host.launch.label} is not signed in. Sign in under Settings → Providers. ${reason}`,
      });
    this.take();
    this.#finish(error instanceof RequestError && error.code === 429 ? { ...outcome, kind: "limited" } : outcome);
  }

  #finish(outcome: Outcome): void {
    this.#turn = undefined;
    this.#host.report({ type: "ended", outcome });
  }
}
