import { renameSync, statSync } from "node:fs";
import pino from "pino";

const MAX_LOG_BYTES = 5 * 1024 * 1024;

export type Log = Pick<pino.Logger, "info" | "warn" | "error">;

/** A log of JSON lines that keeps one older file. A line that cannot be written is dropped. */
export function openLog(path: string): Log {
  const file = pino.destination({ dest: path, sync: true, mode: 0o600, maxLength: 1024 * 1024 }).on("error", () => {});
  let size = statSync(path).size;
  const write = (line: string): void => {
    try {
      if ((size += line.length) > MAX_LOG_BYTES) {
        size = line.length;
        renameSync(path, `${path}.1`);
        file.reopen();
      }
      file.write(line);
    } catch {
      // A full disk must not take the host down through its log.
    }
  };
  return pino({ base: undefined, timestamp: pino.stdTimeFunctions.isoTime }, { write });
}
