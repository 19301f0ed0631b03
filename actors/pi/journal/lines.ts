// A session file's lines, from either end. Only "\n" ends a line: U+2028 occurs inside them.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";

/** Many reads want only a first or last line, so chunks start small and double. */
const FIRST_CHUNK_BYTES = 4000;
const MAX_CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

export interface Line {
  readonly bytes: Buffer;
  readonly start: number;
  /** Where the next line starts. */
  readonly end: number;
}

function readChunk(file: number, start: number, end: number): Buffer {
  const chunk = Buffer.allocUnsafe(end - start);
  return chunk.subarray(0, readSync(file, chunk, 0, chunk.length, start));
}

function join(parts: Buffer[]): Buffer {
  return parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
}

export function* linesForward(path: string, from = 0): Generator<Line> {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    let parts: Buffer[] = [];
    let start = from;
    for (let at = from, step = FIRST_CHUNK_BYTES; at < size; at += step, step = Math.min(2 * step, MAX_CHUNK_BYTES)) {
      const chunk = readChunk(file, at, Math.min(size, at + step));
      let rest = 0;
      for (let stop = chunk.indexOf(NEWLINE); stop >= 0; stop = chunk.indexOf(NEWLINE, rest)) {
        yield { bytes: join([...parts, chunk.subarray(rest, stop)]), start, end: at + stop + 1 };
        parts = [];
        rest = stop + 1;
        start = at + rest;
      }
      parts.push(chunk.subarray(rest));
    }
    if (start < size) yield { bytes: join(parts), start, end: size };
  } finally {
    closeSync(file);
  }
}

/** Reads no further than it is asked to go, so the end of a long file costs what the end of a short one does. */
export function* linesBackward(path: string, from = Infinity): Generator<Line> {
  const file = openSync(path, "r");
  try {
    let parts: Buffer[] = [];
    let end = Math.min(from, fstatSync(file).size);
    for (let at = end, step = FIRST_CHUNK_BYTES; at > 0; at -= step, step = Math.min(2 * step, MAX_CHUNK_BYTES)) {
      const chunkStart = Math.max(0, at - step);
      let chunk = readChunk(file, chunkStart, at);
      for (let stop = chunk.lastIndexOf(NEWLINE); stop >= 0; stop = chunk.lastIndexOf(NEWLINE)) {
        const start = chunkStart + stop + 1;
        if (start < end) yield { bytes: join([chunk.subarray(stop + 1), ...parts]), start, end };
        parts = [];
        end = start;
        chunk = chunk.subarray(0, stop);
      }
      parts.unshift(chunk);
    }
    if (end > 0) yield { bytes: join(parts), start: 0, end };
  } finally {
    closeSync(file);
  }
}
