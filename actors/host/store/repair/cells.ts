// A row as a page of an SQLite file stores it.
import { isUtf8 } from "node:buffer";
import type { PageFile } from "./page-file.ts";
import { PAGE_SIZE } from "./wal.ts";

export type Value = null | number | string | Uint8Array;

export interface Cell {
  /** Absent in an index, and in a table without row ids. */
  readonly rowid?: number;
  readonly values: readonly Value[];
  /** The pages that hold what did not fit in the cell. */
  readonly overflow: readonly number[];
  readonly end: number;
}

const FIXED_SIZES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];
const FLOAT = 7;
const OVERFLOW_CONTENT = PAGE_SIZE - 4;
const MIN_LOCAL = Math.floor(((PAGE_SIZE - 12) * 32) / 255) - 23;
const MAX_LOCAL = { table: PAGE_SIZE - 35, index: Math.floor(((PAGE_SIZE - 12) * 64) / 255) - 23 };

export type TreeKind = keyof typeof MAX_LOCAL;

/** Returns the number and where it ends. One that runs off the page, or is too large to be Tau's, is `NaN`. */
function varint(bytes: Buffer, start: number): [number, number] {
  for (let at = start, value = 0; at < start + 7 && at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    value = value * 128 + (byte & 0x7f);
    if (byte < 0x80) return [value, at + 1];
  }
  return [NaN, bytes.length];
}

function sizeOf(type: number): number {
  return type >= 12 ? Math.floor((type - 12) / 2) : (FIXED_SIZES[type] ?? NaN);
}

function decode(type: number, bytes: Buffer): Value | undefined {
  if (type >= 12) return type % 2 === 0 ? bytes : isUtf8(bytes) ? bytes.toString() : undefined;
  if (type === FLOAT) return bytes.readDoubleBE();
  if (bytes.length === 0) return type === 0 ? null : type - 8;
  const integer = bytes.length === 8 ? Number(bytes.readBigInt64BE()) : bytes.readIntBE(0, bytes.length);
  return Number.isSafeInteger(integer) ? integer : undefined;
}

/** Returns the types of a record's values if their sizes add up to the record's, which random bytes rarely do. */
function typesOf(local: Buffer, size: number): { types: number[]; start: number } | undefined {
  const [start, first] = varint(local, 0);
  if (!(start <= local.length)) return undefined;
  const types: number[] = [];
  let [at, total] = [first, start];
  while (at < start && total <= size) {
    const [type, next] = varint(local, at);
    types.push(type);
    total += sizeOf(type);
    at = next;
  }
  return at === start && total === size && types.length > 0 ? { types, start } : undefined;
}

function readOverflow(file: PageFile, first: number, size: number): { pages: number[]; parts: Buffer[] } | undefined {
  const [pages, parts] = [new Set<number>(), [] as Buffer[]];
  let next = first;
  for (let left = size; left > 0; left -= OVERFLOW_CONTENT) {
    if (!file.has(next) || pages.has(next)) return undefined;
    const page = file.read(next);
    pages.add(next);
    parts.push(page.subarray(4, 4 + left));
    next = page.readUInt32BE(0);
  }
  return next === 0 ? { pages: [...pages], parts } : undefined;
}

/** `undefined` unless a well-formed cell starts at that byte. */
export function readCell(file: PageFile, page: Buffer, at: number, kind: TreeKind): Cell | undefined {
  const [size, afterSize] = varint(page, at);
  const [rowid, start] = kind === "table" ? varint(page, afterSize) : [undefined, afterSize];
  if (!(size > 1) || Number.isNaN(rowid)) return undefined;
  const spilled = MIN_LOCAL + ((size - MIN_LOCAL) % OVERFLOW_CONTENT);
  const localSize = size <= MAX_LOCAL[kind] ? size : spilled <= MAX_LOCAL[kind] ? spilled : MIN_LOCAL;
  const end = start + localSize + (localSize < size ? 4 : 0);
  if (end > PAGE_SIZE) return undefined;

  const local = page.subarray(start, start + localSize);
  const header = typesOf(local, size);
  const rest = header && readOverflow(file, localSize < size ? page.readUInt32BE(end - 4) : 0, size - localSize);
  if (!header || !rest) return undefined;
  const record = rest.parts.length > 0 ? Buffer.concat([local, ...rest.parts]) : local;
  let offset = header.start;
  const values = header.types.map((type) => decode(type, record.subarray(offset, (offset += sizeOf(type)))));
  return values.every((value) => value !== undefined) ? { rowid, values, overflow: rest.pages, end } : undefined;
}
