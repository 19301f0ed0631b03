import type { SDKAssistantMessage, SDKMessage, SDKUserMessage } from "@anthropic-ai/claude-agent-sdk";
import type { AgentEvent, AgentHost } from "../acp/host-api.ts";
import { blocksOf, eventsOf } from "./blocks.ts";

type Change = Omit<Extract<AgentEvent, { type: "sub-agent" }>, "type" | "id">;
export type TaskMessage = Extract<SDKMessage, { subtype: `task_${string}` }>;

const ENDINGS: Record<string, Change["status"]> = {
  completed: "done",
  failed: "failed",
  stopped: "stopped",
  killed: "stopped",
};

/** The other tasks, such as commands in the background, have a call's row in the transcript. */
export const isAgentTask = (type = ""): boolean => /agent|workflow/.test(type);

/** Follows the agents that Claude Code starts. A sub-agent's id is its task's. */
export class SubAgents {
  readonly #host: AgentHost;
  readonly #known = new Set<string>();
  /** By the id of the call that started each. */
  readonly #byCall = new Map<string, string>();
  readonly #models = new Map<string, string>();
  /** The steps of a skill that the user has typed are sent only after its task has ended. */
  readonly #heldEndings = new Map<string, Change>();

  constructor(host: AgentHost) {
    this.#host = host;
  }

  followTask(message: TaskMessage): void {
    const { task_id: id } = message;
    if (message.subtype === "task_started") {
      const { task_type: type, tool_use_id: call, description: name, prompt: task, parent_task_id: parent } = message;
      // A skill that runs in its own context is marked as housekeeping too, and is named by its command.
      const isHousekeeping = (message.ambient || message.skip_transcript) && !name.startsWith("/");
      if (!isAgentTask(type) || isHousekeeping) return;
      if (!call && name.startsWith("/")) this.#heldEndings.set(id, {});
      this.#known.add(id);
      if (call) this.#byCall.set(call, id);
      this.#change(id, { name, task, parent, status: "working" });
    } else if (!this.#known.has(id)) return;
    else if (message.subtype === "task_progress") this.#change(id, { tokens: message.usage.total_tokens });
    else if (message.subtype === "task_updated")
      this.#end(id, { status: ENDINGS[message.patch.status ?? ""], reason: message.patch.error });
    else {
      const reason = message.status === "failed" ? message.summary : undefined;
      this.#end(id, { status: ENDINGS[message.status], reason, tokens: message.usage?.total_tokens });
    }
  }

  /** `call` is the one that started the message's author. */
  followMessage(call: string, message: SDKAssistantMessage | SDKUserMessage): void {
    const named = "agent_id" in message && this.#known.has(message.agent_id ?? "") ? message.agent_id : undefined;
    const id = named ?? this.#byCall.get(call);
    if (id === undefined) return;
    const { report } = this.#host.subAgent(id);
    const blocks = blocksOf(message.message.content);
    if (message.type === "user") {
      const results = blocks.filter(({ type }) => type === "tool_result");
      return results.flatMap((block) => eventsOf(block, "", message.tool_use_result)).forEach(report);
    }
    const { model } = message.message;
    if (!message.error && this.#models.get(id) !== model)
      this.#change(id, { model: `${this.#host.launch.provider}/${model}` });
    this.#models.set(id, model);
    blocks.flatMap((block, index) => eventsOf(block, `${message.uuid}/${index}`)).forEach(report);
  }

  /** Claude Code has sent all messages of its turn. */
  turnEnded(): void {
    for (const [id, ending] of this.#heldEndings) this.#change(id, ending);
    this.#heldEndings.clear();
  }

  #end(id: string, ending: Change): void {
    if (!this.#heldEndings.has(id)) this.#change(id, ending);
    else if (ending.status) this.#heldEndings.set(id, ending);
  }

  #change(id: string, change: Change): void {
    this.#host.report({ type: "sub-agent", id, ...change });
  }
}
