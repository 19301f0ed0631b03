// The saved hosts are in the system's secure storage, whole: a changed key or address would be as bad as a leaked token.
import { KeychainAccess, SecureStorage } from "@aparajita/capacitor-secure-storage";
import { clear } from "idb-keyval";
import type { DeviceStorage } from "../../machines/client/device/device-storage.ts";
import { splitKey } from "../../machines/client/device/storage-by-host.ts";
import { jsonOf } from "../../machines/json.ts";
import { type SavedHost, savedHost } from "../../machines/mobile/hosts.ts";
import { filesOfHost } from "../browser/files.ts";

const PREFIX = "host.";

/** Each host has its own record, so a damaged one affects no other. Pairing again replaces it. */
export async function loadHosts(): Promise<SavedHost[]> {
  const keys = (await SecureStorage.keys()).filter((key) => key.startsWith(PREFIX));
  const reads = keys.map((key) => SecureStorage.getItem(key));
  const records = (await Promise.allSettled(reads)).flatMap((read) =>
    read.status === "fulfilled" ? [read.value] : [],
  );
  // If none can be read, the storage is more likely locked than damaged, and the user should hear why.
  if (records.length === 0) await Promise.all(reads);
  return records
    .flatMap((record) => savedHost.safeParse(jsonOf(record ?? "")).data ?? [])
    .toSorted((a, b) => a.name.localeCompare(b.name) || a.id.localeCompare(b.id));
}

export async function saveHost(host: SavedHost): Promise<void> {
  // A token belongs to one device, so no backup may carry it to another.
  await SecureStorage.setDefaultKeychainAccess(KeychainAccess.afterFirstUnlockThisDeviceOnly);
  await SecureStorage.setItem(PREFIX + host.id, JSON.stringify(host));
}

/** The record goes last. After a crash the host is still listed, and nothing is left for another host with its id. */
export async function forgetHost(device: DeviceStorage, { id }: SavedHost): Promise<void> {
  for (const key of device.keys()) if (splitKey(key).hostId === id) device.set(key, null);
  await clear(filesOfHost(id));
  await SecureStorage.removeItem(PREFIX + id);
}
