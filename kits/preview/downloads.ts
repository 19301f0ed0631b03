import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { CDPSession, Download } from "playwright-core";
import { messageOf, Refusal } from "tau/kit";
import { logUnlessGone } from "./failures.ts";
import type { DownloadRow } from "./protocol.ts";

const MAX_KEPT = 5;
const MAX_DOWNLOAD_MB = 200;
const MAX_BYTES = MAX_DOWNLOAD_MB * 1024 ** 2;
const CHUNK_BYTES = 4 * 1024 ** 2;
const TOO_LARGE = `It is over ${MAX_DOWNLOAD_MB} MB.`;

/** A page's downloads. They wait in the browser's temporary folder until the user saves them, and go with the page. */
export class Downloads {
  readonly #changed: () => void;
  readonly #kept = new Map<string, { row: DownloadRow; download: Download }>();

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get rows(): DownloadRow[] {
    return [...this.#kept.values()].map(({ row }) => row);
  }

  async add(download: Download): Promise<void> {
    const row: DownloadRow = { id: crypto.randomUUID(), name: download.suggestedFilename().toWellFormed() };
    this.#kept.set(row.id, { row, download });
    for (const id of [...this.#kept.keys()].slice(0, -MAX_KEPT)) this.remove(id);
    this.#changed();
    try {
      const { size } = await stat(await download.path());
      if (size <= MAX_BYTES) row.size = size;
      else {
        row.problem = TOO_LARGE;
        await download.delete();
      }
    } catch (error) {
      row.problem ??= `It failed: ${messageOf(error)
        .split("\n")[0]
        ?.replace(/^download\.path: /, "")}.`;
    }
    this.#changed();
  }

  /** Stops a download as it grows too large. Playwright does not report progress, so that comes from Chromium. */
  limit(cdp: CDPSession): void {
    const addresses = new Map<string, string>();
    cdp.on("Page.downloadWillBegin", ({ guid, url }) => void addresses.set(guid, url));
    cdp.on("Page.downloadProgress", ({ guid, state, totalBytes, receivedBytes }) => {
      if (state !== "inProgress") return void addresses.delete(guid);
      if (Math.max(totalBytes, receivedBytes) <= MAX_BYTES) return;
      for (const { row, download } of this.#kept.values()) {
        if (download.url() !== addresses.get(guid) || row.size !== undefined) continue;
        row.problem = TOO_LARGE;
        download.cancel().catch(logUnlessGone("Preview could not stop a download"));
      }
    });
  }

  async read(id: string, start: number): Promise<Uint8Array<ArrayBuffer>> {
    const { row, download } = this.#kept.get(id) ?? {};
    if (!download || row?.size === undefined) throw new Refusal("not-found", "That download is no longer available.");
    return new Uint8Array(
      await buffer(createReadStream(await download.path(), { start, end: start + CHUNK_BYTES - 1 })),
    );
  }

  remove(id: string): void {
    const download = this.#kept.get(id)?.download;
    this.#kept.delete(id);
    this.#changed();
    download
      ?.cancel()
      .then(() => download.delete())
      .catch(logUnlessGone("Preview could not delete a download", /canceled/));
  }
}
