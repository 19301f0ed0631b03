import { stripVTControlCharacters } from "node:util";
import { messageOf, Refusal } from "tau/kit";
import { GitContext } from "tau/kit/git";
import * as z from "zod/mini";
import type { JobKind } from "../common/host-api.ts";
import { currentBranch } from "./branches.ts";
import { requireCheckout } from "./checkout.ts";
import type { BranchKind } from "./protocol.ts";

export const switchPlan = z.extend(GitContext.checkoutMove, {
  args: z.array(z.string()),
  toBranch: z.string(),
  /** Where the switch also moves the branch, as at the end of a rebase. */
  toCommit: z.optional(z.string()),
});
type SwitchPlan = z.infer<typeof switchPlan>;

export function switchJob(context: GitContext): JobKind<SwitchPlan> {
  const { git } = context;
  const hasSwitched = async ({ root, toBranch, toCommit }: SwitchPlan): Promise<boolean> =>
    (await currentBranch(git.at(root))) === toBranch && (!toCommit || (await git.at(root).head()) === toCommit);
  return {
    name: "switch",
    plan: switchPlan,
    steps: [
      {
        async run(plan, { resumed, startedAt }) {
          const { root, args } = plan;
          if (resumed) {
            await git.at(root).removeStaleLocks(startedAt);
            if (await hasSwitched(plan)) return;
            throw new Refusal("failed", "The branch was not switched.");
          }
          await git
            .run(root, ["switch", "--no-overwrite-ignore", ...args], { slow: true })
            .catch(async (error: unknown) => {
              if (!(await hasSwitched(plan))) throw error;
              const blamed = messageOf(await git.at(root).blameHooks(["post-checkout"], error));
              throw new Refusal("failed", `The branch was switched. ${stripVTControlCharacters(blamed)}`);
            });
        },
        async undo(plan, { resumed, startedAt }) {
          if (resumed) await git.at(plan.root).removeStaleLocks(startedAt);
          await context.moves.rollBack(plan);
        },
      },
    ],
  };
}

/** Changes go along, as in a terminal. Git refuses where one would be overwritten. */
export async function switchBranch(
  context: GitContext,
  { cwd, branch, kind }: { cwd: string; branch: string; kind: BranchKind },
  id: string,
): Promise<void> {
  const { git, jobs } = context;
  const { root, gitFolder } = await requireCheckout(git, cwd);
  const { code } = await git.run(root, ["check-ref-format", `refs/heads/${branch}`], { also: [1] });
  if (code !== 0 || branch.startsWith("-"))
    throw new Refusal("invalid", `${JSON.stringify(branch)} is not a valid branch name.`);
  const target = { local: `refs/heads/${branch}`, remote: `refs/remotes/${branch}`, new: undefined }[kind];
  const args = { local: ["--no-guess", branch], remote: ["--track", `refs/remotes/${branch}`], new: ["-c", branch] }[
    kind
  ];
  // A new branch changes no file, so a thread may be working meanwhile.
  const scope = kind === "new" ? { lock: root, reportIn: root } : { checkout: root };
  await jobs.run(switchJob(context), { id, doing: `switching to ${branch}`, ...scope }, async () => {
    git.at(root).refuseDuringOperation(gitFolder);
    const from = await git.at(root).head();
    const to = target === undefined ? from : await git.at(root).commitAt(target);
    if (to === undefined) throw new Refusal("not-found", `There is no branch ${branch}.`);
    const move = await context.moves.plan(root, from, to);
    // Git names a tracking branch after the remote's, without the remote.
    const toBranch = `refs/heads/${kind === "remote" ? branch.slice(branch.indexOf("/") + 1) : branch}`;
    if (kind !== "local" && (await currentBranch(git.at(root))) === toBranch)
      throw new Refusal("invalid", `A branch named ${toBranch.slice("refs/heads/".length)} already exists.`);
    return { plan: { ...move, args, toBranch }, answer: undefined };
  });
}
