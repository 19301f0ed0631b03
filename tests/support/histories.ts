// History files as Claude Code and Codex write them.
import type { Item } from "../../machines/protocol/transcript.ts";

const START = Date.UTC(2026, 1, 1);
const timeOf = (line: number): string => new Date(START + line * 1000).toISOString();

export const jsonLines = (lines: readonly (object | string)[]): string =>
  lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");

export const user = (content: unknown, more = {}) => ({ type: "user", message: { role: "user", content }, ...more });
export const assistant = (content: unknown, more = {}) => ({
  type: "assistant",
  message: { role: "assistant", content: typeof content === "string" ? [{ type: "text", text: content }] : content },
  ...more,
});

/** Each entry's id is its index, and its parent is the entry before it unless it names another. */
export function claudeSession(entries: readonly (object | string)[], cwd = "/project"): string {
  let parentUuid: string | null = null;
  const lines = entries.map((entry, index) => {
    if (typeof entry === "string" || !/^(user|assistant|system|attachment)$/.test(Reflect.get(entry, "type")))
      return entry;
    const line = { parentUuid, uuid: String(index), cwd, timestamp: timeOf(index), ...entry };
    if (!("isSidechain" in entry)) parentUuid = line.uuid;
    return line;
  });
  return jsonLines(lines);
}

export const event = (type: string, more = {}) => ({ type: "event_msg", payload: { type, ...more } });
export const response = (type: string, more = {}) => ({ type: "response_item", payload: { type, ...more } });

export function codexRollout(lines: readonly (object | string)[], meta = {}): string {
  const payload = { timestamp: timeOf(0), originator: "codex_cli_rs", cli_version: "0.46.0", source: "cli", ...meta };
  const all = [{ type: "session_meta", payload }, ...lines];
  return jsonLines(all.map((line, at) => (typeof line === "string" ? line : { timestamp: timeOf(at), ...line })));
}

/** One line for each item. */
export function outline(items: readonly Item[]): string[] {
  return items.map((item) => {
    const head =
      item.kind === "tool" ? `${item.byUser ? "!" : ""}${item.name} ${item.subject} ${item.status}` : item.kind;
    const text = (item.kind === "tool" && item.diff) || item.text;
    return `${item.forgotten ? "(forgotten) " : ""}${head}: ${text}${item.images ? " [image]" : ""}`;
  });
}
