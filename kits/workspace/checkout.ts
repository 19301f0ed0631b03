import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import { type Git, GitError, projectOf } from "tau/kit/host";
import type { Branch, Checkout } from "./protocol.ts";

const OPERATIONS = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisect",
};

/** Checking files out can take long, with Git LFS above all. */
export const CHECKING_OUT = { deadlineMs: 600_000 };

export type Located = Checkout & { readonly gitFolder: string };

export const entriesOf = ({ text }: { text: string }): string[] => text.split("\0").filter(Boolean);

/** Only the last newline is Git's. Any other is part of a name. */
export const lineOf = ({ text }: { text: string }): string => text.replace(/\n$/, "");

/** Otherwise a status goes into submodules, and runs the filters that their configs name. */
export const OWN_FILES = "--ignore-submodules=dirty";

/** `undefined` outside a repository. */
export async function readCheckout(git: Git, cwd: string): Promise<Located | undefined> {
  // `rev-parse` runs nothing of the repository's.
  const pathOf = async (option: string): Promise<string> => lineOf(await git.run(cwd, ["rev-parse", option]));
  const root = await git
    .rootOf(cwd)
    .catch((error: unknown) =>
      error instanceof GitError && /not a git repository|in a work tree/.test(error.stderr)
        ? undefined
        : Promise.reject(error),
    );
  if (root === undefined) return undefined;
  const [gitFolder, status] = await Promise.all([
    pathOf("--absolute-git-dir"),
    git.look(root, [
      "status",
      "--porcelain=v2",
      "-z",
      "--branch",
      "--no-ahead-behind",
      "--renames",
      "-uall",
      OWN_FILES,
    ]),
  ]);
  const headers = new Map<string, string>();
  let changed = 0;
  const entries = entriesOf(status).values();
  for (const entry of entries) {
    const [kind, name = "", value = ""] = entry.split(" ", 3);
    if (kind === "#") headers.set(name, value);
    else changed++;
    // A rename is followed by its old name.
    if (kind === "2") entries.next();
  }
  const [branch, head, repository] = [headers.get("branch.head"), headers.get("branch.oid"), projectOf(root)];
  return {
    root,
    gitFolder,
    changed,
    branch: branch === "(detached)" ? undefined : branch,
    head: head === "(initial)" ? undefined : head,
    operation: Object.entries(OPERATIONS).find(([file]) => existsSync(join(gitFolder, file)))?.[1],
    repository: repository === root ? undefined : repository,
  };
}

export async function hasUnpushed(git: Git, { root, branch, head, changed }: Checkout): Promise<boolean> {
  if (changed > 0 || branch === undefined || head === undefined) return false;
  if (!(await git.run(root, ["remote"])).text) return false;
  return (await git.run(root, ["rev-list", "--max-count=1", head, "--not", "--remotes", "--"])).text !== "";
}

export async function requireCheckout(git: Git, cwd: string): Promise<Located> {
  const found = await readCheckout(git, cwd);
  if (!found) throw new Refusal("invalid", `${cwd} is not in a Git repository.`);
  return found;
}

export function refuseDuringOperation({ root, operation }: Checkout): void {
  if (operation) throw new Refusal("busy", `A ${operation} is in progress in ${root}. Finish or abort it first.`);
}

/** The most recently committed to first, and local ones before remote ones. */
export async function listBranches(git: Git, cwd: string): Promise<Branch[]> {
  const format = "--format=%(refname) %(if)%(symref)%(then)link%(end) %(if)%(worktreepath)%(then)used%(end) %(HEAD)";
  const { text } = await git.look(cwd, ["for-each-ref", "--sort=-committerdate", format, "refs/heads", "refs/remotes"]);
  return text
    .split("\n")
    .map((line) => line.split(" "))
    .filter(([ref, link]) => ref && !link)
    .map(([ref = "", , used, here]) => ({
      name: ref.replace(/^refs\/\w+\//, ""),
      remote: ref.startsWith("refs/remotes/"),
      elsewhere: Boolean(used) && here !== "*",
    }))
    .toSorted((a, b) => Number(a.remote) - Number(b.remote));
}

/** Changes go along, as in a terminal. Git refuses where one would be overwritten. */
export async function switchBranch(
  git: Git,
  checkout: Checkout,
  branch: string,
  kind: "local" | "remote" | "new",
): Promise<void> {
  refuseDuringOperation(checkout);
  const { code } = await git.run(checkout.root, ["check-ref-format", `refs/heads/${branch}`], { also: [1] });
  if (code !== 0 || branch.startsWith("-"))
    throw new Refusal("invalid", `${JSON.stringify(branch)} is not a name that Git takes for a branch.`);
  const how = { local: ["--no-guess", branch], remote: ["--track", `refs/remotes/${branch}`], new: ["-c", branch] };
  await git.run(checkout.root, ["switch", "--no-overwrite-ignore", ...how[kind]], CHECKING_OUT);
}
