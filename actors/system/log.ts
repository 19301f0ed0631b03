import { appendFileSync, existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { inspect } from "node:util";

const MAX_LOG_BYTES = 5 * 1024 * 1024;
const REPEAT_PAUSE_MS = 60_000;

type Level = "info" | "warn" | "error";
export type Log = Record<Level, (message: string, facts?: Record<string, unknown>) => void>;

/** A log of JSON lines that keeps one older file. An error that repeats is written about once a minute. */
export function openLog(path: string): Log {
  const recent = new Set<string>();
  let recentSince = 0;
  const isRepeat = (text: string): boolean => {
    if (Math.abs(Date.now() - recentSince) >= REPEAT_PAUSE_MS) {
      recent.clear();
      recentSince = Date.now();
    }
    if (recent.has(text)) return true;
    recent.add(text);
    return false;
  };
  const at =
    (level: Level): Log[Level] =>
    (message, { error, ...facts } = {}) => {
      const described = typeof error === "string" ? error : error && inspect(error);
      if (level === "error" && isRepeat(JSON.stringify([message, facts, described]))) return;
      const line = { level, time: new Date(), message, ...facts, error: described };
      try {
        if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
        appendFileSync(path, `${JSON.stringify(line)}\n`, { mode: 0o600 });
      } catch {
        // A full disk must not take the host down through its log.
      }
    };
  return { info: at("info"), warn: at("warn"), error: at("error") };
}

interface LogLine {
  readonly time?: string;
  readonly error?: unknown;
  readonly worker?: unknown;
  readonly kit?: unknown;
}

/** Tau's own messages quote no prompt. What programs have printed, errors' messages and warnings can. */
function withoutForeignText(line: LogLine): object | undefined {
  if (line.worker !== undefined || line.kit !== undefined) return undefined;
  const frames = typeof line.error === "string" ? line.error.match(/^ {4}at .*:\d+:\d+\)?$/gm) : null;
  return { ...line, error: frames?.join("\n"), warnings: undefined };
}

/** Removes the lines that name these threads. Other text cannot be traced to a thread, so everything that Tau did not write itself is removed too, up to the time `until`. It is synchronous, so no line is logged between its read and its write. */
export function scrubLog(path: string, threads: readonly string[], until: number): void {
  const scrubbed = (text: string): string => {
    if (threads.some((id) => text.includes(id))) return "";
    try {
      const line = JSON.parse(text) as LogLine;
      const kept = Date.parse(line.time ?? "") > until ? line : withoutForeignText(line);
      return kept ? `${JSON.stringify(kept)}\n` : "";
    } catch {
      // A line that a crash has cut short, or the empty one at the end.
      return "";
    }
  };
  for (const file of [path, `${path}.1`].filter((candidate) => existsSync(candidate))) {
    writeFileSync(`${file}.part`, readFileSync(file, "utf8").split("\n").map(scrubbed).join(""), { mode: 0o600 });
    renameSync(`${file}.part`, file);
  }
}
