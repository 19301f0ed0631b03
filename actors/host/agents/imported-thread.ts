// Writes a conversation's past into the store, as a new thread or into the thread that it already has.
import { isDeepStrictEqual } from "node:util";
import type { PastEvent } from "../../../machines/protocol/agent.ts";
import type { ConversationInfo } from "../../../machines/protocol/host.ts";
import { titleOf } from "../../../machines/protocol/prompt.ts";
import type { Item } from "../../../machines/protocol/transcript.ts";
import type { Database } from "../store/database.ts";
import { openStore } from "../store/open.ts";
import { ThreadTable } from "../store/thread-table.ts";
import { Transcript } from "../store/transcripts.ts";
import { type MergedItem, mergeHistory, ranInTau } from "./merge-history.ts";
import { withoutRecord } from "./record-prefix.ts";
import { Recorder } from "./recorder.ts";

/** Raise it when the readers get more out of a history. The next import then reads every conversation again. */
const READER_VERSION = 1;

export interface Reading {
  readonly conversation: ConversationInfo;
  readonly past: readonly PastEvent[];
}

function stampOf({ updatedAt }: Pick<ConversationInfo, "updatedAt">): string {
  return `${READER_VERSION} ${updatedAt}`;
}

/** Whether the conversation may have more than was last read into its thread. */
export function isOutdated(transcript: Transcript, conversation: Pick<ConversationInfo, "id" | "updatedAt">): boolean {
  return transcript.facts.readings?.[conversation.id] !== stampOf(conversation);
}

function record(transcript: Transcript, { conversation, past }: Reading): void {
  let now = past.find(({ at }) => at > 0)?.at ?? conversation.updatedAt;
  const forgotten: number[] = [];
  const recorder = new Recorder(
    transcript,
    () => now,
    () => {},
  );
  for (const { at, event, forgotten: isForgotten } of past) {
    if (isForgotten && (event.type === "todos" || event.type === "todo")) continue;
    if (event.type === "prompted" && !event.steered) recorder.endTurn();
    now = at || now;
    const before = isForgotten ? transcript.end : 0;
    if (event.type === "prompted")
      recorder.prompted(withoutRecord(event.text), { steered: event.steered }, event.images);
    else if (event.type !== "titled") recorder.record(event);
    if (isForgotten && transcript.end > before) forgotten.push(before + 1);
  }
  recorder.endTurn();
  transcript.setForgotten(forgotten, true);
}

/** The name that the user gave the conversation, or else its first prompt. */
function titleIn({ conversation, past }: Reading): string {
  const named = past.flatMap(({ event }) => (event.type === "titled" ? event.title : [])).at(-1);
  const prompts = past.flatMap(({ event }) => (event.type === "prompted" ? event.text : []));
  const candidates = [named ?? "", conversation.title, ...prompts].values();
  return candidates.map((text) => titleOf(withoutRecord(text))).find(Boolean) ?? "Imported conversation";
}

export function addThread(database: Database, runtime: string, reading: Reading): string {
  const { id: conversation, cwd, updatedAt } = reading.conversation;
  const [id, title] = [crypto.randomUUID(), titleIn(reading)];
  const transcript = new Transcript(database, id);
  record(transcript, reading);
  const readings = { [conversation]: stampOf(reading.conversation) };
  transcript.note({ conversation, told: transcript.end, imported: true, readings, importedTitle: title });
  new ThreadTable(database).add({ id, runtime, journal: id, cwd, title, updatedAt });
  return id;
}

function numbered(item: Item, number: number): Item {
  const entry = String(number);
  const images = item.images && { images: item.images.map((_, index) => `${index}:${entry}`) };
  return { ...item, id: `item-${entry}`, entry, ...(item.kind === "tool" && { call: entry }), ...images };
}

/** Writes from the first item that differs. Returns whether there was one. */
function write(
  transcript: Transcript,
  stored: readonly Item[],
  read: Transcript,
  merged: readonly MergedItem[],
): boolean {
  const differing = merged.findIndex(({ item }, at) => !isDeepStrictEqual(numbered(item, at + 1), stored[at]));
  const from = differing < 0 ? merged.length : differing;
  if (from === merged.length && from === stored.length) return false;
  const rows = merged.slice(from).map(({ item, isStored }, at) => ({
    item: numbered(item, from + at + 1),
    ...(isStored ? transcript : read).contentOf(item),
  }));
  transcript.removeAfter(from);
  for (const { item, whole, images } of rows) {
    transcript.put(item, whole);
    images.forEach((image, index) => transcript.putImage(`${index}:${item.entry}`, image));
  }
  const { told = 0, rewrites = 0 } = transcript.facts;
  // The agent has all that was read from its own history.
  const untold = merged.findIndex(({ item, isStored }) => isStored && Number(item.entry) > told);
  transcript.note({
    told: untold < 0 ? merged.length : untold,
    ...(from < stored.length && { rewrites: rewrites + 1 }),
  });
  return true;
}

/** Whether the title came from an import, rather than from the user. The first imports did not note theirs. */
function hasImportedTitle(title: string, { facts }: Transcript, stored: readonly Item[]): boolean {
  if (facts.importedTitle !== undefined) return title === facts.importedTitle;
  const prompts = stored.filter((item) => item.kind === "user" && !ranInTau(item));
  return prompts.length > 0 && (title.startsWith("<") || prompts.some(({ text }) => titleOf(text) === title));
}

/** Adds what is new in the conversation, and replaces what an earlier import read badly. Returns whether anything changed. */
export function updateThread(database: Database, thread: string, reading: Reading): boolean {
  const { conversation } = reading;
  const [transcript, table] = [new Transcript(database, thread), new ThreadTable(database)];
  const stored = transcript.after(0);
  const scratch = openStore(":memory:");
  try {
    const read = new Transcript(scratch, thread);
    record(read, reading);
    const isSetAside = transcript.facts.conversation !== conversation.id;
    const merged = mergeHistory(stored, read.after(0), isSetAside);
    const hasChanged = write(transcript, stored, read, merged);
    // If the last turn ran in Tau, the thread's own list is the latest.
    const { todos } = read.facts;
    if (todos && !isSetAside && merged.findLast(({ item }) => item.kind !== "notice")?.isStored === false)
      transcript.note({ todos });
    transcript.note({ readings: { ...transcript.facts.readings, [conversation.id]: stampOf(conversation) } });

    const row = table.get(thread);
    if (!row) return hasChanged;
    const isTitled =
      merged[0]?.isStored === false &&
      transcript.conversations[0] === conversation.id &&
      hasImportedTitle(row.title, transcript, stored);
    const title = isTitled ? titleIn(reading) : row.title;
    if (isTitled) transcript.note({ importedTitle: title });
    const updatedAt = hasChanged ? Math.max(row.updatedAt, merged.at(-1)?.item.at ?? 0) : row.updatedAt;
    table.add({ ...row, title, updatedAt });
    return hasChanged || title !== row.title;
  } finally {
    scratch.close();
  }
}
