import { copyFile, stat, utimes } from "node:fs/promises";
import { join, resolve } from "node:path";
import { withTemporaryFolder } from "../../system/leftovers.ts";
import { type Git, type GitOptions, SLOW } from "./git.ts";
import { lineOf } from "./output.ts";

const TAU = { NAME: "Tau", EMAIL: "tau@localhost" };
const AUTHOR = Object.fromEntries(
  Object.entries(TAU).flatMap(([field, value]) => ["AUTHOR", "COMMITTER"].map((who) => [`GIT_${who}_${field}`, value])),
);

type InIndex = GitOptions & { readonly env: { readonly GIT_INDEX_FILE: string } };

/** Gives `work` the options for Git to use an empty index, and not the user's. */
export function withScratchIndex<Result>(work: (inIndex: InIndex) => Promise<Result>): Promise<Result> {
  return withTemporaryFolder("index", (folder) => work({ ...SLOW, env: { GIT_INDEX_FILE: join(folder, "index") } }));
}

/** Gives `work` the tree of a checkout as it is now, and the options for Git to work on an index of it, not the user's. */
export function withSnapshot<Result>(
  git: Git,
  root: string,
  work: (tree: string, inIndex: GitOptions) => Result | Promise<Result>,
): Promise<Result> {
  return withScratchIndex(async (inIndex) => {
    const copy = inIndex.env.GIT_INDEX_FILE;
    const index = resolve(root, lineOf(await git.run(root, ["rev-parse", "--git-path", "index"])));
    // Git reads again any file that is as new as the index, so the copy must be no newer.
    const { mtime } = await stat(index);
    await copyFile(index, copy);
    await utimes(copy, mtime, mtime);
    await git.run(root, ["-c", "core.splitIndex=false", "add", "--all"], inIndex);
    return work(lineOf(await git.run(root, ["write-tree"], inIndex)), inIndex);
  });
}

/** Makes a commit of a tree, without a branch and without running hooks. */
export async function commitTree(
  git: Git,
  root: string,
  tree: string,
  parent: string,
  message: string,
): Promise<string> {
  const args = ["commit-tree", "--no-gpg-sign", "-p", parent, tree];
  return (await git.run(root, args, { env: AUTHOR, input: message })).text.trimEnd();
}
