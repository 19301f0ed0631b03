import { Refusal } from "tau/kit";
import { Git } from "tau/kit/host";
import { Repository } from "./repository.ts";

const NO_LOGIN =
  /could not read (Username|Password)|Authentication failed|Permission denied \(|returned error: 40[13]|Access denied/;

function explained({ stderr, message }: Git.Error, remote: string): string {
  if (NO_LOGIN.test(stderr))
    return `Git could not authenticate with ${remote}. Set up a credential helper or an SSH key for it, then push again.\n${message}`;
  if (stderr.includes("Host key verification failed"))
    return `SSH could not verify the host key of ${remote}. Connect once from a terminal to check it.`;
  if (/\[rejected\].*\((fetch first|non-fast-forward)\)/.test(stderr))
    return `The branch on ${remote} has commits that this one lacks. Pull them first; Tau never forces a push.`;
  return message;
}

async function remoteFor(repository: Repository, branch: string): Promise<string> {
  // A branch made from `upstream/main` tracks that remote, but must not be pushed there.
  const isOwn = (await repository.value("config", `branch.${branch}.merge`)) === `refs/heads/${branch}`;
  for (const key of [
    `branch.${branch}.pushRemote`,
    "remote.pushDefault",
    ...(isOwn ? [`branch.${branch}.remote`] : []),
  ]) {
    const named = await repository.value("config", key);
    // A dot is this repository, for a branch that follows a local one.
    if (named && named !== ".") return named;
  }
  const remotes = await repository.remotes();
  const [only] = remotes;
  if (!only)
    throw new Refusal("not-found", "This repository has no remote. Add one with `git remote add origin <url>`.");
  if (remotes.includes("origin")) return "origin";
  if (remotes.length === 1) return only;
  throw new Refusal("invalid", `Choose one of ${remotes.join(", ")} with \`git config remote.pushDefault <name>\`.`);
}

/** Always to the branch of the same name: one made from `origin/main` follows it, and must not land on it. */
export async function push(
  repository: Repository,
  { skipsHooks = false } = {},
): Promise<{ to: string; moved: boolean }> {
  const { branch, hasCommits, underway } = await repository.standing();
  if (underway === "rebase") throw new Refusal("invalid", "A rebase is in progress. Finish it before you push.");
  if (branch === undefined)
    throw new Refusal("invalid", "HEAD is detached. Create a branch with `git switch -c <name>` to push it.");
  if (!hasCommits) throw new Refusal("invalid", "There is no commit to push yet.");
  const remote = await remoteFor(repository, branch);
  const followed = (await repository.value("config", `branch.${branch}.remote`)) ?? ".";
  // Someone who pulls from one remote and pushes to another keeps that.
  const upstream = followed === "." || followed === remote ? ["--set-upstream"] : [];
  const ref = `refs/heads/${branch}`;
  let said = "";
  try {
    const options = { slow: true, said: (text: string) => void (said = text) };
    await repository[skipsHooks ? "runWithFilters" : "run"](
      ["push", ...upstream, "--", remote, `${ref}:${ref}`],
      options,
    );
  } catch (error) {
    if (!(error instanceof Git.Error)) throw error;
    // Git lists the refs under "To <remote>" once it has offered them, and exits with 128 if it cannot connect.
    const failedBeforeSending = error.exitCode === 1 && !/^To \S/m.test(error.stderr);
    const blamed = failedBeforeSending ? await repository.blameHooks(["pre-push"], error) : error;
    throw blamed === error ? new Refusal(error.code, explained(error, remote)) : blamed;
  }
  return { to: `${remote}/${branch}`, moved: !said.includes("Everything up-to-date") };
}

export function pushBranch(git: Git, cwd: string, options?: { skipsHooks?: boolean }): Promise<unknown> {
  return Repository.around(git, cwd).then((repository) => push(repository, options));
}
