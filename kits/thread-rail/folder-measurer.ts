// The branch and the size of the diff that a row shows. Git runs only when a folder may have changed.
import { statSync } from "node:fs";
import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import type { Repository } from "tau/kit/git";
import { Git } from "tau/kit/host";
import type { FolderSummary } from "./protocol.ts";

const KEPT_FOLDERS = 500;
/** An edit in another program leaves no trace in Git's own files, so it shows after this long at the latest. */
const FRESH_FOR_MS = 300_000;
/** New files beyond these limits add no lines. */
const MAX_NEW_FILES = 500;
const MAX_NEW_FILE_BYTES = 1024 * 1024;

interface Checkout {
  readonly repository: Repository;
  readonly own: string;
  readonly common: string;
}

interface Measured {
  readonly at: number;
  readonly checkout?: Checkout;
  readonly stamp?: string;
  readonly summary: FolderSummary | null;
}

/** Differs after a commit, a switch or a merge, in this checkout or in the one that it was made from. */
function stampOf({ own, common }: Checkout): string {
  const paths = [join(own, "HEAD"), join(own, "logs/HEAD"), join(common, "logs/HEAD")];
  return paths.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs).join();
}

async function linesIn(path: string): Promise<number> {
  const stats = await lstat(path);
  if (!stats.isFile() || stats.size === 0 || stats.size > MAX_NEW_FILE_BYTES) return 0;
  const text = await readFile(path, "latin1");
  return text.includes("\0") ? 0 : text.split("\n").length - Number(text.endsWith("\n"));
}

/** A worktree is compared with where it left its base, and any other checkout with its last commit. */
async function summaryOf({ repository, own }: Checkout): Promise<FolderSummary> {
  const branch = (await repository.run(["symbolic-ref", "--quiet", "HEAD"], { also: [1] })).line;
  const base = await repository.base(own);
  const fork = base && (await repository.run(["merge-base", "HEAD", base.commit], { also: [1] })).line;
  const diff = [
    "diff-index",
    "--shortstat",
    "-M",
    "--ignore-submodules=dirty",
    fork || (await repository.head()),
    "--",
  ];
  const { text } = await repository.runWithoutHooks(diff);
  const count = (sign: string): number => Number(new RegExp(`(\\d+) \\S+\\(\\${sign}\\)`).exec(text)?.[1] ?? 0);
  const { entries } = await repository.runWithoutHooks(["ls-files", "--others", "--exclude-standard", "-z"]);
  let added = count("+");
  for (const path of entries.slice(0, MAX_NEW_FILES)) {
    // The file may be gone by now, or unreadable.
    const [lines] = await Promise.allSettled([linesIn(join(repository.root, path))]);
    if (lines.status === "fulfilled") added += lines.value;
  }
  return { branch: branch.replace("refs/heads/", "") || undefined, base: base?.name, added, removed: count("-") };
}

export class FolderMeasurer {
  readonly #git: Git;
  readonly #known = new Map<string, Measured>();
  /** One folder at a time, so that a screen of rows takes little from the agents. */
  readonly #queue = pLimit(1);

  constructor(git: Git) {
    this.#git = git;
  }

  /** Answers from memory if the folder was measured after `since`, and Git's files are as they were. */
  summarize(cwd: string, since: number): Promise<FolderSummary | null> {
    return this.#queue(async () => {
      const known = this.#known.get(cwd);
      const isFresh = known !== undefined && known.at > Math.max(since, Date.now() - FRESH_FOR_MS);
      if (isFresh && known.stamp === (known.checkout && stampOf(known.checkout))) return known.summary;
      const measured = await this.#measure(cwd, known?.checkout);
      this.#known.delete(cwd);
      this.#known.set(cwd, measured);
      for (const oldest of this.#known.keys()) if (this.#known.size > KEPT_FOLDERS) this.#known.delete(oldest);
      return measured.summary;
    });
  }

  async #measure(cwd: string, located: Checkout | undefined): Promise<Measured> {
    const at = Date.now();
    if (!statSync(cwd, { throwIfNoEntry: false })) return { at, summary: null };
    try {
      const repository = located?.repository ?? this.#git.at(await this.#git.rootOf(cwd));
      const checkout = located ?? { repository, ...(await repository.gitFolders()) };
      return { at, checkout, stamp: stampOf(checkout), summary: await summaryOf(checkout) };
    } catch (error) {
      // Most often the folder is in no repository. The thread's header reports any other reason.
      if (error instanceof Git.Error) return { at, summary: null };
      throw error;
    }
  }
}
