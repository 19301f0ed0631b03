import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import { GitContext } from "tau/kit/git";
import * as z from "zod/mini";
import type { JobKind } from "../common/host-api.ts";
import { followSubmodules } from "./follow-submodules.ts";

export const MERGE_OPTIONS = ["--no-autostash", "--no-squash", "--commit", "--no-edit"];
const MERGE_HOOKS = ["pre-merge-commit", "prepare-commit-msg", "commit-msg"];

export const mergeJobPlan = z.extend(GitContext.checkoutMove, {
  gitFolder: z.string(),
  head: z.string(),
  message: z.string(),
  /** It is a fast-forward where that is possible, whatever `merge.ff` says. With `only`, it fails where that is not. */
  fastForwards: z.optional(z.union([z.boolean(), z.literal("only")])),
  skipsHooks: z.optional(z.boolean()),
  submodulesFrom: z.optional(z.string()),
});
type JobPlan = z.infer<typeof mergeJobPlan>;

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
    plan: mergeJobPlan,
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
          const forward = plan.fastForwards ? [plan.fastForwards === "only" ? "--ff-only" : "--ff"] : [];
          const settings = plan.skipsHooks ? ["-c", "core.hooksPath=/dev/null"] : [];
          const args = [...settings, "merge", ...MERGE_OPTIONS, ...forward, "-m", message, head];
          await git.run(root, args, { slow: true }).catch(async (error: unknown) => {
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
      followSubmodules(context),
    ],
  };
}
