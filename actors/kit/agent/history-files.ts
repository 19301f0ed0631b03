// What every reader of an agent's own history files needs.
import { readFileSync } from "node:fs";
import { zstdDecompressSync } from "node:zlib";
import { jsonOf } from "../../../machines/json.ts";
import type { AgentEvent } from "../../../machines/protocol/agent.ts";
import { linesBackward, linesForward } from "../../system/lines.ts";

function* compressedLines(path: string): Generator<{ bytes: Buffer; isEnded: boolean }> {
  const whole = zstdDecompressSync(readFileSync(path));
  for (let start = 0, end = 0; start < whole.length; start = end + 1) {
    end = whole.indexOf("\n", start);
    if (end < 0) end = whole.length;
    yield { bytes: whole.subarray(start, end), isEnded: true };
  }
}

function objectIn(line: string): object | undefined {
  const value = jsonOf(line);
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
}

function linesOf(path: string, backward: boolean): Iterable<{ bytes: Buffer; isEnded?: boolean }> {
  if (path.endsWith(".zst")) return backward ? [...compressedLines(path)].toReversed() : compressedLines(path);
  return backward ? linesBackward(path) : linesForward(path);
}

/** Reads a JSON Lines file, which may be compressed as `.zst`. It yields `undefined` for each damaged line. */
export function* readJsonLines(path: string, { backward = false } = {}): Generator<object | undefined> {
  for (const { bytes, isEnded } of linesOf(path, backward)) {
    const line = bytes.toString().trim();
    const value = line === "" ? undefined : objectIn(line);
    // The program may be writing its last line right now.
    if (value || (isEnded && line !== "")) yield value;
  }
}

/** The row that stands for a damaged line of an agent's history. */
export const DAMAGED_LINE: Extract<AgentEvent, { type: "notice" }> = {
  type: "notice",
  level: "warning",
  text: "A damaged line of the history was skipped here.",
};
