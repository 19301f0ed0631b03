// Merges and reverts are made in a checkout without files, so a conflict leaves nothing to clear up.
import type { GitContext } from "tau/kit/git";
import { isAncestor, MERGE_OPTIONS, mergeJob, runInScratchCheckout } from "../workspace/host-api.ts";
import type { Part } from "./protocol.ts";

type Result = { commit: string } | { conflicts: string[] };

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

/** Merges a commit of the base into the worktree, unless the two conflict. Returns whether the worktree has it. */
export async function bringIn(
  context: GitContext,
  { root, project, branch, base }: Part,
  source: string,
): Promise<boolean> {
  const repository = context.git.at(root);
  const head = await repository.head();
  if (await isAncestor(repository, source, head)) return true;
  const message = `Merge ${base} into ${branch}`;
  const merged = await merge(context, project, head, source, message);
  if ("conflicts" in merged) return false;
  const request = { id: crypto.randomUUID(), doing: `updating ${branch} from ${base}`, checkout: root };
  await context.jobs.run(mergeJob(context), request, async () => {
    const [move, { own }] = await Promise.all([context.moves.plan(root, head, merged.commit), repository.gitFolders()]);
    // A hook could run what a sandboxed agent has written.
    const how = { fastForwards: "only", skipsHooks: true, submodulesFrom: project } as const;
    return { plan: { ...move, ...how, gitFolder: own, head: merged.commit, message }, answer: undefined };
  });
  return true;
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
