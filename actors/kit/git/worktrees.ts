import { existsSync, readdirSync, readFileSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, normalize, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod/mini";
import type { JobStep } from "../../../machines/protocol/job.ts";
import { messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import { unlessGone } from "../../system/folders.ts";
import { makeWorktreesFolder, projectOf, worktreeRootOf } from "../../system/worktree-folders.ts";
import { writeBase } from "./base.ts";
import { mapFiles, statsIn, versionIn } from "./file-versions.ts";
import { linkGitCryptKeys } from "./git-crypt.ts";
import type { Git } from "./git.ts";
import type { GitOptions } from "./invocation.ts";
import { CHECKOUT_MARKER } from "./repository.ts";
import type { SavedCopies } from "./saved-copies.ts";
import { fillSubmodules, moveSubmodules } from "./submodules.ts";
import { filesAt, removeFolder } from "./uncommitted-files.ts";

export interface Worktree {
  path: string;
  head: string;
  branch?: string;
}

/** The schema of a planned worktree, for a job's plan. */
export const newWorktree = z.object({
  repository: z.string(),
  path: z.string(),
  gitFolder: z.string(),
  commit: z.string(),
  branch: z.string(),
  /** The branch is checked out as it is, and an undo leaves it. */
  branchExists: z.optional(z.boolean()),
  /** The full ref or the commit that the worktree remembers as its base. */
  base: z.optional(z.string()),
});
export type NewWorktree = z.infer<typeof newWorktree>;

/** The worktrees that Tau makes. */
export class Worktrees {
  readonly #git: Git;
  readonly #copies: SavedCopies;

  constructor(git: Git, copies: SavedCopies) {
    this.#git = git;
    this.#copies = copies;
  }

  /** Lists the worktrees that Tau made of the repository that `cwd` is in. */
  async list(cwd: string): Promise<Worktree[]> {
    return (await this.listAll(cwd)).filter(({ path }) => projectOf(path) !== path);
  }

  /** Lists every checkout of that repository, whoever made it. */
  async listAll(cwd: string): Promise<Worktree[]> {
    const found: Worktree[] = [];
    for (const entry of (await this.#git.runWithoutHooks(cwd, ["worktree", "list", "--porcelain", "-z"])).entries) {
      if (entry.startsWith("worktree ")) found.push({ path: normalize(entry.slice("worktree ".length)), head: "" });
      const last = found.at(-1);
      if (last && entry.startsWith("HEAD ")) last.head = entry.slice("HEAD ".length);
      if (last && entry.startsWith("branch ")) last.branch = entry.slice("branch refs/heads/".length);
    }
    return found;
  }

  /** A job's lock for adding or removing a repository's worktrees. Git cannot do two of those at once. */
  lockOf(repository: string): string {
    return `worktrees of ${repository}`;
  }

  /** Where Git keeps a worktree's index and head. It is found without the worktree's folder, which may be gone. */
  async gitFolderOf(repository: string, path: string): Promise<string | undefined> {
    const parent = join((await this.#git.at(repository).gitFolders()).common, "worktrees");
    const leadsThere = (folder: string): boolean => {
      const text = unlessGone(() => readFileSync(join(folder, "gitdir"), "utf8"));
      return text !== undefined && resolve(folder, text.replace(/\n$/, "")) === join(path, ".git");
    };
    return (unlessGone(() => readdirSync(parent)) ?? []).map((name) => join(parent, name)).find(leadsThere);
  }

  /** Chooses a folder and a branch that are free, from `name` on. Call it in a job that has the lock of `lockOf`. */
  async plan(repository: string, name: string, commit: string, base?: string): Promise<NewWorktree> {
    const folder = makeWorktreesFolder(repository);
    const [{ common }, refs, worktrees] = await Promise.all([
      this.#git.at(repository).gitFolders(),
      this.#git.runWithoutHooks(repository, ["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]),
      this.list(repository),
    ]);
    // A remote's names count too, since the branch may be pushed there.
    const names = refs.text.split("\n").map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "").toLowerCase());
    const prefix = names.includes("tau") ? "tau-" : "tau/";
    for (let copy = 1; ; copy++) {
      const path = join(folder, name + (copy > 1 ? `-${copy}` : ""));
      const [branch, gitFolder] = [prefix + basename(path), join(common, "worktrees", basename(path))];
      const isTaken =
        names.some((other) => `${other}/`.startsWith(`${branch.toLowerCase()}/`)) ||
        worktrees.some((other) => other.path === path) ||
        [path, gitFolder].some((place) => existsSync(place));
      if (!isTaken) return { repository, path, gitFolder, commit, branch, base };
    }
  }

  /**
   * Returns the job step that makes a worktree. After a crash it is rolled back, since nobody has been told of the
   * worktree. With `empty`, its files are left to `checkOut`, and its post-checkout hook to the caller.
   */
  addStep({ runsHooks, empty }: { runsHooks: boolean; empty?: boolean }): JobStep<{ worktree?: NewWorktree }> {
    return {
      run: async ({ worktree }, { resumed }) => {
        if (!worktree) return;
        if (resumed) throw new Refusal("failed", "The worktree was not finished.");
        const { repository, branch, path, gitFolder, commit, base, branchExists } = worktree;
        const project = this.#git.at(repository);
        const run = runsHooks ? "run" : "runWithoutHooks";
        // It starts from the commit rather than its branch, so that a push never goes to the base's upstream.
        const target = branchExists ? [path, branch] : ["-b", branch, path, commit];
        await project[run](["worktree", "add", "-q", "--no-checkout", ...target], { slow: true });
        await Promise.all([writeBase(project, gitFolder, base), linkGitCryptKeys(project, gitFolder)]);
        if (empty) return writeFile(join(gitFolder, CHECKOUT_MARKER), "", { flush: true });
        await this.#git[run](path, ["reset", "-q", "--hard", "--no-recurse-submodules"], { slow: true });
        if (runsHooks) await this.#runCheckoutHook(worktree);
      },
      undo: async ({ worktree }, { resumed, startedAt }) => {
        if (!worktree) return;
        const { repository, branch, path, gitFolder, commit } = worktree;
        if (resumed) await this.#saveStrayFiles(worktree);
        // Not by `git worktree remove`, which cannot read a worktree that is half made.
        for (const folder of [path, gitFolder]) await removeFolder(folder);
        if (!existsSync(repository)) return;
        if (resumed) await this.#git.at(repository).removeStaleLocks(startedAt);
        await writeBase(this.#git.at(repository), gitFolder);
        if (worktree.branchExists) return;
        await this.#git.runWithoutHooks(repository, ["update-ref", "-d", `refs/heads/${branch}`, commit], {
          also: [1, 128],
        });
      },
    };
  }

  /** The file that exists for as long as a worktree's files have not all been checked out. */
  async checkoutMarkerOf(cwd: string): Promise<string> {
    return resolve(cwd, (await this.#git.run(cwd, ["rev-parse", "--git-path", CHECKOUT_MARKER])).line);
  }

  /** Checks out the files of a worktree that was added `empty`, unless that has been done. It is safe to repeat after a crash. */
  async checkOut(cwd: string, options: Pick<GitOptions, "signal" | "said">): Promise<void> {
    const [marker, root] = await Promise.all([this.checkoutMarkerOf(cwd), this.#git.rootOf(cwd)]);
    if (!existsSync(marker)) return;
    const repository = this.#git.at(root);
    // An earlier attempt may have been killed, and somebody may have edited the files that it had written.
    await rm(join(dirname(marker), "index.lock"), { force: true });
    if (readdirSync(root).length > 1) {
      const listed = await repository.withScratchIndex(async (inIndex) => {
        await repository.run(["read-tree", "HEAD"], inIndex);
        return repository.run(["ls-files", "-z", "--modified", "--others", "--exclude-standard"], inIndex);
      });
      const edited = listed.entries.filter((path) => statsIn(root, path)?.isDirectory() === false);
      if (edited.length > 0) await this.#copies.save(`Checked out the worktree ${basename(root)} again`, root, edited);
    }
    await repository.run(["reset", "--hard", "--no-recurse-submodules"], { ...options, slow: true });
    await rm(marker);
  }

  /** Fills the submodules that the project has filled, from its copies where it can. `source` is a checkout to use in its place. It is safe to repeat. */
  async fillSubmodules(cwd: string, options?: Pick<GitOptions, "signal" | "said">, source?: string): Promise<void> {
    const root = worktreeRootOf(cwd);
    await fillSubmodules(this.#git, root, source ?? projectOf(root), options);
  }

  /** After a checkout has moved, moves its submodules along. The checkout `other` may have their new commits. */
  moveSubmodules(move: Record<"root" | "from" | "to", string>, other: string): Promise<void> {
    return moveSubmodules(this.#git, move, { other, isWorktree: projectOf(move.root) !== move.root });
  }

  async #runCheckoutHook({ path, commit }: NewWorktree): Promise<void> {
    const args = ["hook", "run", "--ignore-missing", "post-checkout", "--", "0".repeat(commit.length), commit, "1"];
    await this.#git.run(path, args, { slow: true }).catch(async (error: unknown) => {
      const blamed = await this.#git.at(path).blameHooks(["post-checkout"], error);
      throw new Refusal("failed", stripVTControlCharacters(messageOf(blamed)));
    });
  }

  /** Somebody may have found the half-made worktree while Tau was not running, and written to it. */
  async #saveStrayFiles({ repository, path: root, commit }: NewWorktree): Promise<void> {
    if (!existsSync(root) || !existsSync(repository)) return;
    const listed = (
      await this.#git.runWithoutHooks(repository, ["ls-tree", "-r", "-z", "--full-tree", commit], { slow: true })
    ).entries;
    const committed = new Set(listed.map((entry) => entry.replace(/^\d+ \w+ /, "")));
    const all = readdirSync(root, { withFileTypes: true }).map(
      (entry) => entry.name + (entry.isDirectory() ? "/" : ""),
    );
    const skips = (path: string): boolean => path === ".git" || path.endsWith("node_modules/");
    const stray = await mapFiles(await Array.fromAsync(filesAt(root, all, skips)), async (path) => {
      const version = path.endsWith("/") ? undefined : await versionIn(root, path);
      return version && !committed.has(`${version.oid}\t${path}`) ? [path] : [];
    });
    if (stray.flat().length > 0)
      await this.#copies.save(`Removed the unfinished worktree ${basename(root)}`, root, stray.flat());
  }
}
