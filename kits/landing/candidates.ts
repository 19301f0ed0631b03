// Makes the commit that a base would move to. No branch and no checkout changes for that.
import { existsSync } from "node:fs";
import { counted, Refusal } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { isAncestor, requireCheckout } from "../workspace/host-api.ts";
import { merge, revert, withMarkers } from "./merging.ts";
import type { Part, Problem } from "./protocol.ts";
import type { Candidate } from "./records.ts";

const NAMED_FILES = 100;

/** Nothing, if the base has all of the work already. */
export type Merged = Candidate | { problem: Problem; source: string; files: string[] } | undefined;

interface History {
  /** The commits that undid this worktree's earlier landings, newest first. */
  readonly undos: readonly string[];
  /** The files whose conflicts the thread was asked to resolve. */
  readonly resolved: string[];
}

function conflict(text: string, source: string, all: readonly string[]): Merged {
  const files = all.slice(0, NAMED_FILES);
  return { problem: { reason: "conflict", text, output: files.join("\n") }, source, files };
}

async function tipOf({ git }: GitContext, { project, base }: Part, remote: string | undefined): Promise<string> {
  const commit = await git.at(project).commitAt(remote ?? `refs/heads/${base}`);
  if (!commit) throw new Refusal("not-found", `The branch ${base} is gone from ${project}.`);
  return commit;
}

/** Git counts the commits of an undone landing as merged, so their changes come back only by reverting the undo. */
async function restored(
  context: GitContext,
  part: Part,
  from: string,
  head: string,
  undos: readonly string[],
): Promise<string> {
  const { project, base } = part;
  const repository = context.git.at(project);
  let source = from;
  for (const undo of undos) {
    if (!(await isAncestor(repository, undo, from)) || (await isAncestor(repository, undo, head))) continue;
    const reverted = await revert(context, project, source, undo);
    if ("conflicts" in reverted)
      throw new Refusal(
        "failed",
        `The work that was undone conflicts with what ${base} has gained since. Ask the agent to merge ${base} and revert ${undo.slice(0, 7)}.`,
      );
    source = reverted.commit;
  }
  return source;
}

/** The base with the worktree's commits. `remote` is the ref of a protected base. */
export async function candidateWith(
  context: GitContext,
  part: Part,
  remote: string | undefined,
  { undos, resolved }: History,
): Promise<Merged> {
  const { root, project, branch, base } = part;
  const [from, head] = await Promise.all([tipOf(context, part, remote), context.git.at(root).head()]);
  const source = await restored(context, part, from, head, undos);
  if (source === from && (await isAncestor(context.git.at(project), head, from))) return undefined;
  const message = `Merge branch '${branch}'`;
  let merged = await merge(context, project, source, head, message);
  if (source !== from && "commit" in merged) merged = await merge(context, project, from, merged.commit, message);
  const files = "conflicts" in merged ? merged.conflicts : await withMarkers(context, project, head, resolved);
  if ("conflicts" in merged || files.length > 0)
    return conflict(`It conflicts with ${base} in ${counted(files.length, "file")}.`, source, files);
  // A branch that was squashed into the base has commits of its own, but no changes.
  if ((await context.git.at(project).diffTrees(from, merged.commit)).length === 0) return undefined;
  return { from, to: merged.commit, source, isRemote: remote !== undefined };
}

/** The revert goes to the forge on the thread's branch, so that must hold no other work. */
async function requireNoNewWork({ git }: GitContext, { root }: Part, from: string, to: string): Promise<void> {
  const { head, changed } = existsSync(root) ? await requireCheckout(git, root) : { changed: 0, head: undefined };
  const tree = head && changed === 0 && (await git.at(root).trialMerge(from, head)).tree;
  for (const commit of [from, to]) if (tree && (await git.at(root).diffTrees(commit, tree)).length === 0) return;
  throw new Refusal("invalid", "Its worktree is gone or has newer work. Revert its pull request on the forge.");
}

/** The base without the landing that `commit` is. One that went through a request is undone through another. */
export async function candidateWithout(
  context: GitContext,
  part: Part,
  remote: string | undefined,
  commit: string,
): Promise<Merged> {
  const { project, base } = part;
  const repository = context.git.at(project);
  const from = await tipOf(context, part, remote);
  if (!(await repository.commitAt(commit)) || !(remote ?? (await isAncestor(repository, commit, from))))
    throw new Refusal(
      "not-found",
      `${base} does not have this landing's commit ${commit.slice(0, 7)}, so Tau cannot revert it.`,
    );
  const reverted = await revert(context, project, from, commit);
  if ("conflicts" in reverted)
    return conflict(
      `Later commits on ${base} have changed the same lines. Undo those first.`,
      from,
      reverted.conflicts,
    );
  if (remote) await requireNoNewWork(context, part, from, reverted.commit);
  return { from, to: reverted.commit, source: from, isRemote: remote !== undefined };
}
