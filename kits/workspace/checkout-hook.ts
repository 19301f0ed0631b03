// A post-checkout hook often installs dependencies, which takes minutes. It is therefore run with the worktree's set-up:
// after the prompt is stored, outside the repository's lock, and with its output in the thread.
import { access, constants } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { Git, runProgram, services } from "tau/kit/host";

const HOOK = "post-checkout";
const DEADLINE_MS = 600_000;

async function hooksFolderOf(git: Git, cwd: string): Promise<string> {
  return (await git.run(cwd, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"])).line;
}

interface HookRun {
  readonly project: string;
  readonly cwd: string;
  /** Given if the files are that thread's work. The hook may run them, so it then runs in the thread's sandbox. */
  readonly thread?: string;
  readonly signal: AbortSignal;
  readonly said: (text: string) => void;
}

/** Runs the project's hook in the worktree, with the arguments that Git gives it for a new one. */
export async function runDeferredHook({ git, peer }: GitContext, run: HookRun): Promise<void> {
  const { project, cwd, thread, signal, said } = run;
  // A relative core.hooksPath, as Husky's, may name a folder that only the project's checkout has.
  const folder = await hooksFolderOf(git, project);
  const [installed] = await Promise.allSettled([access(join(folder, HOOK), constants.X_OK)]);
  if (installed.status === "rejected") return;
  const head = (await git.run(cwd, ["rev-parse", "HEAD"])).line;
  const hooksPath = folder === (await hooksFolderOf(git, cwd)) ? [] : ["-c", `core.hooksPath=${folder}`];
  const args = [...hooksPath, "hook", "run", HOOK, "--", "0".repeat(head.length), head, "1"];
  said(`Running the ${HOOK} hook…\n`);
  const failure = new Refusal("failed", `The repository's ${HOOK} hook failed.`);
  const sandbox = thread && (await peer.ask(services, "sandbox", { cwd, thread }));
  if (sandbox) {
    const env = await peer.ask(services, "environment", { cwd, thread });
    const ran = await runProgram([sandbox, "git", ...args], { cwd, env, signal, deadlineMs: DEADLINE_MS });
    said(ran.stderr);
    if (ran.failure) throw failure;
    return;
  }
  try {
    await git.run(cwd, args, { slow: true, signal, said });
  } catch (error) {
    throw error instanceof Git.Error ? failure : error;
  }
}
