// "Update from <base>" and Pull. The result is worked out first, and the checkout changes only if there is no conflict.
import { Refusal } from "tau/kit";
import type { GitContext, Repository } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import * as z from "zod/mini";
import type { JobKind } from "../common/host-api.ts";
import { baseOf, currentBranch, distanceTo, type Followed, upstreamOf } from "./branches.ts";
import { type Located, requireCheckout } from "./checkout.ts";
import { fetchBranch } from "./fetch.ts";
import { followSubmodules } from "./follow-submodules.ts";
import { mergeJob, mergeJobPlan } from "./merge.ts";
import type { Update, UpdateRequest } from "./protocol.ts";
import { runInScratchCheckout } from "./scratch-checkout.ts";
import { switchJob, switchPlan } from "./switch.ts";

/** With neither, nothing is changed. */
const updatePlan = z.object({ merge: z.optional(mergeJobPlan), rebase: z.optional(switchPlan) });
type UpdatePlan = z.infer<typeof updatePlan>;

/** A merge is made as Merge back makes it. A rebase has its new commits already, so the branch is only switched to them. */
export function updateJob(context: GitContext): JobKind<UpdatePlan> {
  const [[merging], [switching], following] = [
    mergeJob(context).steps,
    switchJob(context).steps,
    followSubmodules(context),
  ];
  return {
    name: "update",
    plan: updatePlan,
    steps: [
      {
        run: ({ merge, rebase }, step) => (merge ? merging?.run(merge, step) : rebase && switching?.run(rebase, step)),
        undo: ({ merge, rebase }, step) =>
          merge ? merging?.undo?.(merge, step) : rebase && switching?.undo?.(rebase, step),
      },
      {
        run({ merge, rebase }, step) {
          const move = merge ?? rebase;
          return move && following.run({ ...move, submodulesFrom: Folder.projectOf(move.root) }, step);
        },
      },
    ],
  };
}

async function sourceOf(repository: Repository, checkout: Located, from: UpdateRequest["from"]): Promise<Followed> {
  const { root, branch, gitFolder } = checkout;
  repository.refuseDuringOperation(gitFolder);
  if (!branch) throw new Refusal("invalid", "HEAD is detached. Switch to a branch first.");
  const source = await (from === "base"
    ? baseOf(repository, gitFolder)
    : upstreamOf(repository, `refs/heads/${branch}`));
  if (source) return source;
  throw new Refusal(
    "not-found",
    from === "base"
      ? `${root} has no base to update from. Only Tau's worktrees have one.`
      : `${branch} has no upstream branch, so there is nothing to pull. Push it first.`,
  );
}

/** The way that `git pull` would take. `merges` is a rebase that keeps merge commits. */
async function preferenceOf(repository: Repository, branch: string): Promise<"merge" | "rebase" | "merges" | "only"> {
  const valueOf = async (key: string): Promise<string | undefined> => {
    const { code, line } = await repository.run(["config", "--type=bool-or-str", key], { also: [1] });
    return code === 0 ? line : undefined;
  };
  const rebase = (await valueOf(`branch.${branch}.rebase`)) ?? (await valueOf("pull.rebase"));
  if (rebase === "merges" || rebase === "m") return "merges";
  if (rebase !== undefined && rebase !== "false") return "rebase";
  return (await valueOf("pull.ff")) === "only" ? "only" : "merge";
}

/** Tau never forces a push, so a branch whose pushed commits were rebased could not be pushed again. */
async function wouldRewritePushed(repository: Repository, branch: string, range: string): Promise<boolean> {
  const count = async (...more: string[]): Promise<string> =>
    (await repository.run(["rev-list", "--count", range, ...more, "--"])).line;
  return (await count()) !== (await count("--not", `--remotes=*/${branch}`));
}

async function planUpdate(
  context: GitContext,
  root: string,
  { from, method: asked }: UpdateRequest,
): Promise<{ plan: UpdatePlan; answer: Update }> {
  const repository = context.git.at(root);
  const checkout = await requireCheckout(context.git, root);
  const source = await sourceOf(repository, checkout, from);
  const { head, branch = "", gitFolder } = checkout;
  const onto = await repository.commitAt(source.ref);
  if (!head || !onto) throw new Refusal("invalid", `${head ? source.name : branch} has no commit yet.`);
  const { ahead, behind } = await distanceTo(repository, head, { ...source, ref: onto });
  const preferred = await preferenceOf(repository, branch);
  if (preferred === "only" && from === "upstream" && !asked && ahead > 0 && behind > 0)
    throw new Refusal(
      "invalid",
      `${branch} and ${source.name} have diverged, and pull.ff allows only a fast-forward. Use \`tau worktree pull\` with --merge or --rebase.`,
    );
  const prefersRebase =
    (preferred === "rebase" || preferred === "merges") &&
    !(await wouldRewritePushed(repository, branch, `${onto}..${head}`));
  const method = asked ?? (prefersRebase ? "rebase" : "merge");
  const answer = (outcome: Update["outcome"], files: string[] = []): Update => ({
    outcome,
    method,
    files,
    branch,
    source: source.name,
    commits: behind,
  });
  if (behind === 0) return { plan: {}, answer: answer("current") };

  if (method === "rebase" && ahead > 0) {
    await repository
      .run(["hook", "run", "--ignore-missing", "pre-rebase", "--", onto], { slow: true })
      .catch(async (error: unknown) => {
        throw await repository.blameHooks(["pre-rebase"], error);
      });
    const options = ["--quiet", "--merge", "--no-autostash", ...(preferred === "merges" ? ["--rebase-merges"] : [])];
    const rebased = await runInScratchCheckout(repository, head, ["rebase", ...options, onto]);
    if ("conflicts" in rebased) return { plan: {}, answer: answer("conflicts", rebased.conflicts) };
    const move = await context.moves.plan(root, head, rebased.commit);
    if (move.dirty.length > 0) return { plan: {}, answer: answer("uncommitted", move.dirty) };
    // The switch resets the branch, which would drop a commit that was made while the rebase was worked out.
    if ((await currentBranch(repository)) !== `refs/heads/${branch}` || (await repository.head()) !== head)
      throw new Refusal("busy", `${branch} changed during the update, so it was left as it is. Update again.`);
    const target = { args: ["-C", branch, rebased.commit], toBranch: `refs/heads/${branch}`, toCommit: rebased.commit };
    return { plan: { rebase: { ...move, ...target } }, answer: answer("updated") };
  }

  const { tree, conflicts } = await repository.trialMerge(head, onto);
  if (conflicts.length > 0) return { plan: {}, answer: answer("conflicts", conflicts) };
  const move = await context.moves.plan(root, head, tree);
  // Git makes no merge commit while anything is staged.
  const staged = ahead > 0 ? (await repository.stagedChanges()).map(({ path }) => path) : [];
  const inTheWay = [...new Set([...move.dirty, ...staged])];
  if (inTheWay.length > 0) return { plan: {}, answer: answer("uncommitted", inTheWay) };
  const message = `Merge ${source.name} into ${branch}`;
  return {
    plan: { merge: { ...move, gitFolder, head: onto, message, fastForwards: true } },
    answer: answer("updated"),
  };
}

/** Fetches the base or the upstream if it is a remote's branch, and brings its commits into the checkout. */
export async function update(context: GitContext, request: UpdateRequest, id: string): Promise<Update> {
  const checkout = await requireCheckout(context.git, request.cwd);
  const { root } = checkout;
  const source = await sourceOf(context.git.at(root), checkout, request.from);
  if (source.ref.startsWith("refs/remotes/")) await fetchBranch(context, root, source.name);
  const doing = `updating ${checkout.branch} from ${source.name}`;
  return context.jobs.run(updateJob(context), { id, doing, checkout: root }, () => planUpdate(context, root, request));
}
