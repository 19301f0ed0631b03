import { MAX_SENT_FILES, MAX_SENT_MB, type SentFile } from "./protocol.ts";

/** Reads files of this device for the page. They travel in one message, which limits their size. */
export async function readForPage(files: readonly File[]): Promise<SentFile[]> {
  if (files.length > MAX_SENT_FILES || files.reduce((sum, { size }) => sum + size, 0) > MAX_SENT_MB * 1024 ** 2)
    throw new Error(`You can upload up to ${MAX_SENT_FILES} files or ${MAX_SENT_MB} MB at once.`);
  return Promise.all(
    files.map(async (file) => ({ name: file.name, mime: file.type, bytes: new Uint8Array(await file.arrayBuffer()) })),
  );
}
