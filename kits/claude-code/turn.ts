import type { ModelUsage, SDKAssistantMessage, SDKMessage, SDKResultMessage } from "@anthropic-ai/claude-agent-sdk";
import type { Prompt } from "tau/kit";
import type { AgentEvent, AgentHost } from "../acp/host-api.ts";
import { type Block, blocksOf, eventsOf, textOf } from "./blocks.ts";
import { noticesOf } from "./notices.ts";
import { quotaEvent } from "./quota.ts";
import { isAgentTask, SubAgents } from "./sub-agents.ts";
import { isTodoTool, todoEventOf } from "./todos.ts";

type SystemMessage = Extract<SDKMessage, { type: "system" }>;

/** Claude Code begins a turn this soon after its background agents have ended, if it does at all. */
const FOLLOW_UP_MS = 5000;
const MAX_WAITING_NOTICES = 50;

/** The fork point of a conversation that has no message yet, as after /clear. */
export const START = "start";

export interface UndeliveredPrompt {
  readonly prompt: string;
  readonly steers: boolean;
  readonly withoutContext?: boolean;
}

export function spendingOf(used: ModelUsage): Extract<AgentEvent, { type: "spent" }>["spent"] {
  return {
    input: used.inputTokens,
    output: used.outputTokens,
    cacheRead: used.cacheReadInputTokens,
    cacheWrite: used.cacheCreationInputTokens,
    cost: used.costUSD,
  };
}

/** One turn of Tau's, which may be several of Claude Code's. */
interface Turn {
  stopping: boolean;
  /** How the last of those ended, while the next is awaited. */
  held?: Prompt.Outcome;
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
  readonly #subAgents: SubAgents;
  readonly #todoCalls = new Map<string | undefined, Block>();
  readonly #waiting: AgentEvent[] = [];
  readonly #failedServers = new Set<string>();
  /** The turn's latest message that Claude Code has written to its history. */
  #point: string | undefined;
  #isCompacted = false;

  constructor(host: AgentHost) {
    this.#host = host;
    this.#subAgents = new SubAgents(host);
  }

  begin(): Turn {
    return (this.turn = { stopping: false });
  }

  end(outcome: Prompt.Outcome): void {
    const point = outcome.kind === "completed" ? this.#point : undefined;
    this.untaken.clear();
    this.#todoCalls.clear();
    this.#waiting.splice(0).forEach(this.#host.report);
    this.turn = this.#point = undefined;
    this.#host.report({ type: "ended", outcome, saved: true, point });
  }

  follow(message: SDKMessage): void {
    if ("parent_tool_use_id" in message && message.parent_tool_use_id) {
      // A sub-agent's replies do not stream.
      if (message.type === "assistant" || message.type === "user")
        this.#subAgents.followMessage(message.parent_tool_use_id, message);
      return;
    }
    const about = "user_message_uuid" in message ? message.user_message_uuid : undefined;
    for (const id of [about, message.uuid, ...(("user_message_uuids" in message && message.user_message_uuids) || [])])
      this.#take(id);
    if (message.type === "system") this.#system(message);
    else if (message.type === "result") this.#end(message);
    else if (message.type === "assistant") this.#reply(message);
    else if (message.type === "rate_limit_event") {
      const { status, resetsAt } = message.rate_limit_info;
      this.#resetsAt = status === "rejected" && resetsAt ? resetsAt * 1000 : undefined;
      this.#host.report(quotaEvent(message.rate_limit_info));
    } else if (message.type === "user") this.#results(message);
    else if (message.type === "stream_event") this.#stream(message.event);
    else this.#note(noticesOf(message));
  }

  #stream(event: Extract<SDKMessage, { type: "stream_event" }>["event"]): void {
    const { report } = this.#host;
    if (event.type === "message_start") {
      this.#streaming = event.message.id;
      report({ type: "activity" });
    } else if (event.type === "content_block_delta") {
      const [id, { delta }] = [`${this.#streaming}/${event.index}`, event];
      if (delta.type === "text_delta") report({ type: "said", id, kind: "assistant", text: delta.text });
      if (delta.type === "thinking_delta") report({ type: "said", id, kind: "thinking", text: delta.thinking });
    }
  }

  #results({ message, tool_use_result: result, uuid }: Extract<SDKMessage, { type: "user" }>): void {
    const { report } = this.#host;
    // The message that follows a compaction holds its summary.
    if (this.#isCompacted) this.#point = uuid;
    this.#isCompacted = false;
    for (const block of blocksOf(message.content).filter(({ type }) => type === "tool_result")) {
      this.#point = uuid;
      eventsOf(block, "", result).forEach(report);
      const call = this.#todoCalls.get(block.tool_use_id);
      const change = call?.name && !block.is_error && todoEventOf(call.name, call.input, result);
      if (change) report(change);
    }
  }

  /** A notice from before the prompt was taken is shown after it. */
  #note(events: readonly AgentEvent[]): void {
    const isEarly = !this.turn || this.untaken.values().some(({ steers }) => !steers);
    if (!isEarly) events.forEach(this.#host.report);
    else if (this.#waiting.length < MAX_WAITING_NOTICES) this.#waiting.push(...events);
  }

  #take(id = ""): void {
    const { prompt, withoutContext } = this.untaken.get(id) ?? {};
    if (prompt === undefined) return;
    this.untaken.delete(id);
    this.#host.report({ type: "taken", prompt, withoutContext });
    this.#waiting.splice(0).forEach(this.#host.report);
  }

  #system(message: SystemMessage): void {
    const { report } = this.#host;
    switch (message.subtype) {
      case "init":
        (this.turn ?? this.begin()).held = undefined;
        report({ type: "began" });
        // This happens after /clear, for example.
        if (message.session_id !== this.session) {
          report({ type: "conversation", conversation: (this.session = message.session_id) });
          this.#point = START;
        }
        for (const { name, status } of message.mcp_servers) {
          if (status !== "failed" || this.#failedServers.has(name)) continue;
          this.#failedServers.add(name);
          this.#note([{ type: "notice", level: "warning", text: `The MCP server ${name} did not start.` }]);
        }
        return;
      case "task_started":
      case "task_progress":
      case "task_updated":
      case "task_notification":
        return this.#subAgents.followTask(message);
      case "background_tasks_changed": {
        this.#agentsRun = message.tasks.some(({ task_type, ambient }) => !ambient && isAgentTask(task_type));
        const held = this.turn?.held;
        if (held && !this.#agentsRun) this.#endUnlessFollowedUp(held);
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
        this.#isCompacted = true;
        this.#contextTokens = message.compact_metadata.post_tokens;
        return report({ type: "notice", level: "info", text: "The conversation was compacted." });
      case "local_command_output":
        this.#takeAll();
        return report({ type: "said", id: message.uuid, kind: "assistant", text: message.content });
      default:
        this.#note(noticesOf(message));
    }
  }

  #endUnlessFollowedUp(held: Prompt.Outcome): void {
    const sent = this.untaken.size;
    setTimeout(() => {
      if (this.turn?.held !== held || this.#agentsRun) return;
      // If the turn ended now, a prompt that was just written would go back to the queue and run twice.
      if (this.untaken.size > sent) this.#endUnlessFollowedUp(held);
      else this.end(held);
    }, FOLLOW_UP_MS);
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
    // The output of a command such as /context is not part of the conversation.
    if (message.model !== "<synthetic>") this.#point = uuid;
    for (const block of blocksOf(message.content))
      if (isTodoTool(block.name ?? "")) this.#todoCalls.set(block.id, block);
    const blocks = blocksOf(message.content).filter(
      ({ type }) => type === "tool_use" || message.id !== this.#streaming,
    );
    blocks.flatMap((block, index) => eventsOf(block, `${uuid}/${index}`)).forEach(this.#host.report);
  }

  #end(result: SDKResultMessage): void {
    this.#subAgents.turnEnded();
    const { report, launch } = this.#host;
    for (const [name, used] of Object.entries(result.modelUsage))
      report({ type: "spent", model: `${launch.provider}/${name}`, total: name, spent: spendingOf(used) });
    const used = Object.entries(result.modelUsage).find(([name]) => name.startsWith(this.#model))?.[1];
    report({ type: "context", tokens: this.#contextTokens, window: used?.contextWindow });
    const outcome = this.#outcomeOf(result);
    this.#streaming = "";
    this.#error = undefined;
    // A steering prompt that came too late gets a turn of its own there. A background agent asks for approvals.
    const isQueued = this.untaken.values().some(({ steers }) => steers || result.queued_turn_count);
    if (!this.turn || this.turn.stopping || !(isQueued || this.#agentsRun)) return this.end(outcome);
    this.turn.held = outcome;
    if (this.#agentsRun) report({ type: "activity", activity: "Waiting for its sub-agents" });
  }

  #outcomeOf(result: SDKResultMessage): Prompt.Outcome {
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
    const read = this.#host.outcomeOf(reason);
    if (read.kind !== "limited" && this.#error !== "rate_limit") return read;
    return { kind: "limited", reason, resetsAt: this.#resetsAt ?? read.resetsAt };
  }
}
