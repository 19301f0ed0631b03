import writeFileAtomic from "write-file-atomic";
import { Store } from "../../machines/client/store.ts";
import { type Remembered, remembered } from "../../machines/window/placement.ts";
import { readIfValid } from "../system/small-file.ts";

/** What the window keeps between starts. None of it is secret, or worth failing for. */
export class WindowMemory extends Store<Remembered> {
  readonly #path: string;

  constructor(path: string) {
    super(readIfValid(path, remembered) ?? remembered.parse({}));
    this.#path = path;
  }

  keep(changes: Partial<Remembered>): void {
    this.set({ ...this.current, ...changes });
    try {
      writeFileAtomic.sync(this.#path, JSON.stringify(this.current), { mode: 0o600, fsync: false });
    } catch (error) {
      console.error(error);
    }
  }
}
