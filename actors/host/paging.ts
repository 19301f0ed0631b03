// How much of a journal travels at once, whichever runtime it is from.
import type { OutputPart } from "../../machines/protocol/thread.ts";
import type { Item } from "../../machines/protocol/transcript.ts";

/** A page ends at the first prompt past this many items, and anywhere past the maximum. */
const PAGE_ITEMS = 24;
const MAX_PAGE_ITEMS = 200;
const LONG_PAGE_SCALE = 30;
const MAX_PAGE_CHARACTERS = 1_000_000;

export const OUTPUT_PART_BYTES = 64 * 1024;
export const MAX_MATCHES = 10_000;

export function weightOf(item: Item): number {
  if (item.kind === "notice") return item.text.length + (item.detail?.length ?? 0);
  return item.text.length + (item.kind === "tool" ? item.input.length + (item.diff?.length ?? 0) : 0);
}

export function fillsPage(read: { items: number; characters: number; atPrompt: boolean; long: boolean }): boolean {
  const limit = (read.atPrompt ? PAGE_ITEMS : MAX_PAGE_ITEMS) * (read.long ? LONG_PAGE_SCALE : 1);
  return read.items >= limit || read.characters >= MAX_PAGE_CHARACTERS;
}

/** Ends a part at a line's end where it has one, and else between two characters. */
export function partOf(bytes: Buffer, offset: number, total: number): OutputPart {
  let end = bytes.length;
  if (end > OUTPUT_PART_BYTES) {
    end = bytes.lastIndexOf(0x0a, OUTPUT_PART_BYTES - 1) + 1 || OUTPUT_PART_BYTES;
    while (end > OUTPUT_PART_BYTES - 3 && ((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  }
  return { text: bytes.toString("utf8", 0, end), next: offset + end, total };
}
