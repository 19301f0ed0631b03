// Git gives each worktree its own clone of a submodule, below `modules` in the worktree's Git folder. Tau makes that
// clone from the project's copy, which needs no network and includes commits that have not been pushed.
import { existsSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { withGitCryptOf } from "./git-crypt.ts";
import type { Git } from "./git.ts";
import type { GitOptions } from "./invocation.ts";
import { FILE_MODES, GitError } from "./output.ts";
import type { Repository } from "./repository.ts";

type Progress = Pick<GitOptions, "signal" | "said">;

/** The working folder that the source's config names may be gone. */
const UPLOAD_PACK = "--upload-pack=git --work-tree=. upload-pack";
const LOCAL_ONLY = { GIT_ALLOW_PROTOCOL: "file" };

export const isFilled = (folder: string): boolean => existsSync(join(folder, ".git"));

/** The paths of the submodules in the index, without those that a sparse checkout leaves out. */
export async function submodulesOf(repository: Repository, env?: GitOptions["env"]): Promise<string[]> {
  const { entries } = await repository.runWithoutHooks(["ls-files", "-t", "--stage", "-z"], { slow: true, env });
  return entries
    .filter((entry) => entry.startsWith(`H ${FILE_MODES.submodule}`))
    .map((entry) => entry.slice(entry.indexOf("\t") + 1));
}

/** Copies commits from another repository on this disk. Each refspec starts with a commit's id. */
export async function fetchLocally(
  into: Repository,
  source: string,
  refspecs: readonly string[],
  env?: GitOptions["env"],
): Promise<void> {
  const options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"];
  // Only version 2 of the protocol hands out a commit that no ref names.
  const fetch = ["-c", "protocol.version=2", "fetch", ...options, UPLOAD_PACK];
  await into.runWithoutHooks([...fetch, "--", source, ...refspecs], { slow: true, env: { ...env, ...LOCAL_ONLY } });
}

async function namesByPath(repository: Repository): Promise<Map<string, string>> {
  const query = ["config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"];
  const { entries } = await repository.run(query, { also: [1] });
  return new Map(
    entries.map((entry) => {
      const [key = "", ...path] = entry.split("\n");
      return [path.join("\n"), key.slice("submodule.".length, -".path".length)];
    }),
  );
}

/** Makes a clone of the project's copy look like a clone of that copy's own remote. */
async function adoptRemote(clone: Repository, source: Repository): Promise<void> {
  const urlIn = async (repository: Repository): Promise<string> =>
    (await repository.run(["config", "remote.origin.url"], { also: [1] })).line;
  const [current, url] = await Promise.all([urlIn(clone), urlIn(source)]);
  if (current !== source.root || url === "") return;
  const branches = "+refs/remotes/origin/*:refs/remotes/origin/*";
  await clone.runWithoutHooks(["fetch", "--quiet", "--prune", "--no-recurse-submodules", "origin", branches], {
    slow: true,
    env: LOCAL_ONLY,
  });
  await clone.run(["config", "remote.origin.url", url]);
}

async function cloneSubmodule(
  repository: Repository,
  { name, path, gitFolder, source }: Record<"name" | "path" | "gitFolder" | "source", string>,
  progress: Progress,
): Promise<void> {
  const update = async (option: string, options: GitOptions): Promise<void> => {
    // An attempt that ended before its checkout has left nothing of value.
    for (const leftover of [gitFolder, join(repository.root, path, ".git")])
      await rm(leftover, { recursive: true, force: true });
    const args = ["submodule", "update", "--checkout", option, "--", `:(literal)${path}`];
    await repository.run(args, { ...options, slow: true });
  };
  progress.said?.(`Checking out the submodule ${path}…\n`);
  if (!isFilled(source)) return update("--init", progress);
  const fromSource = {
    ...LOCAL_ONLY,
    GIT_CONFIG_COUNT: "2",
    GIT_CONFIG_KEY_0: `submodule.${name}.url`,
    GIT_CONFIG_VALUE_0: source,
    GIT_CONFIG_KEY_1: `submodule.${name}.active`,
    GIT_CONFIG_VALUE_1: "true",
  };
  await withGitCryptOf(repository.git.at(source), async (env) => {
    try {
      await update("--no-fetch", { signal: progress.signal, env: { ...env, ...fromSource } });
    } catch (error) {
      // The project's copy may lack the commit.
      if (!(error instanceof GitError)) throw error;
      await update("--init", { ...progress, env });
    }
  });
}

/**
 * Fills the empty submodules of the checkout `root`, and theirs in turn. One that the checkout `project` has and
 * leaves empty stays empty. It is safe to repeat after a crash.
 */
export async function fillSubmodules(git: Git, root: string, project: string, progress: Progress = {}): Promise<void> {
  if (!existsSync(join(root, ".gitmodules"))) return;
  const repository = git.at(root);
  const [paths, names, { own }] = await Promise.all([
    submodulesOf(repository),
    namesByPath(repository),
    repository.gitFolders(),
  ]);
  for (const path of paths) {
    const [name, folder, source] = [names.get(path), join(root, path), join(project, path)];
    if (name === undefined || (existsSync(source) && !isFilled(source))) continue;
    const gitFolder = join(own, "modules", name);
    if (name.split(/[/\\]/).some((part) => ["", ".", ".."].includes(part)))
      throw new Refusal("invalid", `The submodule ${path} has a name that Git does not allow.`);
    const isEmpty = !existsSync(folder) || readdirSync(folder).every((entry) => entry === ".git");
    if (isEmpty && !existsSync(join(gitFolder, "index")) && !existsSync(join(folder, ".git", "HEAD")))
      await cloneSubmodule(repository, { name, path, gitFolder, source }, progress);
    if (!isFilled(folder)) continue;
    if (isFilled(source)) await adoptRemote(git.at(folder), git.at(source));
    await fillSubmodules(git, folder, source, progress);
  }
}

/**
 * After a checkout has moved between two trees, moves each submodule that was at its old commit to its new one. A
 * missing commit is taken from the checkout `other`, or else from the submodule's remote.
 */
export async function moveSubmodules(
  git: Git,
  { root, from, to }: Record<"root" | "from" | "to", string>,
  { other, isWorktree }: { other: string; isWorktree: boolean },
): Promise<void> {
  for (const { path, before, after } of await git.at(root).diffTrees(from, to)) {
    const [submodule, source] = [git.at(join(root, path)), git.at(join(other, path))];
    if (after?.mode !== FILE_MODES.submodule || !before || !isFilled(submodule.root)) continue;
    if ((await submodule.commitAt("HEAD")) !== before.oid) continue;
    const isIn = async (repository: Repository): Promise<boolean> =>
      isFilled(repository.root) && (await repository.commitAt(after.oid)) !== undefined;
    // An agent can write the config of a worktree's submodule, so the remote is contacted from the project's copy.
    const online = isWorktree ? source : submodule;
    if (!(await isIn(submodule)) && !(await isIn(source)) && isFilled(online.root))
      await online.run(["fetch", "--quiet"], { slow: true });
    if (!(await isIn(submodule))) await fetchLocally(submodule, source.root, [after.oid]);
    await submodule.runWithoutHooks(["checkout", "--quiet", "--no-overwrite-ignore", "--detach", after.oid], {
      slow: true,
    });
    const move = { root: submodule.root, from: before.oid, to: after.oid };
    await moveSubmodules(git, move, { other: source.root, isWorktree });
  }
}
