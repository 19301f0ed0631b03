// The rows of core's pages, by section. The search reads these too.
import { type PreferenceKey, PREFERENCES } from "../../../machines/client/device/preferences.ts";
import type { AllSettings } from "../../../machines/host/settings.ts";
import type { FindableRow } from "../slots.ts";

export interface RowSpec extends FindableRow {
  readonly about: string;
  readonly control: "preference" | "switch" | "number" | "text" | "model" | Readonly<Record<string, string>>;
}
export type Sections = Readonly<Record<string, readonly RowSpec[]>>;

function row(id: keyof AllSettings, label: string, control: RowSpec["control"], about: string): RowSpec {
  return { id, label, control, about, keywords: about };
}

function preference(id: PreferenceKey, about: string): RowSpec {
  const { title, options } = PREFERENCES[id];
  return { id, label: title, control: "preference", about, keywords: `${about} ${Object.values(options).join(" ")}` };
}

export const GENERAL: Sections = {
  Display: [
    preference("theme", "System matches this device's light or dark mode."),
    preference("transcriptDetail", "How much of the agent's work a thread shows. You can change it for each thread."),
  ],
  "Message box": [
    preference("sendShortcut", "The keys that send a message. Shift+Enter adds a new line."),
    preference("whileRunning", "Whether a message that you send while the agent works waits, or reaches it at once."),
    preference("editingKeys", "The shortcuts for moving and deleting in the message box."),
    preference("composerFold", "Whether the message box shrinks when you scroll up to read."),
  ],
  Threads: [
    row(
      "threads.continueAfterRestart",
      "Continue threads after restarts",
      "switch",
      "If Tau quits or crashes while an agent is working, continue that work at the next start.",
    ),
    row("threads.maxRunning", "Threads running at once", "number", "Any more wait until one of them finishes."),
    row(
      "threads.idleMinutes",
      "Minutes before an idle agent stops",
      "number",
      "This frees memory. The agent starts again with your next message.",
    ),
    row(
      "threads.maxIdleRuntimes",
      "Idle agents to keep running",
      "number",
      "The most recently used ones stay ready, so that they answer sooner.",
    ),
  ],
  Files: [
    row(
      "extensions.watch",
      "Reload files when they change",
      "switch",
      "When this is off, enter /reload to apply your edits to settings files.",
    ),
  ],
};

export const MODELS: Sections = {
  "New threads": [
    row("pi.defaultModel", "Default model", "model", "The model for new Pi threads. The pi command uses it too."),
    row(
      "pi.defaultThinkingLevel",
      "Default thinking level",
      { off: "Off", minimal: "Minimal", low: "Low", medium: "Medium", high: "High", xhigh: "Extra high", max: "Max" },
      "If a model does not have this level, the closest one is used.",
    ),
  ],
};

export const PI: Sections = {
  Context: [
    row(
      "pi.compaction.enabled",
      "Compact automatically",
      "switch",
      "Summarise the conversation before the context is full.",
    ),
    row(
      "pi.compaction.reserveTokens",
      "Tokens to keep free",
      "number",
      "The conversation is compacted when less context than this is left.",
    ),
    row(
      "pi.compaction.keepRecentTokens",
      "Recent tokens to keep",
      "number",
      "This much of the latest conversation is kept word for word.",
    ),
    row(
      "pi.steeringMode",
      "Steering messages",
      { "one-at-a-time": "One at a time", all: "All at once" },
      "How Pi delivers several messages that you send while it works.",
    ),
    row(
      "pi.images.blockImages",
      "Block images",
      "switch",
      "Never send images to a model, whether you attach them or the agent opens them.",
    ),
  ],
  Requests: [
    row(
      "pi.retry.enabled",
      "Retry failed requests",
      "switch",
      "Try again after a temporary error, such as an overloaded provider.",
    ),
    row("pi.retry.maxRetries", "Retries", "number", "The wait doubles after each attempt."),
    row(
      "pi.transport",
      "Transport",
      { auto: "Automatic", sse: "Server-sent events", websocket: "WebSocket", "websocket-cached": "WebSocket, cached" },
      "How Pi connects to providers that support more than one way.",
    ),
    row(
      "pi.cacheWarming",
      "Keep the prompt cache warm",
      { off: "Never", streaming: "During turns", idle: "Also between turns" },
      "Sends small requests so that the provider's cache does not expire, which can lower costs.",
    ),
  ],
  Shell: [
    row(
      "pi.shellPath",
      "Shell",
      "text",
      "The shell that runs the agent's commands. Leave it empty to use Pi's default.",
    ),
    row("pi.shellCommandPrefix", "Command prefix", "text", "Runs before each of the agent's commands."),
  ],
  Trust: [
    row(
      "pi.defaultProjectTrust",
      "New projects",
      { ask: "Ask", always: "Trust", never: "Do not trust" },
      "A trusted project's own extensions and settings run with your permissions.",
    ),
  ],
};
