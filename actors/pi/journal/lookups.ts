// Reads what a transcript's pages leave out, which clients ask for on demand.
import { open } from "node:fs/promises";
import { basename } from "node:path";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { OutputPart, StoredImage } from "../../../machines/protocol/thread.ts";
import { holdsText } from "../../../machines/protocol/transcript.ts";
import { MAX_MATCHES, OUTPUT_PART_BYTES, partOf } from "../../host/paging.ts";
import { linesBackward } from "../../system/lines.ts";
import { paced } from "../../system/paced.ts";
import { blocksOf, branchBackward, type Entry, parseEntry, textOf, textOrEmpty } from "./entries.ts";
import { itemsOf, resultOf } from "./items.ts";

async function lastEntry(path: string, id: string, isIt: (entry: Entry) => boolean): Promise<Entry | undefined> {
  const quoted = Buffer.from(JSON.stringify(id));
  for await (const line of paced(linesBackward(path))) {
    const entry = line.bytes.includes(quoted) ? parseEntry(line) : undefined;
    if (entry && isIt(entry)) return entry;
  }
  return undefined;
}

/** Pi keeps the end of a long output in the session, and all of it in a temporary file for as long as that lasts. */
export async function toolOutput(path: string, call: string, offset: number): Promise<OutputPart> {
  const { message } =
    (await lastEntry(path, call, (entry) => entry.message?.toolCallId === call || entry.id === call)) ?? {};
  if (!message) throw new Refusal("not-found", "That tool call has no stored output.");
  const spill = textOrEmpty(message.details?.fullOutputPath ?? message.fullOutputPath);
  const file = basename(spill).startsWith("pi-") ? await open(spill).catch(() => undefined) : undefined;
  if (!file) {
    const bytes = Buffer.from(textOrEmpty(message.details?.diff ?? message.output) || textOf(message.content));
    return partOf(bytes.subarray(offset), offset, bytes.length);
  }
  try {
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(OUTPUT_PART_BYTES + 1), position: offset });
    return partOf(buffer.subarray(0, bytesRead), offset, (await file.stat()).size);
  } finally {
    await file.close();
  }
}

export async function image(path: string, name: string): Promise<StoredImage> {
  const id = name.slice(name.indexOf(":") + 1);
  const block = blocksOf((await lastEntry(path, id, (entry) => entry.id === id))?.message?.content)[
    Number.parseInt(name)
  ];
  if (block?.type !== "image") throw new Refusal("not-found", "The thread has no such image.");
  return { mime: textOrEmpty(block.mimeType), bytes: Buffer.from(textOrEmpty(block.data), "base64") };
}

/** Looks at what the transcript shows: for a tool, that is the tail of its output. */
export async function find(path: string, text: string): Promise<string[]> {
  const entries: string[] = [];
  const results = new Map<unknown, ReturnType<typeof resultOf>>();
  for await (const { entry } of paced(branchBackward(path))) {
    if (entry.message?.role === "toolResult") results.set(entry.message.toolCallId, resultOf(entry));
    const items = itemsOf(entry).map((item) => (item.kind === "tool" ? { ...item, ...results.get(item.call) } : item));
    if (entry.message?.role === "assistant") results.clear();
    if (items.some((item) => holdsText(item, text)) && entries.push(entry.id) >= MAX_MATCHES) break;
  }
  return entries;
}
