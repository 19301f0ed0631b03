import { Refusal } from "tau/kit";
import { type Git, GitError, projectOf } from "tau/kit/host";
import type { Branch, Checkout } from "./protocol.ts";

export type Located = Checkout & { readonly gitFolder: string };

/** Otherwise a status goes into submodules, and runs the filters that their configs name. */
const OWN_FILES = "--ignore-submodules=dirty";

/** `undefined` outside a repository. */
export async function readCheckout(git: Git, cwd: string): Promise<Located | undefined> {
  // `rev-parse` runs nothing of the repository's.
  const pathOf = async (option: string): Promise<string> => (await git.run(cwd, ["rev-parse", option])).line;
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
    git.runWithoutHooks(root, [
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
  const entries = status.entries.values();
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
    operation: git.at(root).operationIn(gitFolder),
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

/** The most recently committed to first, and local ones before remote ones. */
export async function listBranches(git: Git, cwd: string): Promise<Branch[]> {
  const format = "--format=%(refname) %(if)%(symref)%(then)link%(end) %(if)%(worktreepath)%(then)used%(end) %(HEAD)";
  const { text } = await git.runWithoutHooks(cwd, [
    "for-each-ref",
    "--sort=-committerdate",
    format,
    "refs/heads",
    "refs/remotes",
  ]);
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
