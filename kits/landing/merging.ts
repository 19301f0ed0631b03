// Makes the commit that a base would move to. No branch and no checkout changes for that.
import { Refusal } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { isAncestor, MERGE_OPTIONS, runInScratchCheckout } from "../workspace/host-api.ts";
import type { Part } from "./protocol.ts";

type Result = { commit: string } | { conflicts: string[] };

interface Merge {
  readonly onto: string;
  readonly head: string;
  /** The commits that undid this worktree's earlier landings, newest first. */
  readonly undos: readonly string[];
}

function inScratch({ git, jobs }: GitContext, project: string, from: string, args: string[]): Promise<Result> {
  return jobs.withLock(project, () => runInScratchCheckout(git.at(project), from, args));
}

/** It is never a fast-forward, so that each commit on the base's own line has been checked, and can be reverted as one. */
export function merge(
  context: GitContext,
  project: string,
  onto: string,
  head: string,
  message: string,
): Promise<Result> {
  return inScratch(context, project, onto, ["merge", ...MERGE_OPTIONS, "--no-ff", "-m", message, head]);
}

export function revert(context: GitContext, project: string, onto: string, commit: string): Promise<Result> {
  return inScratch(context, project, onto, ["revert", "--no-edit", "--mainline=1", commit]);
}

/**
 * Merges a worktree's commits with the base, or gives nothing if the base has them all. `source` is what the thread has
 * to merge in order to see the same result.
 */
export async function mergeWork(
  context: GitContext,
  { project, branch, base }: Part,
  { onto, head, undos }: Merge,
): Promise<(Result & { source: string }) | undefined> {
  const repository = context.git.at(project);
  const message = `Merge branch '${branch}'`;
  // Git counts the commits of an undone landing as merged, so their changes come back only by reverting the undo.
  let source = onto;
  for (const undo of undos) {
    if (!(await isAncestor(repository, undo, onto)) || (await isAncestor(repository, undo, head))) continue;
    const restored = await revert(context, project, source, undo);
    if ("conflicts" in restored)
      throw new Refusal(
        "failed",
        `The work that was undone conflicts with what ${base} has gained since. Ask the agent to merge ${base} and revert ${undo.slice(0, 7)}.`,
      );
    source = restored.commit;
  }
  if (source === onto && (await isAncestor(repository, head, onto))) return undefined;
  const merged = await merge(context, project, source, head, message);
  if (source === onto || "conflicts" in merged) return { ...merged, source };
  return { ...(await merge(context, project, onto, merged.commit, message)), source };
}

/** Those of the files that still have Git's conflict markers in that commit. */
export async function withMarkers(
  context: GitContext,
  project: string,
  commit: string,
  files: string[],
): Promise<string[]> {
  if (files.length === 0) return [];
  const args = ["grep", "-lz", "--all-match", "-G", "-e", "^<<<<<<< ", "-e", "^>>>>>>> ", commit, "--", ...files];
  return (await context.git.run(project, args, { also: [1] })).entries.map((entry) => entry.slice(commit.length + 1));
}
