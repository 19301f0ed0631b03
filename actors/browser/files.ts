import { createStore, delMany, entries, get, set, type UseStore } from "idb-keyval";
import type { Peer } from "../../machines/protocol/actor.ts";
import { host } from "../../machines/protocol/host.ts";
import type { Attachment } from "../../machines/protocol/prompt.ts";

/** Another tab may be about to name a file that it has just kept. */
const ORPHAN_AGE_MS = 86_400_000;

interface KeptFile {
  readonly blob: Blob | { readonly bytes: ArrayBuffer; readonly type: string };
  readonly at: number;
}

/** In the mobile app, each host has its own database. */
export const filesOfHost = (hostId: string): UseStore => createStore(`tau.attachments.${hostId}`, "files");

/** Attachments' bytes, in IndexedDB. */
export class BrowserFiles {
  readonly #peer: Peer;
  readonly #store: UseStore | undefined;

  constructor(peer: Peer, store?: UseStore) {
    this.#peer = peer;
    this.#store = store;
  }

  async put(id: string, blob: Blob): Promise<void> {
    const keep = (content: KeptFile["blob"]): Promise<void> => set(id, { blob: content, at: Date.now() }, this.#store);
    // In a private window, WebKit's IndexedDB refuses a Blob but takes its bytes.
    await keep(blob).catch(async () => keep({ bytes: await blob.arrayBuffer(), type: blob.type }));
  }

  async get(id: string): Promise<Blob | undefined> {
    const kept = (await get<KeptFile>(id, this.#store))?.blob;
    return kept === undefined || kept instanceof Blob ? kept : new Blob([kept.bytes], { type: kept.type });
  }

  /** An attachment that is not on this device came back from the host's queue, so the host has it already. */
  async upload(attachments: readonly Attachment[] = [], to = this.#peer, signal?: AbortSignal): Promise<void> {
    for (const attachment of attachments) {
      const blob = await this.get(attachment.id);
      if (blob)
        await to.ask(
          host,
          "upload",
          { attachment, bytes: new Uint8Array(await blob.arrayBuffer()) },
          undefined,
          signal,
        );
    }
  }

  async dropAllBut(inUse: ReadonlySet<string>): Promise<void> {
    const kept = await entries<string, KeptFile>(this.#store);
    await delMany(
      kept.filter(([id, { at }]) => !inUse.has(id) && Date.now() - at > ORPHAN_AGE_MS).map(([id]) => id),
      this.#store,
    );
  }
}

export function download(name: string, file: Blob): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
