import { Refusal } from "tau/kit";
import { Folder, Git } from "tau/kit/host";
import type { Branch, Checkout } from "./protocol.ts";

export type Located = Checkout & { readonly gitFolder: string };

/** Otherwise a status goes into submodules, and runs the filters that their configs name. */
const OWN_FILES = "--ignore-submodules=dirty";

/** `undefined` outside a repository. */
export function checkoutRootOf(git: Git, cwd: string): Promise<string | undefined> {
  return git.rootOf(cwd).catch((error: unknown) => {
    if (error instanceof Git.Error && /not a git repository|in a work tree/.test(error.stderr)) return undefined;
    throw error;
  });
}

export function notInRepository(cwd: string): never {
  throw new Refusal("invalid", `${cwd} is not in a Git repository.`);
}

export async function readCheckout(git: Git, cwd: string): Promise<Located | undefined> {
  const root = await checkoutRootOf(git, cwd);
  if (root === undefined) return undefined;
  const [{ line: gitFolder }, status] = await Promise.all([
    git.run(cwd, ["rev-parse", "--absolute-git-dir"]),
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
  const [branch, head, repository] = [headers.get("branch.head"), headers.get("branch.oid"), Folder.projectOf(root)];
  const operation = git.at(root).operationIn(gitFolder);
  return {
    root,
    gitFolder,
    // Git takes the files that have not been checked out yet for deleted ones.
    changed: operation === "checkout" ? 0 : changed,
    branch: branch === "(detached)" ? undefined : branch,
    head: head === "(initial)" ? undefined : head,
    operation,
    repository: repository === root ? undefined : repository,
  };
}

export async function hasUnpushed(git: Git, { root, branch, head, changed }: Checkout): Promise<boolean> {
  if (changed > 0 || branch === undefined || head === undefined) return false;
  if (!(await git.run(root, ["remote"])).text) return false;
  return (await git.run(root, ["rev-list", "--max-count=1", head, "--not", "--remotes", "--"])).text !== "";
}

export async function requireCheckout(git: Git, cwd: string): Promise<Located> {
  return (await readCheckout(git, cwd)) ?? notInRepository(cwd);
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
