// A post-checkout hook often installs dependencies, which takes minutes. It is therefore run with the worktree's set-up:
// after the prompt is stored, outside the repository's lock, and with its output in the thread.
import { access, constants } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import type { GitContext, newWorktree } from "tau/kit/git";
import { type Git, GitError, type JobKind } from "tau/kit/host";
import type * as z from "zod/mini";

const HOOK = "post-checkout";

async function hooksFolderOf(git: Git, cwd: string): Promise<string> {
  return (await git.run(cwd, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"])).line;
}

/** Git before 2.36 cannot run a hook by itself, so there it runs as the worktree is added. */
export async function hasDeferredHook(git: Git, project: string): Promise<boolean> {
  const path = join(await hooksFolderOf(git, project), HOOK);
  const [installed] = await Promise.allSettled([access(path, constants.X_OK)]);
  if (installed.status === "rejected") return false;
  return (await git.run(project, ["hook", "run", "--ignore-missing", "tau-no-such-hook"], { also: [1] })).code === 0;
}

type Step = JobKind<{ worktree?: z.infer<typeof newWorktree>; defersHook?: boolean }>["steps"][number];

/** With `defersHook` it does all that `git worktree add` does, up to the hook. */
export function addWorktreeBeforeHook(gitContext: GitContext): Step {
  const { git } = gitContext;
  const usual = gitContext.worktrees.addStep({ runsHooks: true });
  return {
    ...usual,
    async run(plan, context) {
      if (!plan.defersHook || !plan.worktree || context.resumed) return usual.run(plan, context);
      const { repository, branch, path, commit } = plan.worktree;
      await git.run(repository, ["worktree", "add", "-q", "--no-checkout", "-b", branch, path, commit], { slow: true });
      await git.run(path, ["reset", "--hard", "-q", "--no-recurse-submodules"], { slow: true });
    },
  };
}

interface HookRun {
  readonly project: string;
  readonly cwd: string;
  readonly signal: AbortSignal;
  readonly said: (text: string) => void;
}

/** Runs the project's hook in the worktree, with the arguments that Git gives it for a new one. */
export async function runDeferredHook(git: Git, { project, cwd, signal, said }: HookRun): Promise<void> {
  if (!(await hasDeferredHook(git, project))) return;
  const head = (await git.run(cwd, ["rev-parse", "HEAD"])).line;
  // A relative core.hooksPath, as Husky's, may name a folder that only the project's checkout has.
  const folder = await hooksFolderOf(git, project);
  const hooksPath = folder === (await hooksFolderOf(git, cwd)) ? [] : ["-c", `core.hooksPath=${folder}`];
  const args = [...hooksPath, "hook", "run", HOOK, "--", "0".repeat(head.length), head, "1"];
  said(`Running the ${HOOK} hook…\n`);
  try {
    await git.run(cwd, args, { slow: true, signal, said });
  } catch (error) {
    throw error instanceof GitError ? new Refusal("failed", `The repository's ${HOOK} hook failed.`) : error;
  }
}
