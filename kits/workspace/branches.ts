// What a checkout's branch follows: the base of its worktree, and its upstream.
import type { Repository } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import type { Distance } from "./protocol.ts";

export interface Followed {
  /** A full ref, or a commit's id. */
  readonly ref: string;
  readonly name: string;
}

export const isBranch = (ref: string): boolean => /^refs\/(heads|remotes)\//.test(ref);

export const followed = (ref: string): Followed => ({ ref, name: ref.replace(/^refs\/(heads|remotes)\//, "") });

export async function currentBranch(repository: Repository): Promise<string | undefined> {
  return (await repository.run(["symbolic-ref", "--quiet", "HEAD"], { also: [1] })).line || undefined;
}

export async function isAncestor(repository: Repository, commit: string, of: string): Promise<boolean> {
  return (await repository.run(["merge-base", "--is-ancestor", commit, of], { also: [1] })).code === 0;
}

/** What a new worktree remembers when it starts from `name`. A tag or commit of the current branch stands for that branch. */
export async function baseToRemember(repository: Repository, name: string, commit: string): Promise<string> {
  const query = ["rev-parse", "--symbolic-full-name", "--verify", "--quiet", "--end-of-options", name];
  const ref = (await repository.run(query, { also: [1] })).line;
  if (isBranch(ref)) return ref;
  const current = await currentBranch(repository);
  if (current && (await repository.commitAt(current)) && (await isAncestor(repository, commit, current)))
    return current;
  return ref.startsWith("refs/") ? ref : commit;
}

/** The base of one of Tau's worktrees. If it has none, or that branch is gone, it is the branch that the project is on. */
export async function baseOf(worktree: Repository, gitFolder?: string): Promise<Followed | undefined> {
  const project = worktree.git.at(Folder.projectOf(worktree.root));
  if (project.root === worktree.root) return undefined;
  const remembered = await (gitFolder ? project : worktree).base(gitFolder);
  if (remembered) return remembered;
  const current = await currentBranch(project);
  return current && (await project.commitAt(current)) ? followed(current) : undefined;
}

/** `branch` is a full ref. An upstream that has been deleted counts as none. */
export async function upstreamOf(repository: Repository, branch: string): Promise<Followed | undefined> {
  const { text } = await repository.run(["for-each-ref", "--format=%(refname) %(upstream) %(upstream:track)", branch]);
  const [, ref, track] =
    text
      .split("\n")
      .map((line) => line.split(" "))
      .find(([name]) => name === branch) ?? [];
  return ref && track !== "[gone]" ? followed(ref) : undefined;
}

/** The local branch that stands for a branch: itself, or the one with the same name as a remote's. */
export async function localBranchFor(repository: Repository, ref: string): Promise<string | undefined> {
  if (ref.startsWith("refs/heads/")) return ref;
  if (!ref.startsWith("refs/remotes/")) return undefined;
  const { text } = await repository.run(["for-each-ref", "--format=%(refname)", "refs/heads"]);
  const sameName = ref.replace(/^refs\/remotes\/[^/]+/, "refs/heads");
  return text.split("\n").includes(sameName) ? sameName : undefined;
}

export async function distanceTo(repository: Repository, head: string, { ref, name }: Followed): Promise<Distance> {
  const { line } = await repository.run(["rev-list", "--left-right", "--count", `${head}...${ref}`, "--"]);
  const [ahead = 0, behind = 0] = line.split("\t").map(Number);
  return { name, ahead, behind };
}
