import type { DeviceStorage } from "./device-storage.ts";

const REMOTE_PREFIX = "tau.machine.";
/** These keys belong to the device, whichever machine it shows. */
const SHARED = /^tau\.(preference|layout)\./;

/** The device's storage as a page on that machine sees it. `undefined` is this computer. */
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

/** The machine that a key of the device's storage is about, and the key as a page on that machine sees it. */
export function splitKey(outer: string): { hostId?: string; key: string } {
  if (!outer.startsWith(REMOTE_PREFIX)) return { key: outer };
  const dot = outer.indexOf(".", REMOTE_PREFIX.length);
  return { hostId: outer.slice(REMOTE_PREFIX.length, dot), key: outer.slice(dot + 1) };
}

/** Returns this computer's storage, and that of each machine for which the device keeps anything. */
export function everyStorage(device: DeviceStorage): DeviceStorage[] {
  const hostIds = new Set(device.keys().map((key) => splitKey(key).hostId));
  return [...hostIds.add(undefined)].map((hostId) => storageOn(device, hostId));
}
