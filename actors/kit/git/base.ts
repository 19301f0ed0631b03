// A worktree's base is kept in the repository's config, under the name of the worktree's Git folder. It therefore
// outlasts a switch of branch, and an agent that may write only in the worktree cannot change it.
import { basename, dirname } from "node:path";
import type { Repository } from "./repository.ts";

/** What a worktree was made from: a branch, a remote's branch, a tag or a commit. */
export interface Base {
  /** A full ref, or a commit's id. */
  readonly ref: string;
  /** Such as `release` or `origin/main`. */
  readonly name: string;
  readonly commit: string;
}

const sectionOf = (gitFolder: string): string => `tau-worktree.${basename(gitFolder)}`;

function shortNameOf(ref: string): string {
  return ref.startsWith("refs/") ? ref.replace(/^refs\/(heads|remotes|tags)\//, "") : ref.slice(0, 7);
}

export async function readBase(repository: Repository, gitFolder: string): Promise<Base | undefined> {
  if (basename(dirname(gitFolder)) !== "worktrees") return undefined;
  const ref = (await repository.run(["config", "--local", `${sectionOf(gitFolder)}.base`], { also: [1] })).line;
  const commit = ref && (await repository.commitAt(ref));
  return commit ? { ref, name: shortNameOf(ref), commit } : undefined;
}

/** Without `ref`, the base is forgotten. */
export async function writeBase(repository: Repository, gitFolder: string, ref?: string): Promise<void> {
  const key = `${sectionOf(gitFolder)}.base`;
  // Git ends with 5 if there is nothing to unset.
  await repository.run(["config", "--local", ...(ref ? [key, ref] : ["--unset-all", key])], { also: [5] });
}
