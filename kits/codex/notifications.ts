// What one Codex thread's notifications mean for its transcript, whether it is the main thread or a sub-agent's.
import { existsSync, readdirSync } from "node:fs";
import { unknownEvent } from "tau/kit/agent";
import type { AgentEvent } from "../acp/host-api.ts";
import { IGNORED_NOTIFICATIONS } from "./ignored.ts";
import { eventsOf } from "./items.ts";
import { quotaEvent } from "./quota.ts";
import { unannouncedCalls } from "./unannounced.ts";
import type { Notification, Tokens } from "./wire.ts";

/** Tau's sandbox puts an empty .codex folder into the project, and Codex would ask the user to trust that. */
function isAboutEmptyConfig(warning: string): boolean {
  const folders = Array.from(warning.matchAll(/^ +\d+\. (.+\/\.codex)$/gm), ([, folder = ""]) => folder);
  return folders.length > 0 && folders.every((folder) => !existsSync(folder) || readdirSync(folder).length === 0);
}

const TODO_STATUS: Record<string, "active" | "done"> = { inProgress: "active", completed: "done" };

const warning = (text: string, detail?: string | null): AgentEvent[] => [
  { type: "notice", level: "warning", text, detail: detail || undefined },
];

/** Codex counts what was read from the cache or written to it as part of the input. */
export function spendingOf(tokens: Omit<Tokens, "totalTokens">): Extract<AgentEvent, { type: "spent" }>["spent"] {
  const { inputTokens, cachedInputTokens, cacheWriteInputTokens = 0, outputTokens: output } = tokens;
  const cacheRead = Math.min(cachedInputTokens, inputTokens);
  const cacheWrite = Math.min(cacheWriteInputTokens, inputTokens - cacheRead);
  return { input: inputTokens - cacheRead - cacheWrite, output, cacheRead, cacheWrite, cost: 0 };
}

export class NotificationMapper {
  /** The model that was asked for. */
  model = "";
  /** The thread's file. */
  rollout: string | null = null;
  readonly #provider: string;
  /** The items of the latest turn. */
  readonly #announced = new Set<string>();
  readonly #streamed = new Set<string>();
  /** The model that answers in its place, for the rest of the turn. */
  #rerouted: string | undefined;
  #tokens: number | undefined;
  #hasStartedTurn = false;

  constructor(provider: string) {
    this.#provider = provider;
  }

  eventsOf(notification: Notification): AgentEvent[] {
    const { method, params } = notification;
    switch (method) {
      case "turn/started":
      case "turn/completed":
      case "thread/closed":
        this.#streamed.clear();
        this.#rerouted = undefined;
        if (method === "turn/started") this.#announced.clear();
        this.#hasStartedTurn ||= method === "turn/started";
        return method === "turn/completed" && params.turn.status === "interrupted" ? this.stoppedCalls() : [];
      case "item/started":
      case "item/completed":
        this.#announced.add(params.item.id);
        return this.#streamed.has(params.item.id) ? [] : eventsOf(params.item, method === "item/completed");
      case "item/agentMessage/delta":
      case "item/plan/delta":
        return this.#say(params.itemId, "assistant", params.delta);
      case "item/reasoning/summaryTextDelta":
      case "item/reasoning/textDelta":
        return this.#say(params.itemId, "thinking", params.delta);
      case "item/reasoning/summaryPartAdded":
        return params.summaryIndex > 0 ? this.#say(params.itemId, "thinking", "\n\n") : [];
      case "item/commandExecution/outputDelta":
        return [{ type: "output-added", call: params.itemId, text: params.delta }];
      case "turn/plan/updated": {
        const todos = params.plan.map(({ step, status }) => ({
          text: step,
          status: TODO_STATUS[status] ?? ("pending" as const),
        }));
        const output = todos.map(({ text, status }) => `[${status === "done" ? "x" : " "}] ${text}`).join("\n");
        const subject = `${todos.filter(({ status }) => status === "done").length} of ${todos.length} done`;
        return [
          { type: "tool", call: crypto.randomUUID(), name: "update_plan", status: "done", subject, output },
          { type: "todos", todos },
        ];
      }
      case "thread/tokenUsage/updated": {
        const { total, last, modelContextWindow } = params.tokenUsage;
        // Codex repeats the total at a resume, and whenever a limit changes.
        if (total.totalTokens === this.#tokens) return [];
        this.#tokens = total.totalTokens;
        // The repeat at a resume can arrive when Tau's turn has begun, but Codex's has not.
        if (!this.#hasStartedTurn) return [];
        return [
          { type: "spent", model: `${this.#provider}/${this.#rerouted ?? this.model}`, spent: spendingOf(last) },
          { type: "context", tokens: last.totalTokens, window: modelContextWindow ?? undefined },
        ];
      }
      case "model/rerouted": {
        const { fromModel, toModel, reason } = params;
        const why = reason === "highRiskCyberActivity" ? "it was flagged as a cybersecurity risk" : reason;
        this.#rerouted = toModel;
        return warning(`This request is answered by ${toModel} instead of ${fromModel}: ${why}.`);
      }
      case "mcpServer/startupStatus/updated":
        return params.status === "failed" ? warning(`The MCP server ${params.name} did not start.`, params.error) : [];
      case "hook/completed": {
        const { eventName, status, entries } = params.run;
        const detail = entries.map(({ text }) => text).join("\n");
        if (status === "completed") return [];
        return warning(`A ${eventName} hook ${status === "failed" ? "failed" : `${status} the agent`}.`, detail);
      }
      case "item/autoApprovalReview/completed": {
        const { status, rationale } = params.review;
        return status === "approved" ? [] : warning("Codex's automatic review did not approve a tool call.", rationale);
      }
      case "error":
        // An error that is not tried again is the turn's reason for failing.
        return params.willRetry ? [{ type: "activity", activity: params.error.message }] : [];
      case "warning":
      case "guardianWarning":
        return warning(params.message);
      case "configWarning":
      case "deprecationNotice":
        if (isAboutEmptyConfig(params.summary)) return [];
        // Codex says this at each start on most Linux machines, and there is nothing that the user has to do.
        return params.summary.includes("use the bundled bubblewrap") ? [] : warning(params.summary, params.details);
      case "windows/worldWritableWarning":
        return warning(
          "Codex's sandbox cannot protect folders that everyone may write to.",
          params.samplePaths.join("\n"),
        );
      case "thread/environment/disconnected":
        return warning("Codex has lost the connection to the environment that runs its commands.");
      case "account/rateLimits/updated":
        return [quotaEvent(params.rateLimits)];
      default:
        return IGNORED_NOTIFICATIONS.has(method) ? [] : [unknownEvent(method, params)];
    }
  }

  /** The calls that an interrupt has ended before Codex announced them. Each is given once. */
  stoppedCalls(): AgentEvent[] {
    return this.rollout ? unannouncedCalls(this.rollout, this.#announced) : [];
  }

  #say(id: string, kind: "assistant" | "thinking", text: string): AgentEvent[] {
    this.#streamed.add(id);
    return [{ type: "said", id, kind, text }];
  }
}
