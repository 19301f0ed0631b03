import type { SDKAssistantMessage, SDKMessage, SDKResultMessage } from "@anthropic-ai/claude-agent-sdk";
import type { Outcome } from "tau/kit";
import { type AgentHost, outcomeOfError } from "tau/kit/agent";
import { blocksOf, eventsOf, textOf } from "./blocks.ts";

type SystemMessage = Extract<SDKMessage, { type: "system" }>;

/** Claude Code begins a turn this soon after its background agents have ended, if it does at all. */
const FOLLOW_UP_MS = 5000;

export interface UndeliveredPrompt {
  readonly prompt: string;
  readonly steers: boolean;
  readonly withoutContext?: boolean;
}

/** One turn of Tau's, which may be several of Claude Code's. */
interface Turn {
  stopping: boolean;
  /** How the last of those ended, while the next is awaited. */
  held?: Outcome;
}

/** Follows the SDK's messages, and reports them. */
export class TurnReporter {
  /** Tau's prompts that Claude Code has not taken up, by the ids of their messages. */
  readonly untaken = new Map<string, UndeliveredPrompt>();
  session = "";
  turn: Turn | undefined;
  #agentsRun = false;
  readonly #host: AgentHost;
  /** The reply that is streaming. Its blocks come again, whole. */
  #streaming = "";
  #error: SDKAssistantMessage["error"];
  #resetsAt: number | undefined;
  #model = "";
  #contextTokens: number | undefined;

  constructor(host: AgentHost) {
    this.#host = host;
  }

  begin(): Turn {
    return (this.turn = { stopping: false });
  }

  end(outcome: Outcome): void {
    this.untaken.clear();
    this.turn = undefined;
    this.#host.report({ type: "ended", outcome, saved: true });
  }

  follow(message: SDKMessage): void {
    const { report } = this.#host;
    // A sub-agent's work is its call's result.
    if ("parent_tool_use_id" in message && message.parent_tool_use_id) return;
    const about = "user_message_uuid" in message ? message.user_message_uuid : undefined;
    for (const id of [about, message.uuid, ...(("user_message_uuids" in message && message.user_message_uuids) || [])])
      this.#take(id);
    if (message.type === "system") this.#system(message);
    else if (message.type === "result") this.#end(message);
    else if (message.type === "assistant") this.#reply(message);
    else if (message.type === "rate_limit_event") {
      const { status, resetsAt } = message.rate_limit_info;
      this.#resetsAt = status === "rejected" && resetsAt ? resetsAt * 1000 : undefined;
    } else if (message.type === "user") {
      const results = blocksOf(message.message.content).filter(({ type }) => type === "tool_result");
      results.flatMap((block) => eventsOf(block, "", message.tool_use_result)).forEach(report);
    } else if (message.type === "stream_event") {
      const { event } = message;
      if (event.type === "message_start") {
        this.#streaming = event.message.id;
        report({ type: "activity" });
      } else if (event.type === "content_block_delta") {
        const [id, { delta }] = [`${this.#streaming}/${event.index}`, event];
        if (delta.type === "text_delta") report({ type: "said", id, kind: "assistant", text: delta.text });
        if (delta.type === "thinking_delta") report({ type: "said", id, kind: "thinking", text: delta.thinking });
      }
    }
  }

  #take(id = ""): void {
    const { prompt, withoutContext } = this.untaken.get(id) ?? {};
    if (prompt !== undefined && this.untaken.delete(id)) this.#host.report({ type: "taken", prompt, withoutContext });
  }

  #system(message: SystemMessage): void {
    const { report } = this.#host;
    switch (message.subtype) {
      case "init":
        (this.turn ?? this.begin()).held = undefined;
        report({ type: "began" });
        // This happens after /clear, for example.
        if (message.session_id !== this.session)
          report({ type: "conversation", conversation: (this.session = message.session_id) });
        return;
      case "background_tasks_changed": {
        this.#agentsRun = message.tasks.some(({ task_type, ambient }) => !ambient && /agent|workflow/.test(task_type));
        const held = this.turn?.held;
        if (held && !this.#agentsRun) setTimeout(() => this.turn?.held === held && this.end(held), FOLLOW_UP_MS);
        return;
      }
      case "status":
        return report({
          type: "activity",
          activity: message.status === "compacting" ? "Compacting the conversation" : undefined,
        });
      case "api_retry":
        if (message.usage_limit) this.#resetsAt = message.usage_limit.resets_at * 1000;
        return report({ type: "activity", activity: `Trying again (${message.attempt} of ${message.max_retries})` });
      case "compact_boundary":
        this.#takeAll();
        this.#contextTokens = message.compact_metadata.post_tokens;
        return report({ type: "notice", level: "info", text: "The conversation was compacted." });
      case "local_command_output":
        this.#takeAll();
        return report({ type: "said", id: message.uuid, kind: "assistant", text: message.content });
      case "informational":
        return message.level === "warning"
          ? report({ type: "notice", level: "warning", text: message.content })
          : undefined;
      default:
    }
  }

  /** A slash command is not played back as a prompt is. */
  #takeAll(): void {
    const [first] = this.untaken.keys();
    if (this.#streaming === "") this.#take(first);
  }

  #reply({ message, error, uuid }: SDKAssistantMessage): void {
    this.#error = error;
    // Its text is the turn's reason for failing.
    if (error) return;
    const {
      input_tokens: input,
      output_tokens: output,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
    } = message.usage;
    this.#contextTokens = input + output + (read ?? 0) + (written ?? 0) || this.#contextTokens;
    this.#model = message.model;
    const blocks = blocksOf(message.content).filter(
      ({ type }) => type === "tool_use" || message.id !== this.#streaming,
    );
    blocks.flatMap((block, index) => eventsOf(block, `${uuid}/${index}`)).forEach(this.#host.report);
  }

  #end(result: SDKResultMessage): void {
    const { report, launch } = this.#host;
    for (const [name, used] of Object.entries(result.modelUsage)) {
      const {
        inputTokens: input,
        outputTokens: output,
        cacheReadInputTokens: cacheRead,
        cacheCreationInputTokens: cacheWrite,
      } = used;
      report({
        type: "spent",
        model: `${launch.provider}/${name}`,
        total: name,
        spent: { input, output, cacheRead, cacheWrite, cost: used.costUSD },
      });
    }
    const used = Object.entries(result.modelUsage).find(([name]) => name.startsWith(this.#model))?.[1];
    report({ type: "context", tokens: this.#contextTokens, window: used?.contextWindow });
    const outcome = this.#outcomeOf(result);
    this.#streaming = "";
    this.#error = undefined;
    // A steering prompt that came too late gets a turn of its own there. A background agent asks for approvals.
    const isQueued = this.untaken.values().some(({ steers }) => steers || result.queued_turn_count);
    if (!this.turn || this.turn.stopping || !(isQueued || (this.#agentsRun && !result.is_error)))
      return this.end(outcome);
    this.turn.held = outcome;
    if (this.#agentsRun) report({ type: "activity", activity: "Waiting for its background agents" });
  }

  #outcomeOf(result: SDKResultMessage): Outcome {
    if (this.turn?.stopping) return { kind: "stopped" };
    if (!result.is_error) return { kind: "completed" };
    const reason =
      (result.subtype === "success" ? result.result : textOf(result.errors.join("\n"))) ||
      "Claude Code gave no reason.";
    if (this.#error === "authentication_failed")
      return {
        kind: "failed",
        reason: `Claude Code is not signed in. Run \`claude auth login\` in a terminal. ${reason}`,
      };
    const read = outcomeOfError(reason, Date.now());
    if (read.kind !== "limited" && this.#error !== "rate_limit") return read;
    return { kind: "limited", reason, resetsAt: this.#resetsAt ?? read.resetsAt };
  }
}
