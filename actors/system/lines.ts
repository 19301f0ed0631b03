// A file's lines, from either end. Only "\n" ends a line: U+2028 occurs inside those of JSON.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";

/** A prompt with the most and the largest images that Tau takes is a line of 94 MB. */
export const MAX_LINE_MB = 128;
const HEAD_BYTES = 1000;
/** Many reads want only a first or last line, so chunks start small and double. */
const FIRST_CHUNK_BYTES = 4000;
const MAX_CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

export interface Line {
  /** The line without its ending. For a line that is too long, these are only its first bytes. */
  readonly bytes: Buffer;
  readonly isTooLong: boolean;
  /** A last line without its end is torn, or still being written. */
  readonly isEnded: boolean;
  readonly start: number;
  /** Where the next line starts. */
  readonly end: number;
}

function readRange(file: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
}

/** A line that extends past `chunk` is read again, so that nothing accumulates while its other end is searched for. */
function lineAt(file: number, chunk: Buffer, chunkStart: number, start: number, end: number, isEnded: boolean): Line {
  const stop = isEnded ? end - 1 : end;
  const isTooLong = stop - start > MAX_LINE_MB * 1024 ** 2;
  const bytes =
    start >= chunkStart && stop <= chunkStart + chunk.length
      ? chunk.subarray(start - chunkStart, stop - chunkStart)
      : readRange(file, start, isTooLong ? start + HEAD_BYTES : stop);
  return { bytes, isTooLong, isEnded, start, end };
}

/** Reads a file line by line, from a byte offset. */
export function* linesForward(path: string, from = 0): Generator<Line> {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    let start = from;
    for (let at = from, step = FIRST_CHUNK_BYTES; at < size; at += step, step = Math.min(2 * step, MAX_CHUNK_BYTES)) {
      const chunk = readRange(file, at, Math.min(size, at + step));
      for (let stop = chunk.indexOf(NEWLINE); stop >= 0; stop = chunk.indexOf(NEWLINE, stop + 1)) {
        yield lineAt(file, chunk, at, start, at + stop + 1, true);
        start = at + stop + 1;
      }
      if (at + step >= size && start < size) yield lineAt(file, chunk, at, start, size, false);
    }
  } finally {
    closeSync(file);
  }
}

/** Reads no further than it is asked to go, so the end of a long file costs what the end of a short one does. */
export function* linesBackward(path: string, from = Infinity): Generator<Line> {
  const file = openSync(path, "r");
  try {
    let end = Math.min(from, fstatSync(file).size);
    let isEnded = false;
    for (let at = end, step = FIRST_CHUNK_BYTES; at > 0; at -= step, step = Math.min(2 * step, MAX_CHUNK_BYTES)) {
      const chunkStart = Math.max(0, at - step);
      let chunk = readRange(file, chunkStart, at);
      for (let stop = chunk.lastIndexOf(NEWLINE); stop >= 0; stop = chunk.lastIndexOf(NEWLINE)) {
        const start = chunkStart + stop + 1;
        if (start < end) yield lineAt(file, chunk, chunkStart, start, end, isEnded);
        isEnded = true;
        end = start;
        chunk = chunk.subarray(0, stop);
      }
      if (chunkStart === 0) yield lineAt(file, chunk, 0, 0, end, isEnded);
    }
  } finally {
    closeSync(file);
  }
}
