import { messageOf, Refusal } from "tau/kit";
import type { GitContext, Repository } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import * as z from "zod/mini";
import type { JobKind } from "../common/host-api.ts";
import { isAncestor } from "./branches.ts";

const fetchPlan = z.object({ root: z.string(), args: z.array(z.string()) });

/** A fetch changes no file, and each ref at once. A crash can only leave its locks. */
export function fetchJob({ git }: GitContext): JobKind<z.infer<typeof fetchPlan>> {
  return {
    name: "fetch",
    plan: fetchPlan,
    steps: [
      {
        async run({ root, args }, { resumed }) {
          if (resumed) throw new Refusal("failed", "The fetch did not finish.");
          await git.run(root, ["fetch", "--quiet", "--no-recurse-submodules", ...args], { slow: true });
        },
        undo: ({ root }, { resumed, startedAt }) => (resumed ? git.at(root).removeStaleLocks(startedAt) : undefined),
      },
    ],
  };
}

export async function remotesOf(repository: Repository): Promise<string[]> {
  return (await repository.run(["remote"])).text.split("\n").filter(Boolean);
}

async function runFetch(context: GitContext, checkout: string, args: string[], what: string): Promise<void> {
  // A remote's address may be a path from the project's folder.
  const root = Folder.projectOf(checkout);
  // Two fetches of one repository would fail on each other's locks.
  const request = { id: crypto.randomUUID(), doing: `fetching ${what}`, lock: `fetches of ${root}` };
  try {
    await context.jobs.run(fetchJob(context), request, async () => ({ plan: { root, args }, answer: undefined }));
  } catch (error) {
    throw Refusal.is(error, "failed")
      ? new Refusal("failed", `Git could not fetch ${what}. ${messageOf(error)}`)
      : error;
  }
}

export async function fetchAll(context: GitContext, root: string): Promise<void> {
  if ((await remotesOf(context.git.at(root))).length === 0)
    throw new Refusal("not-found", "This repository has no remote. Add one with `git remote add origin <url>`.");
  await runFetch(context, root, ["--all"], "the remotes");
}

/** If `name` is a remote's branch, such as `origin/main`, fetches that branch alone. It need not be known here yet. */
export async function fetchBranch(context: GitContext, root: string, name: string): Promise<void> {
  if (!name.includes("/")) return;
  const repository = context.git.at(root);
  const remote = (await remotesOf(repository)).findLast((found) => name.startsWith(`${found}/`));
  if (!remote || (await repository.commitAt(`refs/heads/${name}`))) return;
  // Such as origin/main~2, which is no ref.
  if ((await repository.run(["check-ref-format", `refs/remotes/${name}`], { also: [1] })).code !== 0) return;
  const linked = await repository.run(["symbolic-ref", "--quiet", `refs/remotes/${name}`], { also: [1, 128] });
  const ref = linked.line || `refs/remotes/${name}`;
  const branch = ref.slice(`refs/remotes/${remote}/`.length);
  await runFetch(context, root, ["--", remote, `+refs/heads/${branch}:${ref}`], name);
}

/** Fetches a remote's branch, and makes or fast-forwards the local one of that name. One that is ahead stays as it is. */
export async function trackBranch(
  context: GitContext,
  root: string,
  { branch, remote }: Record<"branch" | "remote", string>,
): Promise<void> {
  const repository = context.git.at(root);
  const [local, upstream] = [`refs/heads/${branch}`, `refs/remotes/${remote}/${branch}`];
  if (branch.startsWith("-") || (await repository.run(["check-ref-format", local], { also: [1] })).code !== 0)
    throw new Refusal("invalid", `${branch} is not a branch's name.`);
  const user = (await context.worktrees.listAll(root)).find((checkout) => checkout.branch === branch);
  if (user)
    throw new Refusal("invalid", `The branch ${branch} is checked out in ${user.path}. Start the thread there.`);
  await runFetch(context, root, ["--", remote, `+${local}:${upstream}`], `${remote}/${branch}`);
  const head = await repository.commitAt(local);
  if (!head || (await isAncestor(repository, head, upstream)))
    await repository.run(["update-ref", local, upstream, head ?? ""]);
  else if (!(await isAncestor(repository, upstream, head)))
    throw new Refusal(
      "invalid",
      `Your branch ${branch} and ${remote}/${branch} have diverged. Update or rename yours, then try again.`,
    );
  // The user may have chosen another upstream, such as a fork.
  if ((await repository.run(["config", `branch.${branch}.merge`], { also: [1] })).code === 0) return;
  await repository.run(["config", `branch.${branch}.remote`, remote]);
  await repository.run(["config", `branch.${branch}.merge`, local]);
}
