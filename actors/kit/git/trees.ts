// Comparing, merging and reading trees. Nothing here changes the user's files or branches.
import { join } from "node:path";
import { type Git, PLAIN_DIFF, SLOW } from "./git.ts";
import { changesOf, entriesOf, indexInfoOf, lineOf, type TreeChange } from "./output.ts";
import { commitTree, withScratchIndex } from "./snapshot.ts";

const RAW = ["-z", "--raw", "--no-renames", ...PLAIN_DIFF];

/** Lists the files that differ between two trees or commits. */
export async function diffTrees(git: Git, root: string, from: string, to: string): Promise<TreeChange[]> {
  return from === to ? [] : changesOf(await git.runWithoutHooks(root, ["diff-tree", "-r", ...RAW, from, to]));
}

/** Returns the id of the commit with that name, or `undefined` if there is none. */
export async function commitAt(git: Git, root: string, name: string): Promise<string | undefined> {
  const verify = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`];
  return /^\w+$/.exec(lineOf(await git.run(root, verify, { also: [1] })))?.[0];
}

/** The current commit or, before the first one, the empty tree. */
export async function headOf(git: Git, root: string): Promise<string> {
  return (await commitAt(git, root, "HEAD")) ?? lineOf(await git.run(root, ["hash-object", "-t", "tree", "--stdin"]));
}

/** What is staged: `before` is the file in the current commit, and `after` the one in the index. */
export async function stagedChanges(git: Git, root: string): Promise<TreeChange[]> {
  const args = ["diff-index", "--cached", "--ita-invisible-in-index", ...RAW, await headOf(git, root), "--"];
  return changesOf(await git.runWithoutHooks(root, args));
}

export interface TrialMerge {
  readonly tree: string;
  readonly conflicts: string[];
}

/** What merging two commits would give. */
export async function trialMerge(git: Git, root: string, ours: string, theirs: string): Promise<TrialMerge> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const [tree = "", ...conflicts] = entriesOf(await git.run(root, args, { ...SLOW, also: [1] }));
  return { tree, conflicts };
}

/** Works out what merging two trees would give, with both taken as changes of the commit `base`. */
export async function trialMergeTrees(
  git: Git,
  root: string,
  { base, ours, theirs }: Record<"base" | "ours" | "theirs", string>,
): Promise<TrialMerge> {
  const commitOf = (tree: string): Promise<string> => commitTree(git, root, tree, base, "A trial merge");
  return trialMerge(git, root, await commitOf(ours), await commitOf(theirs));
}

/** Gives the tree that has these changes made to it. */
export async function changeTree(
  git: Git,
  root: string,
  tree: string,
  changes: readonly TreeChange[],
): Promise<string> {
  return withScratchIndex(async (options) => {
    await git.runWithoutHooks(root, ["read-tree", tree], options);
    await git.runWithoutHooks(root, ["update-index", "-z", "--index-info"], {
      ...options,
      input: indexInfoOf(changes),
    });
    return lineOf(await git.runWithoutHooks(root, ["write-tree"], options));
  });
}

/** Writes each change's `after` below `folder`, as Git would check it out in `root`: with its filters and line endings. */
export async function checkOutInto(
  git: Git,
  root: string,
  changes: readonly TreeChange[],
  folder: string,
): Promise<void> {
  const files = changes.filter(({ after }) => after);
  if (files.length === 0) return;
  await withScratchIndex(async (options) => {
    await git.runWithoutHooks(root, ["update-index", "-z", "--index-info"], { ...options, input: indexInfoOf(files) });
    await git.run(root, ["checkout-index", "--all", `--prefix=${join(folder, "/")}`], options);
  });
}
