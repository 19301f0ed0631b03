// The files that a thread has created outside its journal. They are found through it, so they are removed first.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { referencesIn, type References } from "../../pi/journal/references.ts";
import { type AttachmentStore, attachmentIdsIn, fingerprintOf } from "../attachments.ts";
import type { Database } from "../store/database.ts";

function storedReferences(database: Database, thread: string): References {
  const items = database.all<{ item: string }>(
    "SELECT item FROM transcript_items WHERE thread = ? AND instr(item, 'Attached file: ')",
    thread,
  );
  const images = database.each<{ bytes: Uint8Array }>("SELECT bytes FROM transcript_images WHERE thread = ?", thread);
  return {
    outputLogs: [],
    attachments: items.flatMap(({ item }) => attachmentIdsIn(item)),
    images: Array.from(images, ({ bytes }) => fingerprintOf(bytes)),
  };
}

/** `session` is where the thread's session file lies in the trash, if it has one. */
export async function removeThreadFiles(
  database: Database,
  attachments: AttachmentStore,
  thread: { readonly id: string; readonly session: string },
): Promise<void> {
  const found = existsSync(thread.session) ? await referencesIn(thread.session) : storedReferences(database, thread.id);
  for (const path of found.outputLogs) await rm(path, { force: true });

  // Uses are recorded for prompts, but not for answers to questions, and Tau 0.1.0 recorded none.
  const uses = database.all<{ attachment: string; thread: string }>("SELECT attachment, thread FROM attachment_uses");
  const usedBy = (isOwn: boolean): Set<string> =>
    new Set(uses.filter((use) => (use.thread === thread.id) === isOwn).map(({ attachment }) => attachment));
  const own = new Set([...usedBy(true), ...found.attachments, ...(await attachments.withContent(found.images))]);
  for (const id of own.difference(usedBy(false))) await attachments.remove(id);
}
