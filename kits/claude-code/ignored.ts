// What Claude Code sends and Tau leaves out, each with its reason. Anything else without a mapping becomes a plain row.

const because = (reason: string, ...kinds: string[]): [string, string][] => kinds.map((kind) => [kind, reason]);

/** By a message's `type`, or by `system/` and its `subtype`. */
export const IGNORED_MESSAGES: ReadonlyMap<string, string> = new Map([
  ...because(
    "It is progress, and the outcome is shown.",
    "system/control_request_progress",
    "system/hook_progress",
    "system/hook_started",
    "system/thinking_tokens",
    "tool_progress",
  ),
  ...because(
    "The turn's own messages say the same.",
    "command_lifecycle",
    "conversation_reset",
    "system/elicitation_complete",
    "system/model_refusal_no_fallback",
    "system/permission_denied",
    "system/session_state_changed",
    "tool_use_summary",
  ),
  ...because("Tau reads the commands when it needs them.", "system/commands_changed"),
  ...because(
    "It belongs to an option or a hosted session that Tau does not use.",
    "prompt_suggestion",
    "system/files_persisted",
    "system/mirror_error",
    "system/worker_shutting_down",
  ),
]);
