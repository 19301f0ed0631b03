// What Tau does with each kind of message that an ACP agent sends. Whatever is not listed here becomes a plain row.
import type { SessionUpdate } from "@agentclientprotocol/sdk";

type UpdateKind = SessionUpdate["sessionUpdate"];

export const MAPPED_UPDATES: ReadonlySet<string> = new Set<UpdateKind>([
  "agent_message_chunk",
  "agent_thought_chunk",
  "tool_call",
  "tool_call_update",
  "plan",
  "plan_update",
  "plan_removed",
  "available_commands_update",
  "current_mode_update",
  "usage_update",
  "notice",
  "compaction_update",
]);

const NOT_OFFERED = "Tau does not offer to show an ACP agent's own sub-agents, so an agent should not send this.";

export const UPDATES_AS_PLAIN_ROWS: Partial<Record<UpdateKind, string>> = {
  subagent_update: NOT_OFFERED,
  session_message: NOT_OFFERED,
  session_message_chunk: NOT_OFFERED,
};

export const IGNORED_UPDATES: Partial<Record<UpdateKind, string>> = {
  user_message_chunk: "It repeats a prompt that the transcript already has.",
  config_option_update: "Tau sets the thread's own model and thinking level with each prompt.",
  session_info_update: "A thread's title is the user's own words.",
  compaction_summary_chunk: "The compaction has a row of its own.",
};

const ABOUT_ITS_INTERFACE = "It is for the agent's own interface, and says nothing about the turn.";

/** Notifications besides `session/update`, without an extension's leading underscore. */
export const IGNORED_NOTIFICATIONS: Readonly<Record<string, string>> = {
  "auth/status_update": "A turn that needs a sign-in fails and says so.",
  "x.ai/session/prompt_complete": "The response to the prompt ends the turn.",
  "x.ai/queue/changed": "Tau keeps the queue itself.",
  "x.ai/mcp/servers_updated": "It repeats the user's MCP settings, whose addresses and arguments may hold keys.",
  "x.ai/sessions/changed": ABOUT_ITS_INTERFACE,
  "x.ai/settings/update": ABOUT_ITS_INTERFACE,
  "x.ai/fs_notify": ABOUT_ITS_INTERFACE,
  "x.ai/fs/index": ABOUT_ITS_INTERFACE,
  "x.ai/fs/index/delta": ABOUT_ITS_INTERFACE,
};
