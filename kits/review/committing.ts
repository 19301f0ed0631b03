import { statSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import { type GitContext, TreeChange } from "tau/kit/git";
import { Git, services } from "tau/kit/host";
import * as z from "zod/mini";
import type { JobKind } from "../common/host-api.ts";
import type { CommitPlan } from "./protocol.ts";
import { MAX_UNTRACKED } from "./renames.ts";
import { Repository } from "./repository.ts";
import { LIKELY_SECRET } from "./secrets.ts";

/** What is staged, or else every change. */
export async function planCommit(repository: Repository): Promise<CommitPlan> {
  const [{ conflicts, underway }, head] = await Promise.all([repository.standing(), repository.head()]);
  if (conflicts.length > 0)
    throw new Refusal("invalid", `Resolve the conflicts first: ${conflicts.slice(0, 5).join(", ")}.`);
  const names = ["--name-only", "-z", "--ita-invisible-in-index", "--ignore-submodules=dirty"];
  const staged = await repository.paths("diff-index", "--cached", "--find-renames", ...names, head, "--");
  // A merge that kept this side's files is still to be committed.
  if (staged.length > 0 || underway === "merge") return { all: false, paths: staged };
  const { paths } = await everyChangeIn(repository);
  if (paths.length === 0) throw new Refusal("invalid", "There is nothing to commit.");
  return { all: true, paths };
}

async function everyChangeIn(repository: Repository): Promise<{ paths: string[]; untracked: string[] }> {
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty"];
  const [changed, untracked] = await Promise.all([repository.paths(...status), repository.untracked()]);
  if (untracked.length > MAX_UNTRACKED)
    throw new Refusal("invalid", `${untracked.length} files are untracked. Ignore them, or stage what to commit.`);
  const paths = [...changed.map((entry) => entry.slice("XY ".length)), ...untracked].toSorted();
  const odd = paths.find((path) => path.includes("\uFFFD"));
  if (odd) throw new Refusal("invalid", `${odd} has a name that is not UTF-8. Rename it, or stage it in a terminal.`);
  return { paths, untracked };
}

const jobPlan = z.object({
  root: z.string(),
  head: z.string(),
  message: z.string(),
  toStage: z.array(z.string()),
  skipsHooks: z.optional(z.boolean()),
});

/** Git exits with 1 if one of these refuses. It writes the message's file after the first, and before the others. */
async function explain(repository: Repository, error: unknown, startedAt: number): Promise<unknown> {
  if (!(error instanceof Git.Error)) return error;
  if (error.exitCode === 1) {
    const message = statSync(join(await repository.gitFolder(), "COMMIT_EDITMSG"), { throwIfNoEntry: false });
    const hooks = (message?.mtimeMs ?? 0) > startedAt ? ["prepare-commit-msg", "commit-msg"] : ["pre-commit"];
    return repository.blameHooks(hooks, error);
  }
  const { code } = await repository.runWithFilters(["var", "GIT_AUTHOR_IDENT"], { also: [128] });
  if (code === 0) return error;
  return new Refusal(
    "failed",
    "Git needs your name and email to commit. Set `user.name` and `user.email` with `git config`.",
  );
}

/** A commit that a crash cuts short is not made later. Its job only removes Git's locks and unstages the files. */
export function commitJob({ git }: GitContext): JobKind<z.infer<typeof jobPlan>> {
  return {
    name: "commit",
    plan: jobPlan,
    steps: [
      {
        async run({ root, head, message, toStage, skipsHooks }, { resumed, startedAt }) {
          const repository = new Repository(git, root, "");
          if (resumed) {
            await repository.removeStaleLocks(startedAt);
            if ((await repository.head()) === head) throw new Refusal("failed", "Nothing was committed.");
            return;
          }
          const stage = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
          if (toStage.length > 0) await repository.runWithFilters(stage, { slow: true, input: toStage });
          const args = ["commit", "--quiet", "--cleanup=whitespace", "--file=-"];
          await repository[skipsHooks ? "runWithFilters" : "run"](args, { slow: true, input: message }).catch(
            async (error: unknown) => Promise.reject((await explain(repository, error, startedAt)) as Error),
          );
        },
        /** Left staged, the files would be committed next time without the fixes that a hook asked for. */
        async undo({ root, head, toStage }, { resumed, startedAt }) {
          if (resumed) await git.at(root).removeStaleLocks(startedAt);
          if ((await git.at(root).head()) !== head) return;
          const ours = new Set(toStage);
          const staged = (await git.at(root).stagedChanges()).filter(({ path }) => ours.has(path));
          await git.at(root).setIndexEntries(staged.map(TreeChange.reversed));
        },
      },
    ],
  };
}

/** `offered` is the plan that the user has seen. A thread may be working meanwhile, since no file is written. */
export async function commit(
  context: GitContext,
  repository: Repository,
  { message, plan: offered }: { message: string; plan: CommitPlan },
  id: string,
): Promise<string> {
  const { root } = repository;
  await context.jobs.run(commitJob(context), { id, doing: "committing", lock: root, reportIn: root }, async () => {
    const { all, paths } = await planCommit(repository);
    if (all !== offered.all || paths.join("\0") !== offered.paths.join("\0"))
      throw new Refusal("invalid", "The files to commit have changed. Review the list again.");
    return { plan: { root, head: await repository.head(), message, toStage: all ? paths : [] }, answer: undefined };
  });
  return (await repository.runWithFilters(["rev-parse", "--short", "HEAD"])).line;
}

/**
 * Commits all that a thread has left uncommitted in a checkout, staged or not. Nobody sees the list, so a new file that
 * may hold a secret is refused. The caller gives `commitJob` to `jobKinds`.
 */
export async function commitEverything(
  context: GitContext,
  { root, thread, message, ...options }: Record<"root" | "thread" | "message", string> & { skipsHooks?: boolean },
): Promise<void> {
  const repository = new Repository(context.git, root, "");
  repository.refuseDuringOperation(await repository.gitFolder());
  const { paths, untracked } = await everyChangeIn(repository);
  if (paths.length === 0) return;
  const staged = ["diff-index", "--cached", "--diff-filter=A", "--name-only", "-z", await repository.head(), "--"];
  const secret = [...untracked, ...(await repository.paths(...staged))].find((path) => LIKELY_SECRET.test(path));
  if (secret)
    throw new Refusal(
      "invalid",
      `The new file ${secret} may hold a secret. Commit it yourself, or have Git ignore it.`,
    );
  // A hook may run files that a sandboxed agent has written, and it would run them outside the sandbox.
  const skipsHooks =
    options.skipsHooks || (await context.peer.ask(services, "sandbox", { cwd: root, thread })) !== undefined;
  const request = { id: crypto.randomUUID(), doing: "committing", checkout: root };
  await context.jobs.run(commitJob(context), request, async () => ({
    plan: { root, head: await repository.head(), message, toStage: paths, skipsHooks },
    answer: undefined,
  }));
}

export async function undoCommit(repository: Repository, made: string, unstage: boolean): Promise<void> {
  const { underway } = await repository.standing();
  if (underway) throw new Refusal("invalid", `A ${underway} is in progress, so the commit was not undone.`);
  if (!(await repository.head()).startsWith(made))
    throw new Refusal("invalid", `${made} is no longer the latest commit, so it was not undone.`);
  if (await repository.value("for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes"))
    throw new Refusal("invalid", `${made} has been pushed, so it was not undone.`);
  // What has been staged since may be in no file any more.
  const isIndexAsLeft =
    (await repository.paths("diff-index", "--cached", "--name-only", "-z", "HEAD", "--")).length === 0;
  await repository.runWithFilters(["reset", "--quiet", unstage && isIndexAsLeft ? "--mixed" : "--soft", "HEAD~", "--"]);
}
