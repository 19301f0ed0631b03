// What Tau does with each of Pi's live events. Any other becomes a plain row.
import type { AgentSessionEvent } from "@earendil-works/pi-coding-agent";

const FROM_ENTRY = { ignored: "The row is made from the entry, once that is written." };

/** The compiler checks that this has every kind in Pi's types, and no other. */
export const PI_EVENTS: Record<AgentSessionEvent["type"], "mapped" | { ignored: string }> = {
  agent_start: "mapped",
  agent_settled: "mapped",
  agent_end: { ignored: "A retry may follow it. `agent_settled` ends the turn." },
  turn_start: { ignored: "It is one request to the model, and Tau's turn may hold many." },
  turn_end: "mapped",
  message_start: "mapped",
  message_update: "mapped",
  message_end: "mapped",
  tool_execution_start: "mapped",
  tool_execution_update: "mapped",
  tool_execution_end: FROM_ENTRY,
  entry_appended: FROM_ENTRY,
  compaction_start: "mapped",
  compaction_end: "mapped",
  auto_retry_start: "mapped",
  auto_retry_end: "mapped",
  summarization_retry_scheduled: "mapped",
  summarization_retry_attempt_start: { ignored: "The live line already says that it is trying again." },
  summarization_retry_finished: "mapped",
  queue_update: { ignored: "Tau keeps the queue itself." },
  session_info_changed: { ignored: "The title is read from the session file." },
  thinking_level_changed: { ignored: "The level is reported at the start and the end of each turn." },
  bash_execution_update: { ignored: "The output of a `!` command comes through its own callback." },
};
