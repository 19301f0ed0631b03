import { Folder } from "tau/kit/host";
import type { KitHost } from "../common/host-api.ts";

const KEPT_FOLDERS = 16;
const WATCHED_FILES = ["HEAD", "index", "ORIG_HEAD", "MERGE_HEAD", "COMMIT_EDITMSG", "FETCH_HEAD"];

/** Detects a commit or a switch made elsewhere in the recently viewed checkouts, without running Git. */
export class GitFolders {
  readonly #watchers = new Map<string, () => void>();
  readonly #changed: () => void;
  readonly #logged: KitHost["logged"];

  constructor(changed: () => void, logged: KitHost["logged"]) {
    this.#logged = logged;
    this.#changed = changed;
  }

  /** Anew each time, since the folder may be another one by now. */
  watch(folder: string): void {
    const failed = (error: unknown): void => {
      // A worktree can be removed at any moment.
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") this.#logged(`${folder} cannot be watched`)(error);
    };
    const stop = Folder.watch(folder, { names: WATCHED_FILES, changed: this.#changed, failed });
    this.#drop(folder);
    this.#watchers.set(folder, stop);
    for (const oldest of this.#watchers.keys()) if (this.#watchers.size > KEPT_FOLDERS) this.#drop(oldest);
  }

  close(): void {
    for (const folder of this.#watchers.keys()) this.#drop(folder);
  }

  #drop(folder: string): void {
    this.#watchers.get(folder)?.();
    this.#watchers.delete(folder);
  }
}
