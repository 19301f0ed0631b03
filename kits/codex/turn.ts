import type { Outcome } from "tau/kit";
import { type AgentHost, outcomeOfError } from "tau/kit/agent";
import { eventsOf } from "./items.ts";
import type { Item, LimitWindow, Notification, Turn } from "./wire.ts";

/** Follows one thread's notifications, and reports them. */
export class TurnReporter {
  /** Those that have started and not ended, a sub-agent's among them. */
  readonly items = new Map<string, Item>();
  thread = "";
  model = "";
  /** A prompt that Codex writes no item for, such as a compaction. It is taken as its turn starts. */
  command: string | undefined;
  #turn: PromiseWithResolvers<string | undefined> | undefined;
  #tokens: number | undefined;
  readonly #host: AgentHost;
  readonly #streamed = new Set<string>();
  #windows: LimitWindow[] = [];

  constructor(host: AgentHost) {
    this.#host = host;
  }

  /** The id of the turn that runs, or is about to. Never that of a later one. */
  get turn(): Promise<string | undefined> {
    return this.#turn?.promise ?? Promise.resolve(undefined);
  }

  async start(request: () => Promise<unknown>): Promise<void> {
    const turn = (this.#turn ??= Promise.withResolvers());
    try {
      await request();
    } catch (error) {
      turn.resolve(undefined);
      this.#turn = this.command = undefined;
      throw error;
    }
  }

  follow({ method, params }: Notification): void {
    const { report } = this.#host;
    if (method === "item/started") this.items.set(params.item.id, params.item);
    if (method === "item/completed") this.items.delete(params.item.id);
    if (params.threadId && params.threadId !== this.thread) return;
    switch (method) {
      case "turn/started":
        (this.#turn ??= Promise.withResolvers()).resolve(params.turn.id);
        report({ type: "began" });
        if (this.command) report({ type: "taken", prompt: this.command, withoutContext: true });
        return void (this.command = undefined);
      case "turn/completed":
        this.#turn = undefined;
        this.#streamed.clear();
        return report({ type: "ended", outcome: this.#outcomeOf(params.turn), saved: true });
      case "item/started":
      case "item/completed": {
        const { item } = params;
        report({ type: "activity" });
        if (item.type === "userMessage" && item.clientId) report({ type: "taken", prompt: item.clientId });
        return this.#streamed.has(item.id) ? undefined : eventsOf(item, method === "item/completed").forEach(report);
      }
      case "item/agentMessage/delta":
      case "item/plan/delta":
        return this.#say(params.itemId, "assistant", params.delta);
      case "item/reasoning/summaryTextDelta":
      case "item/reasoning/textDelta":
        return this.#say(params.itemId, "thinking", params.delta);
      case "item/reasoning/summaryPartAdded":
        return params.summaryIndex > 0 ? this.#say(params.itemId, "thinking", "\n\n") : undefined;
      case "item/commandExecution/outputDelta":
        return report({ type: "output-added", call: params.itemId, text: params.delta });
      case "turn/plan/updated": {
        const output = params.plan
          .map(({ step, status }) => `[${status === "completed" ? "x" : " "}] ${step}`)
          .join("\n");
        return report({ type: "tool", call: crypto.randomUUID(), name: "update_plan", status: "done", output });
      }
      case "thread/tokenUsage/updated": {
        const { total, last, modelContextWindow } = params.tokenUsage;
        // Codex repeats the total at a resume, and whenever a limit changes.
        if (total.totalTokens === this.#tokens) return;
        this.#tokens = total.totalTokens;
        const cacheRead = Math.min(last.cachedInputTokens, last.inputTokens);
        const spent = {
          input: last.inputTokens - cacheRead,
          output: last.outputTokens,
          cacheRead,
          cacheWrite: 0,
          cost: 0,
        };
        report({ type: "spent", model: `${this.#host.launch.provider}/${this.model}`, spent });
        return report({ type: "context", tokens: last.totalTokens, window: modelContextWindow ?? undefined });
      }
      case "account/rateLimits/updated":
        return void (this.#windows = [params.rateLimits.primary ?? [], params.rateLimits.secondary ?? []].flat());
      case "error":
        return params.willRetry ? report({ type: "activity", activity: params.error.message }) : undefined;
      case "warning":
        return report({ type: "notice", level: "warning", text: params.message });
      default:
    }
  }

  #say(id: string, kind: "assistant" | "thinking", text: string): void {
    this.#streamed.add(id);
    this.#host.report({ type: "said", id, kind, text });
  }

  #outcomeOf({ status, error }: Turn): Outcome {
    if (status !== "failed") return { kind: status === "interrupted" ? "stopped" : "completed" };
    const { message = "Codex gave no reason.", codexErrorInfo: info } = error ?? {};
    if (info === "unauthorized" || /\b401\b/.test(message))
      return { kind: "failed", reason: `Codex is not signed in. Run \`codex login\` in a terminal. ${message}` };
    const read = outcomeOfError(message, Date.now());
    if (read.kind !== "limited" && info !== "usageLimitExceeded" && info !== "rateLimitExceeded") return read;
    const resets = this.#windows.flatMap(({ usedPercent, resetsAt }) =>
      usedPercent >= 100 && resetsAt ? resetsAt * 1000 : [],
    );
    return { kind: "limited", reason: message, resetsAt: resets.length > 0 ? Math.max(...resets) : read.resetsAt };
  }
}
