// Listing Tau's worktrees, and making one.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join, normalize, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod/mini";
import type { JobStep } from "../../../machines/protocol/job.ts";
import { messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import { unlessGone } from "../../system/folders.ts";
import { makeWorktreesFolder, projectOf } from "../../system/worktree-folders.ts";
import type { GitContext } from "./context.ts";
import { mapFiles, versionIn } from "./file-versions.ts";
import { type Git, GitError, SLOW } from "./git.ts";
import { blameHooks } from "./hooks.ts";
import { entriesOf, lineOf } from "./output.ts";
import { gitFoldersOf, removeStaleLocks } from "./stale-locks.ts";
import { filesAt, removeFolder } from "./uncommitted-files.ts";

export interface Worktree {
  path: string;
  head: string;
  branch?: string;
}

/** Lists the worktrees that Tau made of the repository that `cwd` is in. */
export async function listWorktrees(git: Git, cwd: string): Promise<Worktree[]> {
  const found: Worktree[] = [];
  for (const entry of entriesOf(await git.runWithoutHooks(cwd, ["worktree", "list", "--porcelain", "-z"]))) {
    if (entry.startsWith("worktree ")) found.push({ path: normalize(entry.slice("worktree ".length)), head: "" });
    const last = found.at(-1);
    if (last && entry.startsWith("HEAD ")) last.head = entry.slice("HEAD ".length);
    if (last && entry.startsWith("branch ")) last.branch = entry.slice("branch refs/heads/".length);
  }
  return found.filter(({ path }) => projectOf(path) !== path);
}

/** A job's lock for adding or removing a repository's worktrees. Git cannot do two of those at once. */
export const worktreesLock = (repository: string): string => `worktrees of ${repository}`;

/** Where Git keeps a worktree's index and head. It is found without the worktree's folder, which may be gone. */
export async function gitFolderOfWorktree(git: Git, repository: string, path: string): Promise<string | undefined> {
  const parent = join((await gitFoldersOf(git, repository)).common, "worktrees");
  const leadsThere = (folder: string): boolean => {
    const text = unlessGone(() => readFileSync(join(folder, "gitdir"), "utf8"));
    return text !== undefined && resolve(folder, lineOf({ text })) === join(path, ".git");
  };
  return (unlessGone(() => readdirSync(parent)) ?? []).map((name) => join(parent, name)).find(leadsThere);
}

/** The schema of a planned worktree, for a job's plan. */
export const newWorktree = z.object({
  repository: z.string(),
  path: z.string(),
  gitFolder: z.string(),
  commit: z.string(),
  branch: z.string(),
});
export type NewWorktree = z.infer<typeof newWorktree>;

/** Chooses a folder and a branch that are free, from `name` on. Call it in a job that has `worktreesLock`. */
export async function planWorktree(git: Git, repository: string, name: string, commit: string): Promise<NewWorktree> {
  const folder = makeWorktreesFolder(repository);
  const [{ common }, refs, worktrees] = await Promise.all([
    gitFoldersOf(git, repository),
    git.runWithoutHooks(repository, ["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]),
    listWorktrees(git, repository),
  ]);
  // A remote's names count too, since the branch may be pushed there.
  const names = refs.text.split("\n").map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "").toLowerCase());
  const prefix = names.includes("tau") ? "tau-" : "tau/";
  for (let copy = 1; ; copy++) {
    const path = join(folder, name + (copy > 1 ? `-${copy}` : ""));
    const [branch, gitFolder] = [prefix + basename(path), join(common, "worktrees", basename(path))];
    const isTaken =
      names.some((other) => `${other}/`.startsWith(`${branch.toLowerCase()}/`)) ||
      worktrees.some((other) => other.path === path) ||
      [path, gitFolder].some((place) => existsSync(place));
    if (!isTaken) return { repository, path, gitFolder, commit, branch };
  }
}

/** Somebody may have found the half-made worktree while Tau was not running, and written to it. */
async function saveStrayFiles(
  { git, copies }: GitContext,
  { repository, path: root, commit }: NewWorktree,
): Promise<void> {
  if (!existsSync(root) || !existsSync(repository)) return;
  const listed = entriesOf(await git.runWithoutHooks(repository, ["ls-tree", "-r", "-z", "--full-tree", commit], SLOW));
  const committed = new Set(listed.map((entry) => entry.replace(/^\d+ \w+ /, "")));
  const all = readdirSync(root, { withFileTypes: true }).map((entry) => entry.name + (entry.isDirectory() ? "/" : ""));
  const skips = (path: string): boolean => path === ".git" || path.endsWith("node_modules/");
  const stray = await mapFiles(await Array.fromAsync(filesAt(root, all, skips)), async (path) => {
    const version = path.endsWith("/") ? undefined : await versionIn(root, path);
    return version && !committed.has(`${version.oid}\t${path}`) ? [path] : [];
  });
  if (stray.flat().length > 0)
    await copies.save(`Removed the unfinished worktree ${basename(root)}`, root, stray.flat());
}

/** Returns the job step that makes a worktree. After a crash it is rolled back, since nobody has been told of the worktree. */
export function addWorktreeStep(
  context: GitContext,
  { runsHooks }: { runsHooks: boolean },
): JobStep<{ worktree?: NewWorktree }> {
  const { git } = context;
  return {
    async run({ worktree }, { resumed }) {
      if (!worktree) return;
      if (resumed) throw new Refusal("failed", "The worktree was not finished.");
      const { repository, branch, path, commit } = worktree;
      // It starts from the commit rather than its branch, so that a push never goes to the base's upstream.
      const args = ["worktree", "add", "-q", "-b", branch, path, commit];
      try {
        await git[runsHooks ? "run" : "runWithoutHooks"](repository, args, SLOW);
      } catch (error) {
        // Git removes the folder after any failure but this hook's.
        if (!(error instanceof GitError) || !existsSync(join(path, ".git"))) throw error;
        const blamed = await blameHooks(git, repository, ["post-checkout"], error);
        throw new Refusal("failed", stripVTControlCharacters(messageOf(blamed)));
      }
    },
    async undo({ worktree }, { resumed, startedAt }) {
      if (!worktree) return;
      const { repository, branch, path, gitFolder, commit } = worktree;
      if (resumed) await saveStrayFiles(context, worktree);
      // Not by `git worktree remove`, which cannot read a worktree that is half made.
      for (const folder of [path, gitFolder]) await removeFolder(folder);
      if (!existsSync(repository)) return;
      if (resumed) await removeStaleLocks(git, repository, startedAt);
      await git.runWithoutHooks(repository, ["update-ref", "-d", `refs/heads/${branch}`, commit], { also: [1, 128] });
    },
  };
}
