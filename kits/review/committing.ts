import { Refusal } from "tau/kit";
import { GitError } from "tau/kit/host";
import { MAX_UNTRACKED } from "./changes.ts";
import type { CommitPlan } from "./protocol.ts";
import type { Repository } from "./repository.ts";

/** Hooks may run a test suite. */
export const HOOKS_DEADLINE_MS = 10 * 60_000;

/** What is staged, or else every change. */
export async function planCommit(repository: Repository): Promise<CommitPlan> {
  const [{ conflicts, underway }, head] = await Promise.all([repository.standing(), repository.head()]);
  if (conflicts.length > 0)
    throw new Refusal("invalid", `Resolve the conflicts first: ${conflicts.slice(0, 5).join(", ")}.`);
  const names = ["--name-only", "-z", "--ita-invisible-in-index", "--ignore-submodules=dirty"];
  const staged = await repository.paths("diff-index", "--cached", "--find-renames", ...names, head, "--");
  // A merge that kept this side's files is still to be committed.
  if (staged.length > 0 || underway === "merge") return { all: false, paths: staged };
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty"];
  const [changed, untracked] = await Promise.all([repository.paths(...status), repository.untracked()]);
  if (untracked.length > MAX_UNTRACKED)
    throw new Refusal("invalid", `${untracked.length} files are untracked. Ignore them, or stage what to commit.`);
  const paths = [...changed.map((entry) => entry.slice("XY ".length)), ...untracked].toSorted();
  const odd = paths.find((path) => path.includes("\uFFFD"));
  if (odd) throw new Refusal("invalid", `${odd} has a name that is not UTF-8. Rename it, or stage it in a terminal.`);
  if (paths.length === 0) throw new Refusal("invalid", "There is nothing to commit.");
  return { all: true, paths };
}

/** `offered` is the plan that the user has seen. */
export async function commit(repository: Repository, message: string, offered: CommitPlan): Promise<string> {
  const { all, paths } = await planCommit(repository);
  if (all !== offered.all || paths.join("\0") !== offered.paths.join("\0"))
    throw new Refusal("invalid", "The files to commit have changed. Look at the list again.");
  if (all)
    await repository.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
      input: `${paths.join("\0")}\0`,
    });
  try {
    const options = { input: message, deadlineMs: HOOKS_DEADLINE_MS };
    await repository.run(["commit", "--quiet", "--cleanup=whitespace", "--file=-"], options);
  } catch (error) {
    // Left staged, these would be committed next time without the fixes that the hook asked for.
    if (all) await repository.run(["reset", "--quiet", await repository.head(), "--", "."]);
    if (error instanceof GitError && /Please tell me who you are|empty ident name/.test(error.stderr))
      throw new Refusal("failed", "Git does not know who you are. Set `user.name` and `user.email` with `git config`.");
    throw error;
  }
  return (await repository.run(["rev-parse", "--short", "HEAD"])).text.trim();
}

export async function undoCommit(repository: Repository, made: string, unstage: boolean): Promise<void> {
  const { underway } = await repository.standing();
  if (underway) throw new Refusal("invalid", `A ${underway} is in progress, so the commit was left as it is.`);
  if (!(await repository.head()).startsWith(made))
    throw new Refusal("invalid", `${made} is no longer the latest commit, so it was left as it is.`);
  if (await repository.value("for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes"))
    throw new Refusal("invalid", `${made} has been pushed, so it was left as it is.`);
  // What has been staged since may be in no file any more.
  const isIndexAsLeft =
    (await repository.paths("diff-index", "--cached", "--name-only", "-z", "HEAD", "--")).length === 0;
  await repository.run(["reset", "--quiet", unstage && isIndexAsLeft ? "--mixed" : "--soft", "HEAD~", "--"]);
}
