import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Refusal } from "tau/kit";
import type { Git } from "tau/kit/host";
import { Checkout } from "./checkout.ts";

export interface Folders {
  readonly home: string;
  readonly piAgent: string;
  readonly state: string;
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

  /** `undefined` for a folder that gets no checkpoints. */
  findRoot(cwd: string): Promise<string | undefined> {
    return this.rootOf(cwd).catch((error: unknown) =>
      error instanceof Refusal ? undefined : Promise.reject(error as Error),
    );
  }

  /** Found without starting Git, so that a folder with no repository costs a turn nothing. */
  async rootOf(cwd: string): Promise<string> {
    let root = await realpath(cwd).catch(() => cwd);
    for (; !existsSync(join(root, ".git")); root = dirname(root))
      if (root === dirname(root)) throw new Refusal("invalid", `${cwd} is not in a Git repository.`);
    if (join(this.#folders.home, "/").startsWith(join(root, "/")))
      throw new Refusal("invalid", "The repository holds your home folder, with every program's own state in it.");
    return root;
  }
}
