import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import { Folder, Git } from "tau/kit/host";
import { countUnstagedRenames } from "../review/api.ts";
import { baseOf, currentBranch, distanceTo, type Followed, followed, upstreamOf } from "./branches.ts";
import { remotesOf } from "./fetch.ts";
import type { Branch, Checkout, Distance } from "./protocol.ts";

export type Located = Checkout & { readonly gitFolder: string };

/** Otherwise a status goes into submodules, and runs the filters that their configs name. */
const OWN_FILES = "--ignore-submodules=dirty";
/** In a line of `status --porcelain=v2`. That of a staged rename has one more. */
const FIELDS_BEFORE_PATH = 8;

/** The top of a checkout, or a folder whose `.git` leads to a bare repository. `undefined` outside a repository. */
async function locate(git: Git, cwd: string): Promise<{ root: string; isBare?: true } | undefined> {
  try {
    return { root: await git.rootOf(cwd) };
  } catch (error) {
    if (!(error instanceof Git.Error) || !/not a git repository|in a work tree/.test(error.stderr)) throw error;
    const isBare = error.stderr.includes("in a work tree") && existsSync(join(cwd, ".git"));
    return isBare ? { root: cwd, isBare } : undefined;
  }
}

export async function checkoutRootOf(git: Git, cwd: string): Promise<string | undefined> {
  return (await locate(git, cwd))?.root;
}

async function readBare(git: Git, root: string): Promise<Located> {
  const repository = git.at(root);
  const [{ own }, ref, head] = await Promise.all([
    repository.gitFolders(),
    currentBranch(repository),
    repository.commitAt("HEAD"),
  ]);
  return { root, gitFolder: own, isBare: true, changed: 0, head, branch: ref && followed(ref).name };
}

export function notInRepository(cwd: string): never {
  throw new Refusal("invalid", `${cwd} is not in a Git repository.`);
}

export async function readCheckout(git: Git, cwd: string): Promise<Located | undefined> {
  const { root, isBare } = (await locate(git, cwd)) ?? {};
  if (root === undefined) return undefined;
  return isBare ? readBare(git, root) : readStatus(git, root, (await git.at(root).gitFolders()).own);
}

/** As `readCheckout`, where the top of the checkout and its own Git folder are known. */
export async function readStatus(git: Git, root: string, gitFolder: string): Promise<Located> {
  const options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--renames", "-uall", OWN_FILES];
  const status = await git.runWithoutHooks(root, ["status", ...options]);
  const headers = new Map<string, string>();
  const [deleted, untracked]: [string[], string[]] = [[], []];
  let changed = 0;
  const entries = status.entries.values();
  for (const entry of entries) {
    const [kind, name = "", value = ""] = entry.split(" ", 3);
    if (kind === "#") headers.set(name, value);
    else changed++;
    if (kind === "?") untracked.push(entry.slice("? ".length));
    else if (kind !== "#" && kind !== "u" && name.endsWith("D"))
      deleted.push(
        entry
          .split(" ")
          .slice(kind === "1" ? FIELDS_BEFORE_PATH : FIELDS_BEFORE_PATH + 1)
          .join(" "),
      );
    // A rename is followed by its old name.
    if (kind === "2") entries.next();
  }
  const [branch, head, repository] = [headers.get("branch.head"), headers.get("branch.oid"), Folder.projectOf(root)];
  const operation = git.at(root).operationIn(gitFolder);
  return {
    root,
    gitFolder,
    // Git takes the files that have not been checked out yet for deleted ones.
    changed: operation === "checkout" ? 0 : changed - (await countUnstagedRenames(git.at(root), deleted, untracked)),
    branch: branch === "(detached)" ? undefined : branch,
    head: head === "(initial)" ? undefined : head,
    operation,
    repository: repository === root ? undefined : repository,
  };
}

/** Adds how the checkout compares with its base and its remotes. */
export async function withDistances(git: Git, { gitFolder, ...checkout }: Located): Promise<Checkout> {
  const { root, branch, head, changed, isBare } = checkout;
  const repository = git.at(root);
  if (head === undefined || isBare) return { ...checkout, unpushed: false };
  const measure = (other?: Followed): Promise<Distance> | undefined => other && distanceTo(repository, head, other);
  const [remotes, base] = await Promise.all([remotesOf(repository), baseOf(repository, gitFolder).then(measure)]);
  if (remotes.length === 0 || branch === undefined)
    return { ...checkout, base, unpushed: false, hasRemote: remotes.length > 0 };
  const [upstream, unpushed] = await Promise.all([
    upstreamOf(repository, `refs/heads/${branch}`).then(measure),
    changed === 0 &&
      repository.run(["rev-list", "--max-count=1", head, "--not", "--remotes", "--"]).then(({ text }) => text !== ""),
  ]);
  return { ...checkout, base, upstream, unpushed, hasRemote: true };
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
