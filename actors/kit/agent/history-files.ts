// What every reader of an agent's own history files needs.
import { readFileSync } from "node:fs";
import { zstdDecompressSync } from "node:zlib";
import type { AgentEvent } from "../../../machines/protocol/agent.ts";
import { clip, MAX_INPUT_LENGTH } from "../../../machines/protocol/transcript.ts";
import { linesForward } from "../../system/lines.ts";

function* compressedLines(path: string): Generator<{ bytes: Buffer; isEnded: boolean }> {
  const whole = zstdDecompressSync(readFileSync(path));
  for (let start = 0, end = 0; start < whole.length; start = end + 1) {
    end = whole.indexOf("\n", start);
    if (end < 0) end = whole.length;
    yield { bytes: whole.subarray(start, end), isEnded: true };
  }
}

function objectIn(line: string): object | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Reads a JSON Lines file, which may be compressed as `.zst`. It yields `undefined` for each damaged line. */
export function* readJsonLines(path: string): Generator<object | undefined> {
  for (const { bytes, isEnded } of path.endsWith(".zst") ? compressedLines(path) : linesForward(path)) {
    const line = bytes.toString().trim();
    const value = line === "" ? undefined : objectIn(line);
    // The program may be writing its last line right now.
    if (value || (isEnded && line !== "")) yield value;
  }
}

/** Makes the plain row for an entry that a driver does not understand, or for a damaged line if there is no `entry`. */
export function unreadEntry(entry?: { kind: string; value: unknown }): Extract<AgentEvent, { type: "notice" }> {
  if (!entry) return { type: "notice", level: "warning", text: "A damaged line of the history is left out here." };
  const json = clip(JSON.stringify(entry.value, null, 2) ?? "", MAX_INPUT_LENGTH);
  const text = `The history has an entry that Tau does not know: ${clip(entry.kind, 200)}`;
  return { type: "notice", level: "info", text, detail: `\`\`\`json\n${json}\n\`\`\`` };
}
