import { Store } from "../../machines/client/store.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { WindowState } from "../../machines/protocol/window.ts";
import { notesOf } from "../../machines/window/release-notes.ts";
import type { WindowMemory } from "./memory.ts";

/** The release notes, from the first start of a new version until the user closes them. */
export class ReleaseNotes extends Store<WindowState["notes"]> {
  readonly #memory: WindowMemory;
  readonly #version: string;
  readonly #text: string | undefined;

  constructor(memory: WindowMemory, version: string, changelog: string) {
    super(undefined);
    this.#memory = memory;
    this.#version = version;
    this.#text = notesOf(changelog, version);
    const { seen } = memory.current;
    // A new user is shown no release notes.
    if (seen === undefined) this.dismiss();
    else if (seen !== version && this.#text) this.show();
  }

  show(): void {
    if (!this.#text) throw new Refusal("not-found", `Tau ${this.#version} has no release notes.`);
    this.set({ version: this.#version, text: this.#text });
  }

  dismiss(): void {
    this.#memory.keep({ seen: this.#version });
    this.set(undefined);
  }
}
