// A worktree's clones of its submodules are deleted with it. Commits that only they have go to the project's copies first.
import { existsSync, readdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { unlessGone } from "../../system/folders.ts";
import type { Git } from "./git.ts";
import type { GitResult } from "./output.ts";
import { fetchLocally } from "./submodules.ts";

interface Worktree {
  readonly repository: string;
  readonly gitFolder: string;
}

interface UniqueCommits {
  readonly name: string;
  readonly clone: string;
  /** The project's copy of the submodule. */
  readonly copy: string;
  readonly tips: string[];
}

/** The Git folders below `modules`. A submodule's name may have slashes, and it may have submodules of its own. */
function clonesIn(folder: string): string[] {
  if (existsSync(join(folder, "HEAD")) && existsSync(join(folder, "objects")))
    return [folder, ...clonesIn(join(folder, "modules"))];
  const entries = unlessGone(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isDirectory()).flatMap(({ name }) => clonesIn(join(folder, name)));
}

/** The clone's own working folder may be gone. */
function askClone(git: Git, clone: string, args: readonly string[]): Promise<GitResult> {
  return git.runWithoutHooks(clone, args, { env: { GIT_DIR: clone, GIT_WORK_TREE: clone } });
}

const linesOf = ({ text }: GitResult): string[] => text.split("\n").filter(Boolean);

/** The newest commits of the clone's head, branches, tags and stashes that its remotes lack. */
async function unpushedTips(git: Git, clone: string): Promise<string[]> {
  const stashes = linesOf(await askClone(git, clone, ["rev-list", "--ignore-missing", "-g", "refs/stash", "--"]));
  const listed = await askClone(git, clone, ["rev-list", "--parents", "--all", ...stashes, "--not", "--remotes", "--"]);
  const commits = linesOf(listed).map((line) => line.split(" "));
  const parents = new Set(commits.flatMap((ids) => ids.slice(1)));
  return commits.flatMap(([id = ""]) => (parents.has(id) ? [] : id));
}

/** Lists the commits that would be lost with the worktree, and refuses if the project has no copy to keep them in. */
export async function uniqueCommits(git: Git, { repository, gitFolder }: Worktree): Promise<UniqueCommits[]> {
  const found: UniqueCommits[] = [];
  const modules = join(gitFolder, "modules");
  for (const clone of clonesIn(modules)) {
    const unpushed = await unpushedTips(git, clone);
    if (unpushed.length === 0) continue;
    const name = relative(modules, clone);
    const { own } = await git.at(repository).gitFolders();
    // A submodule that was added from an existing clone keeps its Git folder in its own folder.
    const copy = [join(own, "modules", name), join(repository, name, ".git")].find((folder) =>
      existsSync(join(folder, "HEAD")),
    );
    if (!copy)
      throw new Refusal(
        "invalid",
        `The submodule ${name} has commits that exist only in this worktree. Push them first.`,
      );
    const tips: string[] = [];
    for (const tip of unpushed) {
      const holders = await git.runWithoutHooks(copy, ["for-each-ref", "--count=1", `--contains=${tip}`], {
        env: { GIT_DIR: copy, GIT_WORK_TREE: copy },
        // Git ends with this code if it does not have the commit at all.
        also: [129],
      });
      if (holders.text === "") tips.push(tip);
    }
    if (tips.length > 0) found.push({ name, clone, copy, tips });
  }
  return found;
}

/** Puts those commits on branches named `tau-kept/<worktree>-<commit>` in the project's copies. It is safe to repeat. */
export async function keepUniqueCommits(git: Git, worktree: Worktree): Promise<void> {
  for (const { clone, copy, tips } of await uniqueCommits(git, worktree)) {
    const refspecs = tips.map(
      (tip) => `${tip}:refs/heads/tau-kept/${basename(worktree.gitFolder)}-${tip.slice(0, 10)}`,
    );
    await fetchLocally(git.at(copy), clone, refspecs, { GIT_DIR: copy, GIT_WORK_TREE: copy });
  }
}
