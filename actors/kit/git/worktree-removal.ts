// The one way in which Tau removes a worktree. What no commit has is kept as a saved copy, except for build output.
import { existsSync, readdirSync, statSync } from "node:fs";
import { link, mkdir, rename } from "node:fs/promises";
import { basename, dirname, join, normalize } from "node:path";
import * as z from "zod/mini";
import { listThreads } from "../../../machines/client/link/watching.ts";
import type { JobKind } from "../../../machines/protocol/job.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { threads } from "../../../machines/protocol/threads.ts";
import { counted } from "../../../machines/words.ts";
import { isWithin } from "../../system/folders.ts";
import { projectOf } from "../../system/worktree-folders.ts";
import { writeBase } from "./base.ts";
import type { GitContext } from "./context.ts";
import { copyFiles, mapFiles, modeOf, statsIn } from "./file-versions.ts";
import type { Git } from "./git.ts";
import { FILE_MODES } from "./output.ts";
import { CHECKOUT_MARKER } from "./repository.ts";
import { newCopyId } from "./saved-copies.ts";
import { keepUniqueCommits, uniqueCommits } from "./submodule-commits.ts";
import { isFilled } from "./submodules.ts";
import { filesAt, isBuildOutput, type Leftovers, leftoversOf, removeFolder } from "./uncommitted-files.ts";

const removalPlan = z.object({
  path: z.string(),
  repository: z.string(),
  gitFolder: z.string(),
  head: z.string(),
  branch: z.optional(z.string()),
  base: z.optional(z.string()),
  keepsBranch: z.boolean(),
  copy: z.string(),
});
type RemovalPlan = z.infer<typeof removalPlan>;

interface WorktreeInspection extends Omit<RemovalPlan, "copy">, Leftovers {
  /** Those with commits that only this worktree has. */
  readonly submodules: string[];
}

const isCheckedOut = (gitFolder: string): boolean => !existsSync(join(gitFolder, CHECKOUT_MARKER));

/** No status shows these, so a saved copy would miss them. */
async function refuseHiddenWork(git: Git, path: string, gitFolder: string): Promise<void> {
  const files = (await git.runWithoutHooks(path, ["ls-files", "-v", "--stage", "-z"])).entries.map((entry) => ({
    entry,
    name: entry.slice(entry.indexOf("\t") + 1),
  }));
  const hidden = files.find(({ entry, name }) => /^[a-zS]/.test(entry) && existsSync(join(path, name)));
  if (hidden)
    throw new Refusal(
      "invalid",
      `Git is set to ignore changes to ${hidden.name} (assume-unchanged or skip-worktree). Undo that first.`,
    );
  for (const { entry, name } of files) {
    const folder = join(path, name);
    if (!entry.startsWith(FILE_MODES.submodule, 2) || !existsSync(folder) || readdirSync(folder).length === 0) continue;
    const own = isFilled(folder) && normalize((await git.run(folder, ["rev-parse", "--absolute-git-dir"])).line);
    if (!own || !isWithin(own, join(gitFolder, "modules")) || !entry.startsWith("H"))
      throw new Refusal("invalid", `The submodule folder ${name} contains files. Move them elsewhere first.`);
    git.at(folder).refuseDuringOperation(own);
    await refuseHiddenWork(git, folder, gitFolder);
  }
}

/**
 * Refuses a worktree that holds work which a saved copy could not keep. `path` is its root, and may be gone. Its branch
 * goes with it only if Tau named it, and the project's branch, its own base or the commit `base` has all of its commits.
 */
async function inspectWorktree(
  { git, worktrees }: GitContext,
  path: string,
  base?: string,
): Promise<WorktreeInspection> {
  const repository = projectOf(path);
  const worktree = (await worktrees.list(repository)).find((found) => found.path === path);
  const gitFolder = worktree && (await worktrees.gitFolderOf(repository, path));
  if (!worktree || !gitFolder) throw new Refusal("invalid", `${path} is not one of Tau's worktrees.`);
  const { branch, head } = worktree;
  const isThere = existsSync(path);
  if (existsSync(join(gitFolder, "locked")))
    throw new Refusal("invalid", "This worktree is locked. Run `git worktree unlock` on it first.");
  if (isThere && isCheckedOut(gitFolder)) {
    git.at(path).refuseDuringOperation(gitFolder);
    await refuseHiddenWork(git, path, gitFolder);
  }
  const submodules = (await uniqueCommits(git, { repository, gitFolder })).map(({ name }) => name);

  const isHeldBy = async (...refs: string[]): Promise<boolean> =>
    (await git.runWithoutHooks(repository, ["rev-list", "-1", "--ignore-missing", head, "--not", ...refs, "--"]))
      .text === "";
  if (!branch && head !== base && !(await isHeldBy("--branches", "--tags", "--remotes")))
    throw new Refusal("invalid", "This worktree has commits on a detached HEAD. Put them on a branch first.");
  const target = (await git.run(repository, ["symbolic-ref", "--quiet", "HEAD"], { also: [1] })).line;
  const remembered = (await git.at(repository).base(gitFolder))?.ref;
  const holders = [target, remembered ?? ""].filter((ref) => ref.startsWith("refs/") && ref !== `refs/heads/${branch}`);
  const isSpent = /^tau[/-]/.test(branch ?? "") && (head === base || (await isHeldBy(...holders)));
  const leftovers = isThere
    ? await leftoversOf(git.at(path), isCheckedOut(gitFolder))
    : { uncommitted: [], ignored: [] };
  return {
    path,
    repository,
    gitFolder,
    head,
    branch,
    base: remembered,
    keepsBranch: !isSpent,
    submodules,
    ...leftovers,
  };
}

/** The folder is renamed first. That is atomic, and nothing can be saved into it afterwards by its old path. */
const asidePath = ({ path, copy }: RemovalPlan): string => `${path}.removed-${copy}`;

async function saveLeftovers({ git, copies }: GitContext, plan: RemovalPlan): Promise<void> {
  const { copy: id, path: root, repository, head, branch, base } = plan;
  const aside = asidePath(plan);
  if (!existsSync(aside)) return;
  const { uncommitted, ignored } = await leftoversOf(git.at(aside), isCheckedOut(plan.gitFolder));
  // Only what the removal's dialog named as build output is left out. A `build` folder further down may be anything.
  const kept = [...uncommitted, ...ignored.filter((path) => !isBuildOutput(aside, path))];
  const { paths = [], emptyFolders } = Object.groupBy(await Array.fromAsync(filesAt(aside, kept)), (path) =>
    path.endsWith("/") ? "emptyFolders" : "paths",
  );
  if (paths.length === 0) return;
  const before = join(await copies.begin(id), "before");
  const files = await mapFiles(new Set(paths), async (path) => {
    const [stats, from, to] = [statsIn(aside, path), join(aside, path), join(before, path)];
    if (!stats) return { path };
    await mkdir(dirname(to), { recursive: true });
    // The original is about to be deleted, so on the same disk a hard link is enough, whatever its size.
    if (stats.isFile() && stats.nlink === 1 && stats.dev === statSync(before).dev) await link(from, to);
    else await copyFiles([{ from, to }]);
    return { path, before: { mode: modeOf(stats), oid: "" } };
  });
  const title = `Removed the worktree ${basename(root)}`;
  await copies.writeDraft({
    id,
    at: Date.now(),
    title,
    root,
    files,
    emptyFolders,
    worktree: { repository, head, branch, base },
  });
  await copies.publish(id);
}

function removalJob(context: GitContext): JobKind<RemovalPlan> {
  const { git, peer, copies } = context;
  return {
    name: "remove-worktree",
    plan: removalPlan,
    steps: [
      {
        async run(plan, { resumed }) {
          if (existsSync(asidePath(plan)) || !existsSync(plan.path)) return;
          // Somebody may have gone on working there since.
          if (resumed) throw new Refusal("failed", "The worktree was not removed.");
          await rename(plan.path, asidePath(plan));
        },
        undo: (plan) => (existsSync(asidePath(plan)) ? rename(asidePath(plan), plan.path) : undefined),
      },
      {
        async run(plan) {
          await keepUniqueCommits(git, plan);
          await saveLeftovers(context, plan);
        },
        undo: ({ copy }) => copies.remove(copy),
      },
      {
        async run({ path, repository }) {
          await peer.ask(threads, "relocate", { from: path, to: repository }).catch(Refusal.ignore("not-found"));
        },
      },
      {
        async run(plan, { resumed, startedAt }) {
          const { repository, gitFolder, branch, head, keepsBranch } = plan;
          for (const folder of [gitFolder, asidePath(plan)]) await removeFolder(folder);
          if (!existsSync(repository)) return;
          if (resumed) await git.at(repository).removeStaleLocks(startedAt);
          await writeBase(git.at(repository), gitFolder);
          if (!branch || keepsBranch) return;
          if ((await git.at(repository).commitAt(`refs/heads/${branch}`)) !== head) return;
          // A branch that Git or a hook refuses to delete does not fail the removal.
          await git.run(repository, ["branch", "-D", branch], { also: [1, 128] });
        },
      },
    ],
  };
}

/** How Tau last saw a worktree that it may clean up by itself. */
export interface LastSeen {
  /** The only thread that may have its folder there. */
  readonly thread: string;
  /** The trees that its files may make up. */
  readonly trees: readonly string[];
  readonly at: number;
  /** A branch that is still at this commit goes too. */
  readonly base?: string;
}

/** Removes worktrees, each in a job. */
export class WorktreeRemover {
  /** A kit that removes worktrees gives this to `jobKinds`. */
  readonly job: JobKind<RemovalPlan>;
  readonly #context: GitContext;

  constructor(context: GitContext) {
    this.#context = context;
    this.job = removalJob(context);
  }

  /** Works out what `remove` would do: which ignored paths it would save, and which it takes for build output. */
  async preview(
    path: string,
  ): Promise<{ branch?: string; keepsBranch: boolean; saved: string[]; buildOutput: string[]; submodules: string[] }> {
    const { branch, keepsBranch, ignored, submodules } = await this.#inspectClean(path);
    const { saved = [], buildOutput = [] } = Object.groupBy(ignored, (name) =>
      isBuildOutput(path, name) ? "buildOutput" : "saved",
    );
    return { branch, keepsBranch, saved, buildOutput, submodules };
  }

  /** Removes a clean worktree, and saves its ignored files. `id` is the id of the user's command. */
  remove(path: string, id: string): Promise<void> {
    return this.#run(id, path, () => this.#inspectClean(path));
  }

  /**
   * Removes a worktree unasked, unless anything in it has been edited or is in use. Returns whether it is gone.
   * `tearDown` is called first, but only for a worktree that is to go. What it writes there becomes a saved copy.
   */
  async cleanUp(path: string, seen: LastSeen, tearDown?: () => Promise<void>): Promise<boolean> {
    const { git, peer } = this.#context;
    if (!existsSync(path)) return true;
    const inspectUnused = async (): Promise<WorktreeInspection> => {
      const rows = await listThreads(peer, { cwd: projectOf(path), children: true, added: true });
      if (
        rows.some(
          ({ id, cwd, addedFolders = [] }) =>
            id !== seen.thread && [cwd, ...addedFolders].some((folder) => isWithin(folder, path)),
        )
      )
        throw new Refusal("busy", "Another thread uses it.");
      return inspectWorktree(this.#context, path, seen.base);
    };
    const inspectUnedited = async (): Promise<WorktreeInspection> => {
      const found = await inspectUnused();
      const isEdited = isCheckedOut(found.gitFolder)
        ? (await git.at(path).isEditedSince(seen.at)) ||
          !seen.trees.includes(await git.at(path).withSnapshot((tree) => tree))
        : found.ignored.length > 0;
      if (isEdited) throw new Refusal("busy", "It has been edited.");
      return found;
    };
    try {
      if (tearDown) await inspectUnedited().then(tearDown);
      await this.#run(crypto.randomUUID(), path, tearDown ? inspectUnused : inspectUnedited);
      return true;
    } catch (error) {
      if (Refusal.is(error, "busy", "invalid")) return false;
      throw error;
    }
  }

  async #inspectClean(path: string): Promise<WorktreeInspection> {
    const found = await inspectWorktree(this.#context, path);
    const { length } = found.uncommitted;
    if (length === 0) return found;
    const files = `${counted(length, "file")} ${length === 1 ? "has" : "have"}`;
    throw new Refusal("invalid", `${files} uncommitted changes in this worktree. Commit or discard them first.`);
  }

  #run(id: string, path: string, inspect: () => Promise<WorktreeInspection>): Promise<void> {
    const doing = `removing the worktree ${basename(path)}`;
    const request = { id, doing, checkout: path, lock: this.#context.worktrees.lockOf(projectOf(path)) };
    return this.#context.jobs.run(this.job, request, async () => ({
      plan: removalPlan.parse({ ...(await inspect()), copy: newCopyId() }),
      answer: undefined,
    }));
  }
}
