import type { AgentEvent, AgentHost, Driver } from "../acp/host-api.ts";
import { printOnce } from "../common/host-api.ts";
import { NotificationMapper, spendingOf } from "./notifications.ts";
import type { Rpc } from "./rpc.ts";
import type { Notification, Opened, Tokens, Turn, UserConfig } from "./wire.ts";

type Answer = Awaited<ReturnType<NonNullable<Driver["answerSideQuestion"]>>>;
type Spent = Extract<AgentEvent, { type: "spent" }>;

const INSTRUCTIONS =
  "This is a side question from the user. Answer it briefly from the conversation so far. Do not call tools, and do not continue any task.";

/** A side question must change nothing, so whatever could act outside the read-only sandbox is switched off. */
const FEATURES_OFF = ["shell_tool", "unified_exec", "multi_agent", "multi_agent_v2", "apps", "plugins", "hooks"];

export class SideQuestions {
  readonly #request: Rpc["request"];
  readonly #provider: string;
  readonly #cwd: string;
  readonly #listeners = new Map<string, (notification: Notification) => void>();

  constructor(request: Rpc["request"], { provider, cwd }: AgentHost["launch"]) {
    this.#request = request;
    this.#provider = provider;
    this.#cwd = cwd;
  }

  /** The function that follows a thread, if it is a side question's. */
  listenerOf(thread?: string | null): ((notification: Notification) => void) | undefined {
    return this.#listeners.get(thread ?? "");
  }

  /** Asks a loaded thread's model once. This reuses the prompt cache, and runs no tool. */
  async sample(threadId: string, expectedTurnId: string, model: string, question: string): Promise<Answer> {
    const params = { threadId, expectedTurnId, allowInProgressTurn: true, prompt: `${INSTRUCTIONS}\n\n${question}` };
    const { text, ...tokens } = await this.#request<Tokens & { text: string | null }>("thread/sample", params);
    const spent = spendingOf({
      ...tokens,
      inputTokens: tokens.inputTokens || 0,
      outputTokens: tokens.outputTokens || 0,
    });
    return { text: text ?? "", spent: [{ model: `${this.#provider}/${model}`, spent }] };
  }

  /** Runs a turn in a copy of the conversation that is never saved. */
  async inCopy(from: { conversation?: string; point?: string }, question: string, model?: string): Promise<Answer> {
    const { config: own } = await this.#request<UserConfig>("config/read", { cwd: this.#cwd });
    const servers = Object.keys(own.mcp_servers ?? {}).map((name) => [name, { enabled: false }] as const);
    const config = {
      ...Object.fromEntries(FEATURES_OFF.map((name) => [`features.${name}`, false])),
      // The model's defaults and a fork's history can switch sub-agents on, whatever the features say.
      "agents.enabled": false,
      web_search: "disabled",
      mcp_servers: Object.fromEntries(servers),
      notify: [],
    };
    const settings = { ephemeral: true, sandbox: "read-only", approvalPolicy: "never", model, config };
    const source = { threadId: from.conversation, lastTurnId: from.point, excludeTurns: true };
    const opened = await (from.conversation
      ? this.#request<Opened>("thread/fork", { ...settings, ...source })
      : this.#request<Opened>("thread/start", settings));
    const threadId = opened.thread.id;
    const mapper = new NotificationMapper(this.#provider);
    mapper.model = opened.model;
    const ended = Promise.withResolvers<Turn>();
    let text = "";
    const spent: Spent[] = [];
    this.#listeners.set(threadId, (notification) => {
      const { method, params } = notification;
      for (const event of mapper.eventsOf(notification)) if (event.type === "spent") spent.push(event);
      if (method === "item/completed" && params.item.type === "agentMessage") text = params.item.text;
      if (method === "turn/completed") ended.resolve(params.turn);
    });
    try {
      const input = [INSTRUCTIONS, question].map((part) => ({ type: "text", text: part, text_elements: [] }));
      // No setting removes `apply_patch` from the list of tools, but without an environment no file tool can run.
      await this.#request("turn/start", { threadId, input, environments: [] });
      const { error } = await ended.promise;
      if (error) throw new Error(error.message);
      return { text, spent };
    } finally {
      this.#listeners.delete(threadId);
      this.#request("thread/unsubscribe", { threadId }).catch((error: unknown) =>
        printOnce("Codex did not release an unused thread", error),
      );
    }
  }
}
