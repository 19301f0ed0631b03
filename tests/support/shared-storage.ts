import type { DeviceStorage } from "../../machines/client/device/device-storage.ts";

/** A browser's local storage. Every tab reads a write at once, and the others hear of it when a test lets them. */
export class SharedStorage {
  readonly values = new Map<string, string>();
  /** For each open tab, the changes that it has yet to hear of. */
  readonly unheard = new Set<(() => void)[]>();
  full = false;
  readonly #tabs = new Set<(key: string) => void>();

  open(): DeviceStorage & { close(): void } {
    const listeners: ((key: string) => void)[] = [];
    const events: (() => void)[] = [];
    const tell = (key: string): void => void events.push(() => listeners.forEach((listener) => listener(key)));
    this.#tabs.add(tell);
    this.unheard.add(events);
    return {
      keys: () => [...this.values.keys()],
      get: (key) => this.values.get(key) ?? null,
      set: (key, value) => {
        if (value === (this.values.get(key) ?? null) || (this.full && value !== null)) return;
        if (value === null) this.values.delete(key);
        else this.values.set(key, value);
        for (const other of this.#tabs) if (other !== tell) other(key);
      },
      onChange: (listener) => void listeners.push(listener),
      close: () => {
        this.#tabs.delete(tell);
        this.unheard.delete(events);
      },
    };
  }

  tellAll(): void {
    for (const events of this.unheard) while (events.length > 0) events.shift()!();
    if (this.unheard.values().some((events) => events.length > 0)) this.tellAll();
  }
}
