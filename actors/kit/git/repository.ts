import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { copyFile, stat, utimes } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { unlessGone } from "../../system/folders.ts";
import { withTemporaryFolder } from "../../system/leftovers.ts";
import { type Base, readBase } from "./base.ts";
import type { Git } from "./git.ts";
import type { GitOptions } from "./invocation.ts";
import { obstacleTo, refuseObstacles } from "./obstacles.ts";
import { changesOf, GitError, type GitResult, indexInfoOf, type TreeChange } from "./output.ts";
import { removeStaleLocks } from "./stale-locks.ts";
import { submodulesOf } from "./submodules.ts";
import { isEditedSince } from "./uncommitted-files.ts";

const RAW = ["-z", "--raw", "--no-renames"];
const TAU = { NAME: "Tau", EMAIL: "tau@localhost" };
const AUTHOR = Object.fromEntries(
  Object.entries(TAU).flatMap(([field, value]) => ["AUTHOR", "COMMITTER"].map((who) => [`GIT_${who}_${field}`, value])),
);
/** In the Git folder of a worktree whose files have not all been checked out yet. */
export const CHECKOUT_MARKER = "tau-checkout";
const MARKERS = [
  [CHECKOUT_MARKER, "checkout"],
  ["rebase-merge", "rebase"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["BISECT_LOG", "bisect"],
] as const;

type InIndex = GitOptions & { readonly env: { readonly GIT_INDEX_FILE: string } };

interface TrialMerge {
  readonly tree: string;
  readonly conflicts: string[];
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    // Git skips a hook that is missing or not executable.
    return false;
  }
}

/** One checkout of a repository. Of its methods only `setIndexEntries` changes the index, and none changes the user's files or branches. */
export class Repository {
  readonly git: Git;
  readonly root: string;

  constructor(git: Git, root: string) {
    this.git = git;
    this.root = root;
  }

  /** As `Git.run`, in this checkout. */
  run(args: readonly string[], options?: GitOptions): Promise<GitResult> {
    return this.git.run(this.root, args, options);
  }

  /** As `Git.runWithoutHooks`, in this checkout. */
  runWithoutHooks(args: readonly string[], options?: GitOptions): Promise<GitResult> {
    return this.git.runWithoutHooks(this.root, args, options);
  }

  /** Where Git keeps this checkout's index and head, and where it keeps what all worktrees share. */
  async gitFolders(): Promise<{ own: string; common: string }> {
    const own = (await this.run(["rev-parse", "--absolute-git-dir"])).line;
    const link = unlessGone(() => readFileSync(join(own, "commondir"), "utf8"));
    return { own, common: link === undefined ? own : resolve(own, link.trimEnd()) };
  }

  /** Returns the id of the commit with that name, or `undefined` if there is none. */
  async commitAt(name: string): Promise<string | undefined> {
    const verify = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`];
    return /^\w+$/.exec((await this.run(verify, { also: [1] })).line)?.[0];
  }

  /** What this worktree was made from, if Tau made it and that still exists. `gitFolder` is the checkout's own. */
  async base(gitFolder?: string): Promise<Base | undefined> {
    return readBase(this, gitFolder ?? (await this.run(["rev-parse", "--absolute-git-dir"])).line);
  }

  /** The current commit or, before the first one, the empty tree. */
  async head(): Promise<string> {
    return (await this.commitAt("HEAD")) ?? (await this.run(["hash-object", "-t", "tree", "--stdin"])).line;
  }

  /** Lists the files that differ between two trees or commits. */
  async diffTrees(from: string, to: string): Promise<TreeChange[]> {
    return from === to ? [] : changesOf(await this.runWithoutHooks(["diff-tree", "-r", ...RAW, from, to]));
  }

  /** What is staged: `before` is the file in the current commit, and `after` the one in the index. */
  async stagedChanges(): Promise<TreeChange[]> {
    const args = ["diff-index", "--cached", "--ita-invisible-in-index", ...RAW, await this.head(), "--"];
    return changesOf(await this.runWithoutHooks(args));
  }

  /** Sets each file in the checkout's own index to its `after`. */
  async setIndexEntries(changes: readonly TreeChange[]): Promise<void> {
    if (changes.length === 0) return;
    await this.runWithoutHooks(["update-index", "-z", "--index-info"], { slow: true, input: indexInfoOf(changes) });
    // Until then, Git's plumbing would list these files as changed.
    await this.runWithoutHooks(["update-index", "-q", "--unmerged", "--refresh"], { slow: true, also: [1] });
  }

  /** Gives `work` the options for Git to use an empty index, and not the user's. */
  withScratchIndex<Result>(work: (inIndex: InIndex) => Promise<Result>): Promise<Result> {
    return withTemporaryFolder("index", (folder) =>
      work({ slow: true, env: { GIT_INDEX_FILE: join(folder, "index") } }),
    );
  }

  /** Gives `work` the tree of the checkout as it is now, and the options for Git to work on an index of it, not the user's. */
  withSnapshot<Result>(work: (tree: string, inIndex: GitOptions) => Result | Promise<Result>): Promise<Result> {
    return this.withScratchIndex(async (inIndex) => {
      const copy = inIndex.env.GIT_INDEX_FILE;
      const index = resolve(this.root, (await this.run(["rev-parse", "--git-path", "index"])).line);
      this.refuseBeforeCheckout(dirname(index));
      // Git reads again any file that is as new as the index, so the copy must be no newer.
      const { mtime } = await stat(index);
      await copyFile(index, copy);
      await utimes(copy, mtime, mtime);
      // `add` would run a status in each submodule, with the filters of a config that an agent may have written.
      const submodules = await submodulesOf(this, inIndex.env);
      const input = [".", ...submodules.map((path) => `:(exclude,literal)${path}`)];
      const unsplit = ["-c", "core.splitIndex=false"];
      await this.run([...unsplit, "add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"], {
        ...inIndex,
        input,
      });
      if (submodules.length > 0)
        await this.run([...unsplit, "update-index", "--remove", "-z", "--stdin"], { ...inIndex, input: submodules });
      return work((await this.run(["write-tree"], inIndex)).line, inIndex);
    });
  }

  /** Makes a commit of a tree, without a branch and without running hooks. */
  async commitTree(tree: string, parents: string | readonly string[], message: string): Promise<string> {
    const args = ["commit-tree", "--no-gpg-sign", ...[parents].flat().flatMap((parent) => ["-p", parent]), tree];
    return (await this.run(args, { env: AUTHOR, input: message })).text.trimEnd();
  }

  /** Gives the tree that has these changes made to it. */
  async changeTree(tree: string, changes: readonly TreeChange[]): Promise<string> {
    return this.withScratchIndex(async (options) => {
      await this.runWithoutHooks(["read-tree", tree], options);
      await this.runWithoutHooks(["update-index", "-z", "--index-info"], {
        ...options,
        input: indexInfoOf(changes),
      });
      return (await this.runWithoutHooks(["write-tree"], options)).line;
    });
  }

  /**
   * An agent's work in a worktree, without what only a script has written there. `work` is that work as it was last
   * recorded, `seen` all of the files as they were when the agent went on, and `now` all of them at present.
   */
  async withoutScriptOutput({ work, seen, now }: Record<"work" | "seen" | "now", string>): Promise<string> {
    return work === seen ? now : this.changeTree(work, await this.diffTrees(seen, now));
  }

  /** What merging two commits would give. */
  async trialMerge(ours: string, theirs: string): Promise<TrialMerge> {
    const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
    const [tree = "", ...conflicts] = (await this.run(args, { slow: true, also: [1] })).entries;
    return { tree, conflicts };
  }

  /** Works out what merging two trees would give, with both taken as changes of the commit `base`. */
  async trialMergeTrees({ base, ours, theirs }: Record<"base" | "ours" | "theirs", string>): Promise<TrialMerge> {
    const commitOf = (tree: string): Promise<string> => this.commitTree(tree, base, "A trial merge");
    return this.trialMerge(await commitOf(ours), await commitOf(theirs));
  }

  /** Writes each change's `after` below `folder`, as Git would check it out here: with its filters and line endings. */
  async checkOutInto(changes: readonly TreeChange[], folder: string): Promise<void> {
    const files = changes.filter(({ after }) => after);
    if (files.length === 0) return;
    await this.withScratchIndex(async (options) => {
      await this.runWithoutHooks(["update-index", "-z", "--index-info"], { ...options, input: indexInfoOf(files) });
      await this.run(["checkout-index", "--all", `--prefix=${join(folder, "/")}`], options);
    });
  }

  /**
   * Git does not say that it was a hook that failed, so the caller names the hooks that can have run.
   * Gives the error to throw. If one of those hooks is installed, its message is a sentence that names them, and then
   * their output from the next line on, with its colours.
   */
  async blameHooks(hooks: readonly string[], error: unknown): Promise<unknown> {
    if (!(error instanceof GitError)) return error;
    const folder = (await this.run(["rev-parse", "--path-format=absolute", "--git-path", "hooks"])).line;
    const installed = hooks.filter((name) => isExecutable(join(folder, name)));
    if (installed.length === 0) return error;
    const names = new Intl.ListFormat("en", { type: "disjunction" }).format(installed);
    return new Refusal("failed", `The repository's ${names} hook failed.\n${error.stdout}${error.stderr}`.trimEnd());
  }

  /** What Git has begun and not finished. `gitFolder` is the checkout's own. */
  operationIn(gitFolder: string): (typeof MARKERS)[number][1] | undefined {
    return MARKERS.find(([file]) => existsSync(join(gitFolder, file)))?.[1];
  }

  /** Git takes the files that a new worktree does not have yet for deleted ones, so nothing may act on its changes. */
  refuseBeforeCheckout(gitFolder: string): void {
    if (this.operationIn(gitFolder) === "checkout")
      throw new Refusal("busy", `The files of the worktree ${this.root} have not been checked out yet.`);
  }

  /** Throws a refusal while a merge, rebase or similar operation is in progress. */
  refuseDuringOperation(gitFolder: string): void {
    this.refuseBeforeCheckout(gitFolder);
    const operation = this.operationIn(gitFolder);
    if (operation)
      throw new Refusal("busy", `A ${operation} is in progress in ${this.root}. Finish or abort it first.`);
  }

  /** Removes the locks that a job's Git process left when it was killed. Call it in a step that was `resumed`. */
  async removeStaleLocks(jobStartedAt: number): Promise<void> {
    await removeStaleLocks(this.root, new Set(Object.values(await this.gitFolders())), jobStartedAt);
  }

  /** Whether any uncommitted or ignored file, build output included, was written or moved here after that time. */
  isEditedSince(time: number): Promise<boolean> {
    return isEditedSince(this, time);
  }

  /** What lies where a new file would go, and is not among the paths to be `removed`. */
  obstacleTo(path: string, removed: ReadonlySet<string>): string | undefined {
    return obstacleTo(this.root, path, removed);
  }

  /** Refuses changes that would create a file where something else is, such as an ignored file. */
  refuseObstacles(changes: readonly TreeChange[]): void {
    refuseObstacles(this.root, changes);
  }
}
