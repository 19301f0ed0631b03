// The header asks about its checkout many times in a turn. Only the status is read each time: where the repository is,
// and how its branches compare, is kept for as long as Git's own files stay as they are.
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Git } from "tau/kit/host";
import { type Located, readCheckout, readStatus, withDistances } from "./checkout.ts";
import type { Checkout } from "./protocol.ts";

const KEPT_FOLDERS = 32;
/** A file's time may be this coarse, so a second change soon after the first would not show. */
const SETTLED_AFTER_MS = 2000;
const SHARED_FILES = ["HEAD", "config", "packed-refs", "shallow"];
const REF_FOLDERS = ["refs/heads", "refs/remotes", "refs/tags"];

interface Known {
  readonly stamp: string;
  readonly located: Located;
  readonly checkout: Checkout;
}

/** Git replaces a ref by renaming its lock, which changes the time of the folder. */
function foldersFrom(folder: string): string[] {
  const inner = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return [folder, ...inner.flatMap(({ name }) => foldersFrom(join(folder, name)))];
}

function nearestCheckout(cwd: string): string | undefined {
  if (existsSync(join(cwd, ".git"))) return cwd;
  return dirname(cwd) === cwd ? undefined : nearestCheckout(dirname(cwd));
}

/** Differs once a ref or the config has changed. `undefined` if that cannot be told, as for a change since `time`. */
function stampOf(cwd: string, { root, gitFolder, isBare }: Located, time: number): string | undefined {
  if (isBare || nearestCheckout(cwd) !== root) return undefined;
  const isLinked = basename(dirname(gitFolder)) === "worktrees";
  const common = isLinked ? join(gitFolder, "../..") : gitFolder;
  try {
    const paths = [
      // A folder of that name changes with each write to the index.
      ...(statSync(join(root, ".git")).isFile() ? [join(root, ".git")] : []),
      ...["HEAD", "config.worktree"].map((name) => join(gitFolder, name)),
      ...SHARED_FILES.map((name) => join(common, name)),
      ...REF_FOLDERS.map((name) => join(common, name)).flatMap((folder) =>
        existsSync(folder) ? foldersFrom(folder) : [],
      ),
    ];
    const times = paths.map((path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0);
    return times.some((changed) => changed > time - SETTLED_AFTER_MS) ? undefined : times.join();
  } catch (error) {
    // Git removes a folder with its last ref. With reftable, `refs/heads` is a file.
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

export class CheckoutCache {
  readonly #git: Git;
  readonly #known = new Map<string, Known>();

  constructor(git: Git) {
    this.#git = git;
  }

  /** `undefined` outside a repository. */
  async read(cwd: string): Promise<{ checkout: Checkout; gitFolder: string } | undefined> {
    const [git, known, askedAt] = [this.#git, this.#known.get(cwd), Date.now()];
    const isCurrent = known !== undefined && known.stamp === stampOf(cwd, known.located, askedAt);
    const located = await (isCurrent
      ? readStatus(git, known.located.root, known.located.gitFolder)
      : readCheckout(git, cwd));
    if (!located) return undefined;
    const { gitFolder, head, changed, operation } = located;
    // Whether there is something to push is asked only when no file is changed.
    const comparesAsBefore =
      isCurrent && head === known.checkout.head && (changed === 0) === (known.checkout.changed === 0);
    const checkout = comparesAsBefore ? { ...known.checkout, changed, operation } : await withDistances(git, located);
    const stamp = comparesAsBefore ? known.stamp : stampOf(cwd, located, askedAt);
    this.#known.delete(cwd);
    if (stamp !== undefined) this.#known.set(cwd, { stamp, located, checkout });
    for (const oldest of this.#known.keys()) if (this.#known.size > KEPT_FOLDERS) this.#known.delete(oldest);
    return { checkout, gitFolder };
  }
}
