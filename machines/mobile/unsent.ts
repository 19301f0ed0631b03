import { plainText } from "../client/composer/chips.ts";
import { Drafts, isBlank } from "../client/composer/drafts.ts";
import type { DeviceStorage } from "../client/device/device-storage.ts";
import { storageOn } from "../client/device/storage-by-host.ts";
import { OutboxRecords } from "../client/outbox/records.ts";

/** The texts that the user has written for a host, and that only this device has. */
export interface Unsent {
  readonly prompts: readonly string[];
  readonly drafts: readonly string[];
}

export function unsentFor(device: DeviceStorage, hostId: string): Unsent {
  const storage = { ...storageOn(device, hostId), onChange: (): void => {} };
  const outbox = new OutboxRecords(storage);
  outbox.read();
  return {
    prompts: outbox.sorted().flatMap(({ cancelled, content }) => (cancelled ? [] : content.text)),
    drafts: [...new Drafts(storage).current.values()].flatMap((draft) => (isBlank(draft) ? [] : plainText(draft.text))),
  };
}
