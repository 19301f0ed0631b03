// Reads one JSON object a line, from an agent's output or its history files.
import { readFileSync } from "node:fs";
import { type Readable, Transform } from "node:stream";
import { zstdDecompressSync } from "node:zlib";
import { linesForward } from "tau/kit/host";

/** One line may hold a whole conversation, with its images. */
const MAX_LINE_LENGTH = 256_000_000;

/** The lines of a program's output that may be JSON objects, one to a chunk. Not readline, which also ends a line at U+2028. */
export function objectLines(output: Readable): Readable {
  let rest = "";
  const lines = new Transform({
    objectMode: true,
    transform(text: string, _, done) {
      const parts = text.split("\n");
      parts[0] = rest + parts[0];
      rest = parts.pop() ?? "";
      for (const line of parts) if (line.startsWith("{")) this.push(`${line}\n`);
      if (rest.length > MAX_LINE_LENGTH) output.destroy(new Error("a line is over 256,000,000 characters"));
      done();
    },
  });
  return output.setEncoding("utf8").pipe(lines);
}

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
    return line.startsWith("{") ? (JSON.parse(line) as object) : undefined;
  } catch {
    return undefined;
  }
}

/** Reads a file from a byte offset, or all of one that is compressed as `.zst`. It yields `undefined` for each damaged line. */
export function* readJsonLines(path: string, from = 0): Generator<object | undefined> {
  for (const { bytes, isEnded } of path.endsWith(".zst") ? compressedLines(path) : linesForward(path, from)) {
    const line = bytes.toString().trim();
    const value = objectIn(line);
    // The program may be writing its last line right now.
    if (value || (isEnded && line !== "")) yield value;
  }
}

/** The row that stands for a damaged line of an agent's history. */
export const DAMAGED_LINE = {
  type: "notice",
  level: "warning",
  text: "A damaged line of the history was skipped here.",
} as const;
