// The messages of Claude Code's that only add a line to the transcript.
import type { SDKMessage } from "@anthropic-ai/claude-agent-sdk";
import { unknownEvent } from "tau/kit/agent";
import type { AgentEvent } from "../acp/host-api.ts";
import { IGNORED_MESSAGES } from "./ignored.ts";

const notice = (level: "info" | "warning" | "error", text: string, detail?: string | null): AgentEvent[] => [
  { type: "notice", level, text, detail: detail || undefined },
];

function unlessIgnored(kind: string, message: SDKMessage): AgentEvent[] {
  return IGNORED_MESSAGES.has(kind) ? [] : [unknownEvent(kind, message)];
}

export function noticesOf(message: SDKMessage): AgentEvent[] {
  if (message.type === "auth_status")
    return message.error ? notice("error", `Claude Code could not sign in: ${message.error}`) : [];
  if (message.type !== "system") return unlessIgnored(message.type, message);
  switch (message.subtype) {
    case "model_refusal_fallback": {
      const { content, original_model: original, fallback_model: fallback } = message;
      const text = content || `${original} declined to answer, so ${fallback} answers instead.`;
      return notice("warning", text, message.api_refusal_explanation);
    }
    case "informational":
      // Claude Code itself shows the lowest level only in its verbose view.
      return message.level === "info" ? [] : notice(message.level === "warning" ? "warning" : "info", message.content);
    case "notification":
      // The others are hints for its terminal interface.
      return message.priority === "high" || message.priority === "immediate" ? notice("info", message.text) : [];
    case "hook_response":
      return message.outcome === "error"
        ? notice("warning", `The hook ${message.hook_name} failed.`, message.output)
        : [];
    case "plugin_install":
      return message.status === "failed"
        ? notice("warning", `The plugin ${message.name} was not installed.`, message.error)
        : [];
    case "memory_recall":
      return notice("info", "Claude Code recalled its memories.", message.memories.map(({ path }) => path).join("\n"));
    case "session_writes_lost":
      return notice(
        "error",
        `Claude Code could not save its files, because there is no space (${message.error_code}).`,
      );
    default:
      return unlessIgnored(`system/${message.subtype}`, message);
  }
}
