// A post-checkout hook often installs dependencies, which takes minutes. It is therefore run with the worktree's set-up:
// after the prompt is stored, outside the repository's lock, and with its output in the thread.
import { access, constants } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import { Git } from "tau/kit/host";

const HOOK = "post-checkout";

async function hooksFolderOf(git: Git, cwd: string): Promise<string> {
  return (await git.run(cwd, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"])).line;
}

interface HookRun {
  readonly project: string;
  readonly cwd: string;
  readonly signal: AbortSignal;
  readonly said: (text: string) => void;
}

/** Runs the project's hook in the worktree, with the arguments that Git gives it for a new one. */
export async function runDeferredHook(git: Git, { project, cwd, signal, said }: HookRun): Promise<void> {
  // A relative core.hooksPath, as Husky's, may name a folder that only the project's checkout has.
  const folder = await hooksFolderOf(git, project);
  const [installed] = await Promise.allSettled([access(join(folder, HOOK), constants.X_OK)]);
  if (installed.status === "rejected") return;
  const head = (await git.run(cwd, ["rev-parse", "HEAD"])).line;
  const hooksPath = folder === (await hooksFolderOf(git, cwd)) ? [] : ["-c", `core.hooksPath=${folder}`];
  const args = [...hooksPath, "hook", "run", HOOK, "--", "0".repeat(head.length), head, "1"];
  said(`Running the ${HOOK} hook…\n`);
  try {
    await git.run(cwd, args, { slow: true, signal, said });
  } catch (error) {
    throw error instanceof Git.Error ? new Refusal("failed", `The repository's ${HOOK} hook failed.`) : error;
  }
}
