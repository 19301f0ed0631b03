// SQLite's write-ahead log, as https://sqlite.org/fileformat2.html describes it.
import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";

/** SQLite's default, which Tau has never changed. A damaged header therefore cannot hide it. */
export const PAGE_SIZE = 4096;
const HEADER_SIZE = 32;
const FRAME_HEADER_SIZE = 24;
const FRAME_SIZE = FRAME_HEADER_SIZE + PAGE_SIZE;

export interface Wal {
  /** Where the log has the newest intact version of each page that a transaction has committed. */
  readonly pages: ReadonlyMap<number, number>;
  /** SQLite stops at the first bad frame, and would silently drop the transactions that were committed after it. */
  readonly isDamaged: boolean;
  /** Whether a newer version of the page may have been in a frame that cannot be read. */
  isOutdated(page: number): boolean;
}

/** Reads as much as is there. What is missing, or what the disk cannot read, is zeros. */
export function readAt(file: number | undefined, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  try {
    if (file !== undefined) readSync(file, bytes, 0, length, position);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EIO") throw error;
  }
  return bytes;
}

/** Continues the checksum `previous` over `parts`. Every platform that Tau runs on is little-endian. */
function checksumMatches(previous: Buffer, parts: readonly Buffer[], stored: Buffer): boolean {
  let [first, second] = [previous.readInt32BE(0), previous.readInt32BE(4)];
  for (const part of parts) {
    const view = new DataView(part.buffer, part.byteOffset, part.length);
    for (let at = 0; at < part.length; at += 8) {
      first = (first + view.getInt32(at, true) + second) | 0;
      second = (second + view.getInt32(at + 4, true) + first) | 0;
    }
  }
  return first === stored.readInt32BE(0) && second === stored.readInt32BE(4);
}

interface Frame {
  readonly page: number;
  readonly commits: boolean;
  /** Distinguishes this use of the file from earlier ones, whose frames may still follow its own. */
  readonly salt: bigint;
  readonly isIntact: boolean;
  /** Where in the log its page is. */
  readonly position: number;
}

/** Each checksum continues the one stored before it, so a frame can be checked although an earlier one is bad. */
function framesOf(file: number, header: Buffer): Frame[] {
  const frames: Frame[] = [];
  const { size } = fstatSync(file);
  let previous = header.subarray(24);
  for (let at = HEADER_SIZE; at + FRAME_SIZE <= size; at += FRAME_SIZE) {
    const frame = readAt(file, at, FRAME_SIZE);
    const [page, checksum] = [frame.readUInt32BE(0), frame.subarray(16, FRAME_HEADER_SIZE)];
    frames.push({
      page,
      commits: frame.readUInt32BE(4) > 0,
      salt: frame.readBigUInt64BE(8),
      isIntact:
        page > 0 && checksumMatches(previous, [frame.subarray(0, 8), frame.subarray(FRAME_HEADER_SIZE)], checksum),
      position: at + FRAME_HEADER_SIZE,
    });
    previous = checksum;
  }
  return frames;
}

/** A frame at a time, since the log of a VACUUM that was cut short is as large as the store. */
function readFrames(path: string): { header: Buffer; frames: Frame[] } {
  if (!existsSync(path)) return { header: Buffer.alloc(HEADER_SIZE), frames: [] };
  const file = openSync(path, "r");
  try {
    const header = readAt(file, 0, HEADER_SIZE);
    return { header, frames: framesOf(file, header) };
  } finally {
    closeSync(file);
  }
}

export function readWal(path: string): Wal {
  const { header, frames } = readFrames(path);
  const hasHeader = header[0] !== 0 && checksumMatches(Buffer.alloc(8), [header.subarray(0, 24)], header.subarray(24));
  const salt = hasHeader ? header.readBigUInt64BE(16) : frames.find(({ isIntact }) => isIntact)?.salt;
  const end = frames.findLastIndex((frame) => frame.isIntact && frame.commits && frame.salt === salt) + 1;

  const pages = new Map<number, number>();
  const outdated = new Set<number>();
  /** After a frame whose page number is unreadable, only pages that were written later are reliable. */
  let sure = frames.length > 0 && !hasHeader && end === 0 ? new Set<number>() : undefined;
  let isDamaged = frames.length > 0 && !hasHeader;
  for (const frame of frames.slice(0, end)) {
    const isOurs = frame.salt === salt;
    if (frame.isIntact && isOurs) {
      pages.set(frame.page, frame.position);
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
