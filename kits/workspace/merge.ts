import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import { GitContext } from "tau/kit/git";
import type { Git, JobKind } from "tau/kit/host";
import * as z from "zod/mini";
import { type Located, requireCheckout } from "./checkout.ts";
import type { MergePlan } from "./protocol.ts";

const MERGE_HOOKS = ["pre-merge-commit", "prepare-commit-msg", "commit-msg"];

async function bothSides(git: Git, cwd: string): Promise<[worktree: Located, project: Located]> {
  const worktree = await requireCheckout(git, cwd);
  if (!worktree.repository) throw new Refusal("invalid", `${cwd} is not one of Tau's worktrees.`);
  return [worktree, await requireCheckout(git, worktree.repository)];
}

async function tryMerge(git: Git, cwd: string): Promise<MergePlan & { tree: string }> {
  const [worktree, project] = await bothSides(git, cwd);
  for (const { root, gitFolder } of [worktree, project]) git.at(root).refuseDuringOperation(gitFolder);
  const [{ head, changed: uncommitted }, { head: onto, branch: into, root }] = [worktree, project];
  if (!into) throw new Refusal("invalid", `${root} is on a detached head. Switch it to the branch to merge into.`);
  if (!head || !onto) throw new Refusal("invalid", `${head ? root : worktree.root} has no commit yet.`);
  const { tree, conflicts } = await git.at(root).trialMerge(onto, head);
  const files = (await git.at(root).diffTrees(onto, tree)).map(({ path }) => path);
  const commits = Number((await git.runWithoutHooks(root, ["rev-list", "--count", `${onto}..${head}`])).text);
  return { head, onto, into, from: worktree.branch ?? head.slice(0, 7), commits, files, conflicts, uncommitted, tree };
}

/** What merging a worktree into its project's branch would do. It changes neither. */
export async function planMerge(git: Git, cwd: string): Promise<MergePlan> {
  const { tree: _tree, ...plan } = await tryMerge(git, cwd);
  return plan;
}

const jobPlan = z.extend(GitContext.checkoutMove, { gitFolder: z.string(), head: z.string(), message: z.string() });
type JobPlan = z.infer<typeof jobPlan>;

/** Whether Git has this merge open, and not one that the user has begun since. */
function isOpen({ gitFolder, head }: JobPlan): boolean {
  const marker = join(gitFolder, "MERGE_HEAD");
  // An empty one is what a kill in mid-write leaves.
  return existsSync(marker) && head.startsWith(readFileSync(marker, "utf8").trim());
}

/** Git itself merges, so that hooks run as in a terminal. After a crash, a merge without its commit is rolled back. */
export function mergeJob(context: GitContext): JobKind<JobPlan> {
  const { git } = context;
  const clearUp = async (plan: JobPlan, startedAt: number): Promise<void> => {
    await git.at(plan.root).removeStaleLocks(startedAt);
    if (isOpen(plan)) await git.runWithoutHooks(plan.root, ["merge", "--quit"]);
  };
  return {
    name: "merge",
    plan: jobPlan,
    steps: [
      {
        async run(plan, { resumed, startedAt }) {
          const { root, head, message } = plan;
          if (resumed) {
            await clearUp(plan, startedAt);
            const { code } = await git.runWithoutHooks(root, ["merge-base", "--is-ancestor", head, "HEAD"], {
              also: [1],
            });
            if (code !== 0) throw new Refusal("failed", "Nothing was merged.");
            return;
          }
          const options = ["--no-autostash", "--no-squash", "--commit", "--no-edit", "-m", message];
          await git.run(root, ["merge", ...options, head], { slow: true }).catch(async (error: unknown) => {
            // A hook that refuses the commit leaves the merge open.
            if (!isOpen(plan)) throw error;
            await git.run(root, ["merge", "--abort"], { slow: true });
            throw await git.at(root).blameHooks(MERGE_HOOKS, error);
          });
        },
        async undo(plan, { resumed, startedAt }) {
          if (resumed) await clearUp(plan, startedAt);
          await context.moves.rollBack(plan);
        },
      },
    ],
  };
}

/** Merges what was shown, or nothing. */
export async function merge(
  context: GitContext,
  { cwd, ...shown }: Pick<MergePlan, "head" | "onto" | "into"> & { cwd: string },
  id: string,
): Promise<void> {
  const { git, jobs } = context;
  const [worktree, { root, gitFolder }] = await bothSides(git, cwd);
  const doing = `merging ${worktree.branch ?? "this worktree"} into ${shown.into}`;
  await jobs.run(mergeJob(context), { id, doing, checkout: root, reportIn: worktree.root }, async () => {
    const { head, onto, from, into, conflicts, tree } = await tryMerge(git, cwd);
    if (head !== shown.head || onto !== shown.onto || into !== shown.into)
      throw new Refusal("invalid", "A branch has moved since this was shown. Look at it again.");
    if (conflicts.length > 0) throw new Refusal("invalid", `${from} conflicts with ${into}, so nothing was merged.`);
    const move = await context.moves.plan(root, onto, tree);
    return { plan: { ...move, gitFolder, head, message: `Merge branch '${from}'` }, answer: undefined };
  });
}
