import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Git } from "tau/kit/host";
import { Checkout } from "./checkout.ts";

export interface Folders {
  readonly home: string;
  readonly piAgent: string;
  readonly state: string;
}

/** One of a thread's folders. Without `root` it gets no checkpoints, and `problem` says why. */
export interface Place {
  readonly folder: string;
  readonly added: boolean;
  readonly root?: string;
  readonly problem?: string;
}

/** The working trees that threads are in, one object for each. */
export class Checkouts {
  readonly stores: string;
  readonly #git: Git;
  readonly #folders: Folders;
  readonly #open = new Map<string, Checkout>();

  constructor(git: Git, folders: Folders) {
    this.#git = git;
    this.#folders = folders;
    this.stores = join(folders.state, "checkpoints/stores");
  }

  at(root: string): Checkout {
    const { state, piAgent } = this.#folders;
    const checkout = this.#open.get(root) ?? new Checkout(this.#git, root, this.stores, [state, piAgent]);
    this.#open.set(root, checkout);
    return checkout;
  }

  /** Forgets those whose store is about to go. */
  retain(roots: ReadonlySet<string>): void {
    for (const root of this.#open.keys()) if (!roots.has(root)) this.#open.delete(root);
  }

  /** The thread's own folder comes first. Of several in one repository, only the first is listed. */
  async placesOf({ cwd, addedFolders = [] }: { cwd: string; addedFolders?: readonly string[] }): Promise<Place[]> {
    const places: Place[] = [];
    for (const folder of [cwd, ...addedFolders]) {
      const found = await this.locate(folder);
      if (found.root === undefined || places.every(({ root }) => root !== found.root))
        places.push({ folder, added: folder !== cwd, ...found });
    }
    return places;
  }

  /** Found without starting Git, so that a folder with no repository costs a turn nothing. */
  async locate(folder: string): Promise<Pick<Place, "root" | "problem">> {
    let root = await realpath(folder).catch(() => folder);
    for (; !existsSync(join(root, ".git")); root = dirname(root))
      if (root === dirname(root)) return { problem: `${folder} is not in a Git repository.` };
    if (join(this.#folders.home, "/").startsWith(join(root, "/")))
      return { problem: "The repository includes your home folder, where other programs keep their data." };
    return { root };
  }
}
