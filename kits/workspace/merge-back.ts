// Merge back: a worktree's commits go into its base, in whichever checkout has that branch.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import type { GitContext, Repository } from "tau/kit/git";
import * as z from "zod/mini";
import type { JobKind } from "../common/host-api.ts";
import { baseOf, currentBranch, followed, isBranch, localBranchFor } from "./branches.ts";
import { type Located, requireCheckout } from "./checkout.ts";
import { MERGE_OPTIONS, mergeJob } from "./merge.ts";
import type { MergePlan } from "./protocol.ts";
import { runInScratchCheckout } from "./scratch-checkout.ts";

interface Sides {
  readonly worktree: Located;
  readonly project: string;
  /** The full ref of the branch to merge into. */
  readonly ref: string;
  /** The checkout that has that branch, if one does. */
  readonly target?: Located;
}

/** A worktree, and the local branch that it is merged back into. */
export async function sidesOf(context: GitContext, cwd: string): Promise<Sides> {
  const { git } = context;
  const worktree = await requireCheckout(git, cwd);
  const { repository: project, root, gitFolder } = worktree;
  if (!project) throw new Refusal("invalid", `${cwd} is not one of Tau's worktrees.`);
  const repository = git.at(project);
  const base = await baseOf(git.at(root), gitFolder);
  const ref = base && isBranch(base.ref) ? await localBranchFor(repository, base.ref) : await currentBranch(repository);
  if (!ref && base && isBranch(base.ref))
    throw new Refusal(
      "invalid",
      `${base.name} has no local branch to merge into. Check it out first, or create a pull request.`,
    );
  if (!ref) throw new Refusal("invalid", `${project} has a detached HEAD. Switch it to the branch to merge into.`);
  const { name } = followed(ref);
  if (name === worktree.branch) throw new Refusal("invalid", `This worktree is on its base, ${name}.`);
  return { worktree, project, ref, target: await checkoutWith(context, project, ref) };
}

/** The checkout that has a branch, if one does. It refuses while that branch is being rebased. */
export async function checkoutWith(
  { git, worktrees }: GitContext,
  project: string,
  ref: string,
): Promise<Located | undefined> {
  const checkouts = (await worktrees.listAll(project)).filter(({ path }) => existsSync(path));
  // A checkout that is rebasing the branch is listed as detached.
  for (const { path } of checkouts.filter(({ branch, head }) => !branch && head !== ""))
    await refuseIfRebasing(git.at(path), ref);
  const holder = checkouts.find(({ branch }) => branch === followed(ref).name);
  return holder && requireCheckout(git, holder.path);
}

async function refuseIfRebasing(checkout: Repository, ref: string): Promise<void> {
  const { own } = await checkout.gitFolders();
  const files = ["rebase-merge", "rebase-apply"].map((folder) => join(own, folder, "head-name"));
  if (files.some((file) => existsSync(file) && readFileSync(file, "utf8").trim() === ref))
    checkout.refuseDuringOperation(own);
}

async function tryMerge({ git }: GitContext, sides: Sides): Promise<MergePlan & { tree: string }> {
  const { worktree, target, ref } = sides;
  for (const { root, gitFolder } of target ? [worktree, target] : [worktree])
    git.at(root).refuseDuringOperation(gitFolder);
  const repository = git.at(target?.root ?? worktree.root);
  const [{ head, changed: uncommitted }, onto, into] = [worktree, await repository.commitAt(ref), followed(ref).name];
  if (!head || !onto) throw new Refusal("invalid", `${head ? into : worktree.root} has no commit yet.`);
  const { tree, conflicts } = await repository.trialMerge(onto, head);
  const files = (await repository.diffTrees(onto, tree)).map(({ path }) => path);
  const commits = Number((await repository.run(["rev-list", "--count", `${onto}..${head}`])).text);
  return { head, onto, into, from: worktree.branch ?? head.slice(0, 7), commits, files, conflicts, uncommitted, tree };
}

/** What merging a worktree into its base would do. It changes neither. */
export async function planMerge(context: GitContext, cwd: string): Promise<MergePlan> {
  const { tree: _tree, ...plan } = await tryMerge(context, await sidesOf(context, cwd));
  return plan;
}

const advancePlan = z.object({
  root: z.string(),
  ref: z.string(),
  from: z.string(),
  to: z.string(),
  message: z.string(),
});

/** Moves a branch that no checkout has to a merge that has been made already. Git does that at once or not at all. */
export function advanceJob({ git }: GitContext): JobKind<z.infer<typeof advancePlan>> {
  return {
    name: "advance-branch",
    plan: advancePlan,
    steps: [
      {
        async run({ root, ref, from, to, message }, { resumed, startedAt }) {
          if (resumed) await git.at(root).removeStaleLocks(startedAt);
          else await git.run(root, ["update-ref", "-m", message, ref, to, from]);
          if ((await git.at(root).commitAt(ref)) !== to) throw new Refusal("failed", "Nothing was merged.");
        },
        undo() {},
      },
    ],
  };
}

/** Merges what was shown, or nothing. */
export async function mergeBack(
  context: GitContext,
  { cwd, ...shown }: Pick<MergePlan, "head" | "onto" | "into"> & { cwd: string },
  id: string,
): Promise<void> {
  const { git, jobs } = context;
  const { worktree, project, ref, target } = await sidesOf(context, cwd);
  const request = {
    id,
    doing: `merging ${worktree.branch ?? "this worktree"} into ${shown.into}`,
    reportIn: worktree.root,
  };
  const check = async (): Promise<MergePlan & { tree: string; message: string }> => {
    const sides = await sidesOf(context, cwd);
    const plan = await tryMerge(context, sides);
    const { head, onto, from, into, conflicts } = plan;
    if (head !== shown.head || onto !== shown.onto || into !== shown.into || sides.target?.root !== target?.root)
      throw new Refusal("invalid", "A branch has new commits since this was shown. Review it again.");
    if (conflicts.length > 0) throw new Refusal("invalid", `${from} conflicts with ${into}, so nothing was merged.`);
    return { ...plan, message: `Merge branch '${from}'` };
  };
  if (target) {
    const { root, gitFolder } = target;
    return jobs.run(mergeJob(context), { ...request, checkout: root }, async () => {
      const { head, onto, tree, message } = await check();
      const move = await context.moves.plan(root, onto, tree);
      return { plan: { ...move, gitFolder, head, message, submodulesFrom: worktree.root }, answer: undefined };
    });
  }
  // The project's lock keeps it from being switched to the branch meanwhile.
  return jobs.run(advanceJob(context), { ...request, lock: project }, async () => {
    const { head, onto, message } = await check();
    const merged = await runInScratchCheckout(git.at(project), onto, ["merge", ...MERGE_OPTIONS, "-m", message, head]);
    if ("conflicts" in merged) throw new Refusal("invalid", "The merge has conflicts, so nothing was merged.");
    return { plan: { root: project, ref, from: onto, to: merged.commit, message }, answer: undefined };
  });
}
