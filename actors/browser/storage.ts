import type { DeviceStorage } from "../../machines/client/device/device-storage.ts";

export function browserStorage(failed: () => void): DeviceStorage {
  return {
    keys: () => Object.keys(localStorage),
    get: (key) => localStorage.getItem(key),
    set(key, value) {
      try {
        if (value === null) localStorage.removeItem(key);
        else localStorage.setItem(key, value);
      } catch {
        failed();
      }
    },
    onChange: (listener, signal) => addEventListener("storage", ({ key }) => key !== null && listener(key), { signal }),
  };
}
