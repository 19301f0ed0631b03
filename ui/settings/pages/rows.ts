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
    preference("theme", "System follows the light or dark mode of this device."),
    preference("transcriptDetail", "How much of a turn's work is shown, until a thread is given another level."),
  ],
  Composer: [
    preference("sendShortcut", "The other Enter starts a new line."),
    preference("whileRunning", "The second send chord does the opposite."),
    preference("editingKeys", "Keys for moving and deleting in the composer."),
    preference("composerFold", "What an idle composer does as you scroll up."),
  ],
  Threads: [
    row(
      "threads.continueAfterRestart",
      "Continue threads after restarts",
      "switch",
      "A turn that the host's end cut short goes on by itself.",
    ),
    row("threads.maxRunning", "Turns at once", "number", "Further turns wait until one ends."),
    row(
      "threads.idleMinutes",
      "Minutes before a runtime is released",
      "number",
      "An idle thread gives its memory back, and starts again on demand.",
    ),
    row("threads.maxIdleRuntimes", "Idle runtimes to keep", "number", "The ones used last stay ready."),
  ],
  Files: [
    row(
      "extensions.watch",
      "Reload files when they change",
      "switch",
      "Off, an edit to a config file waits for /reload.",
    ),
  ],
};

export const MODELS: Sections = {
  "New threads": [
    row("pi.defaultModel", "Default model", "model", "Pi's own default, which the pi command shares."),
    row(
      "pi.defaultThinkingLevel",
      "Default thinking level",
      { off: "Off", minimal: "Minimal", low: "Low", medium: "Medium", high: "High", xhigh: "Xhigh", max: "Max" },
      "A model that lacks it takes the nearest.",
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
    row("pi.compaction.reserveTokens", "Tokens to keep free", "number", "Compaction starts when fewer are left."),
    row(
      "pi.compaction.keepRecentTokens",
      "Recent tokens to keep",
      "number",
      "This much of the end is never summarised.",
    ),
    row(
      "pi.steeringMode",
      "Steering messages",
      { "one-at-a-time": "One at a time", all: "All at once" },
      "How several that wait reach the model.",
    ),
    row("pi.images.blockImages", "Send models no images", "switch", "No attached or read image is sent."),
  ],
  Requests: [
    row("pi.retry.enabled", "Retry failed requests", "switch", "After an error that may pass, such as an overload."),
    row("pi.retry.maxRetries", "Retries", "number", "Each waits twice as long as the last."),
    row(
      "pi.transport",
      "Transport",
      { auto: "Automatic", sse: "Server-sent events", websocket: "WebSocket", "websocket-cached": "WebSocket, cached" },
      "For providers that offer several.",
    ),
    row(
      "pi.cacheWarming",
      "Keep the prompt cache warm",
      { off: "Never", streaming: "During turns", idle: "Also between turns" },
      "Small requests that save paying for a whole prompt again.",
    ),
  ],
  Shell: [
    row("pi.shellPath", "Shell", "text", "The program that runs the agent's commands. Empty, Pi chooses."),
    row("pi.shellCommandPrefix", "Command prefix", "text", "Runs before each of the agent's commands."),
  ],
  Trust: [
    row(
      "pi.defaultProjectTrust",
      "Projects you have not decided on",
      { ask: "Ask", always: "Trust", never: "Do not trust" },
      "A trusted project's own extensions and settings run with your permissions.",
    ),
  ],
};
