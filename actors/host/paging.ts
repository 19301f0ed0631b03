// Limits how much of a journal is sent at once, for every runtime.
import type { OutputPart } from "../../machines/protocol/thread.ts";
import { clip, diffFields, type Item, type ItemOf, tailOf } from "../../machines/protocol/transcript.ts";

/** A page ends at the first prompt past this many items, and anywhere past the maximum. */
const PAGE_ITEMS = 24;
const MAX_PAGE_ITEMS = 200;
const LONG_PAGE_SCALE = 30;
const MAX_PAGE_CHARACTERS = 1_000_000;
/** What all the tool calls in one frame may hold, and how many items. */
const MAX_CALLS_CHARACTERS = 4_000_000;
const MAX_FRAME_ITEMS = 20_000;

export const OUTPUT_PART_BYTES = 64 * 1024;
export const MAX_MATCHES = 10_000;

export function weightOf(item: Item): number {
  if (item.kind === "notice") return item.text.length + (item.detail?.length ?? 0) + (item.raw?.length ?? 0);
  if (item.kind !== "tool") return item.text.length;
  return item.subject.length + item.input.length + item.text.length + (item.diff?.length ?? 0);
}

function shortened(call: ItemOf<"tool">, length: number): Item {
  const { diff, changes } = diffFields(call.diff ?? "", length);
  const cut = { subject: clip(call.subject, length), input: clip(call.input, length), ...tailOf(call.text, length) };
  return { ...call, ...cut, diff, changes: call.changes ?? changes };
}

/** A page cannot end inside a reply, so a reply with thousands of calls shares one frame's limit among them. */
export function fitted(items: Item[]): Item[] {
  const [first] = items;
  if (first && items.length > MAX_FRAME_ITEMS) {
    const text = "This reply is too long to show in full, so its beginning is hidden.";
    const notice: Item = { kind: "notice", id: first.id, entry: first.entry, at: first.at, level: "warning", text };
    return fitted([notice, ...items.slice(1 - MAX_FRAME_ITEMS)]);
  }
  const calls = items.filter((item) => item.kind === "tool");
  if (calls.reduce((sum, call) => sum + weightOf(call), 0) <= MAX_CALLS_CHARACTERS) return items;
  // Each call has four text fields.
  const length = Math.floor(MAX_CALLS_CHARACTERS / calls.length / 4);
  return items.map((item) => (item.kind === "tool" ? shortened(item, length) : item));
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
