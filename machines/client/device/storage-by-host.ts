import type { DeviceStorage } from "./device-storage.ts";

const REMOTE_PREFIX = "tau.machine.";
/** These keys belong to the device, whichever host it shows. */
const SHARED = /^tau\.(preference|layout)\./;

/** The device's storage as seen by a page that shows that host. `undefined` means the local host. */
export function storageOn(device: DeviceStorage, hostId: string | undefined): DeviceStorage {
  if (hostId === undefined) return device;
  const prefix = `${REMOTE_PREFIX}${hostId}.`;
  const outer = (key: string): string => (SHARED.test(key) ? key : prefix + key);
  const inner = (key: string): string[] =>
    SHARED.test(key) ? [key] : key.startsWith(prefix) ? [key.slice(prefix.length)] : [];
  return {
    keys: () => device.keys().flatMap(inner),
    get: (key) => device.get(outer(key)),
    set: (key, value) => device.set(outer(key), value),
    onChange: (listener, signal) => device.onChange((key) => inner(key).forEach((own) => listener(own)), signal),
  };
}

/** Splits a storage key into the remote host that it belongs to and the key that a page for that host uses. */
export function splitKey(outer: string): { hostId?: string; key: string } {
  if (!outer.startsWith(REMOTE_PREFIX)) return { key: outer };
  const dot = outer.indexOf(".", REMOTE_PREFIX.length);
  return { hostId: outer.slice(REMOTE_PREFIX.length, dot), key: outer.slice(dot + 1) };
}

/** Returns the local host's storage, and that of each remote host for which the device stores anything. */
export function everyStorage(device: DeviceStorage): DeviceStorage[] {
  const hostIds = new Set(device.keys().map((key) => splitKey(key).hostId));
  return [...hostIds.add(undefined)].map((hostId) => storageOn(device, hostId));
}
