// SQLite's write-ahead log, as https://sqlite.org/fileformat2.html describes it.
import { existsSync, readFileSync } from "node:fs";

/** SQLite's default, which Tau has never changed. A damaged header therefore cannot hide it. */
export const PAGE_SIZE = 4096;
const HEADER_SIZE = 32;
const FRAME_HEADER_SIZE = 24;
const FRAME_SIZE = FRAME_HEADER_SIZE + PAGE_SIZE;

export interface Wal {
  /** The newest intact version of each page that a transaction has committed. */
  readonly pages: ReadonlyMap<number, Buffer>;
  /** SQLite stops at the first bad frame, and would silently drop the transactions that were committed after it. */
  readonly isDamaged: boolean;
  /** Whether a newer version of the page may have been in a frame that cannot be read. */
  isOutdated(page: number): boolean;
}

/** The checksum is stored right after `header`. Every platform that Tau runs on is little-endian. */
function checksumMatches(log: Buffer, start: number | undefined, header: number, ranges: [number, number][]): boolean {
  const view = new DataView(log.buffer, log.byteOffset, log.length);
  let first = start === undefined ? 0 : view.getInt32(start);
  let second = start === undefined ? 0 : view.getInt32(start + 4);
  for (const [from, to] of ranges) {
    for (let at = from; at < to; at += 8) {
      first = (first + view.getInt32(at, true) + second) | 0;
      second = (second + view.getInt32(at + 4, true) + first) | 0;
    }
  }
  return first === view.getInt32(header) && second === view.getInt32(header + 4);
}

interface Frame {
  readonly page: number;
  readonly commits: boolean;
  /** Tells this use of the file from earlier ones, whose frames still lie behind its own. */
  readonly salt: bigint;
  readonly isIntact: boolean;
  readonly bytes: Buffer;
}

/** Each checksum continues the one stored before it, so a frame can be checked although an earlier one is bad. */
function framesOf(log: Buffer): Frame[] {
  const frames: Frame[] = [];
  for (let at = HEADER_SIZE; at + FRAME_SIZE <= log.length; at += FRAME_SIZE) {
    const [content, end] = [at + FRAME_HEADER_SIZE, at + FRAME_SIZE];
    const previous = at === HEADER_SIZE ? HEADER_SIZE - 8 : at - PAGE_SIZE - 8;
    const page = log.readUInt32BE(at);
    const ranges: [number, number][] = [
      [at, at + 8],
      [content, end],
    ];
    frames.push({
      page,
      commits: log.readUInt32BE(at + 4) > 0,
      salt: log.readBigUInt64BE(at + 8),
      isIntact: page > 0 && checksumMatches(log, previous, at + 16, ranges),
      bytes: log.subarray(content, end),
    });
  }
  return frames;
}

export function readWal(path: string): Wal {
  const log = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const frames = framesOf(log);
  const hasHeader = frames.length > 0 && log[0] !== 0 && checksumMatches(log, undefined, 24, [[0, 24]]);
  const salt = hasHeader ? log.readBigUInt64BE(16) : frames.find(({ isIntact }) => isIntact)?.salt;
  const end = frames.findLastIndex((frame) => frame.isIntact && frame.commits && frame.salt === salt) + 1;

  const pages = new Map<number, Buffer>();
  const outdated = new Set<number>();
  /** After a frame of which not even the page is known, only pages that were written later are sure. */
  let sure = frames.length > 0 && !hasHeader && end === 0 ? new Set<number>() : undefined;
  let isDamaged = frames.length > 0 && !hasHeader;
  for (const frame of frames.slice(0, end)) {
    const isOurs = frame.salt === salt;
    if (frame.isIntact && isOurs) {
      pages.set(frame.page, frame.bytes);
      outdated.delete(frame.page);
      sure?.add(frame.page);
      continue;
    }
    isDamaged = true;
    if (isOurs) outdated.add(frame.page);
    else sure = new Set();
  }
  // Without the header and the first frame, the frames that were found may be those of an earlier use.
  const isUnknown = !hasHeader && frames.length > 0 && frames[0]?.salt !== salt;
  return { pages, isDamaged, isOutdated: (page) => isUnknown || outdated.has(page) || sure?.has(page) === false };
}
