import { type DeviceStorage, readStored } from "../device/device-storage.ts";
import { splitKey, storageOn } from "../device/storage-by-host.ts";
import { type OutboxItem, outgoing } from "./outbox.ts";

const PREFIX = "tau.outbox.";

export function isOutboxKey(key: string): boolean {
  return splitKey(key).key.startsWith(PREFIX);
}

/** Stores each item of the outbox under its own key. If storage is full, an item lasts only as long as the page. */
export class OutboxRecords {
  readonly #storage: DeviceStorage;
  readonly #items = new Map<string, OutboxItem>();
  /** What the storage held under each id when it was last looked at. */
  readonly #stored = new Map<string, string>();

  constructor(storage: DeviceStorage) {
    this.#storage = storage;
  }

  get(id: string): OutboxItem | undefined {
    return this.#items.get(id);
  }

  /** Returns the items in the order of delivery, which is the same in every tab. */
  sorted(): OutboxItem[] {
    return [...this.#items.values()].toSorted((a, b) => a.at - b.at || (a.id < b.id ? -1 : 1));
  }

  /** Reads other tabs' writes. Returns whether there were any. */
  read(): boolean {
    const gone = new Set(this.#stored.keys());
    let changed = false;
    for (const outer of this.#storage.keys().filter(isOutboxKey)) {
      const { hostId, key } = splitKey(outer);
      const [id, text] = [key.slice(PREFIX.length), this.#storage.get(outer) ?? ""];
      gone.delete(id);
      if (text === this.#stored.get(id)) continue;
      changed = true;
      this.#stored.set(id, text);
      const item = readStored(this.#storage, outer, outgoing);
      if (item) this.#items.set(id, { ...item, id, hostId });
    }
    for (const id of gone) for (const held of [this.#stored, this.#items]) held.delete(id);
    return changed || gone.size > 0;
  }

  put({ hostId, ...item }: OutboxItem): void {
    const [storage, key] = [storageOn(this.#storage, hostId), PREFIX + item.id];
    const text = JSON.stringify(item);
    storage.set(key, text);
    this.#items.set(item.id, { ...item, hostId });
    if (storage.get(key) === text) return void this.#stored.set(item.id, text);
    // An earlier version must not stay behind, or a reload would send what has been refused or cancelled.
    storage.set(key, null);
    this.#stored.delete(item.id);
  }

  /** Release 0.1.0 stored no device id with an item. A marked item is not sent automatically after a later pairing. */
  markUnknownDevice(): void {
    this.read();
    for (const item of this.sorted()) if (!item.device) this.put({ ...item, device: "unknown" });
  }

  remove({ hostId, id }: OutboxItem): void {
    storageOn(this.#storage, hostId).set(PREFIX + id, null);
    for (const held of [this.#stored, this.#items]) held.delete(id);
  }
}
