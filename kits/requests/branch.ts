// The Git side of publishing a thread's work: committing, taking in the forge's commits, and pushing.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Prompt, Refusal } from "tau/kit";
import type { GitContext, Repository } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import type { ThreadInfo } from "../common/api.ts";
import { commitEverything, LIKELY_SECRET, pushBranch } from "../review/host-api.ts";
import { fetchBranch, isAncestor, mergeJob } from "../workspace/host-api.ts";
import type { Place } from "./place.ts";

const MAX_SUBJECT_LENGTH = 72;

/** Fetches a branch of one of the place's remotes. Returns the name that it has here, and its commit. */
export async function fetched(
  context: GitContext,
  cwd: string,
  remote: string,
  branch: string,
): Promise<{ name: string; commit: string }> {
  const name = `${remote}/${branch}`;
  await fetchBranch(context, cwd, name);
  const commit = await context.git.at(cwd).commitAt(`refs/remotes/${name}`);
  if (!commit) throw new Refusal("not-found", `The branch ${name} could not be fetched.`);
  return { name, commit };
}

/** The files in which a request's commit conflicts with its base as that is now. The forge's own flag lags. */
export async function conflictOf(
  context: GitContext,
  cwd: string,
  place: Place,
  { base, head }: { base: string; head: string },
): Promise<{ source: string; files: string[] }> {
  const repository = context.git.at(cwd);
  const { name, commit } = await fetched(context, cwd, place.remotes.into, base);
  const ours =
    (await repository.commitAt(head)) ?? (await fetched(context, cwd, place.remotes.from, place.branch)).commit;
  return { source: name, files: (await repository.trialMerge(ours, commit)).conflicts };
}

/** Git LFS looks for the file in the folder, in the index and in the latest commit. */
async function hasLfsConfig(repository: Repository): Promise<boolean> {
  if (existsSync(join(repository.root, ".lfsconfig"))) return true;
  return (await repository.runWithoutHooks(["ls-files", "--with-tree=HEAD", "--", ".lfsconfig"])).text !== "";
}

/** The branch that is checked out in a thread's folder. */
export class ThreadBranch {
  readonly place: Place;
  /** Tau commits only in a worktree of its own, since any other checkout may hold the user's unrelated work. */
  readonly commits: boolean;
  readonly #context: GitContext;
  readonly #repository: Repository;
  readonly #info: ThreadInfo;
  /** A hook can run files that the agent has written, and it would run them with all of the user's rights. */
  readonly #skipsHooks: boolean;

  constructor(context: GitContext, root: string, place: Place, info: ThreadInfo) {
    this.place = place;
    this.commits = Folder.projectOf(info.cwd) !== info.cwd;
    this.#context = context;
    this.#repository = context.git.at(root);
    this.#info = info;
    this.#skipsHooks = Prompt.restricts(info.access);
  }

  head(): Promise<string> {
    return this.#repository.head();
  }

  async hasUncommittedChanges(untracked: "normal" | "no" = "normal"): Promise<boolean> {
    const status = ["status", "--porcelain", "--ignore-submodules=dirty", `--untracked-files=${untracked}`];
    return (await this.#repository.runWithoutHooks(status)).text !== "";
  }

  /** Whether the folder has commits, or changes to tracked files, that this commit lacks. */
  async hasMoreThan(commit: string): Promise<boolean> {
    return !(await this.#isAncestor("HEAD", commit)) || this.hasUncommittedChanges("no");
  }

  async commit(title = this.#info.title): Promise<void> {
    if (!this.commits) return;
    const cut = title.length > MAX_SUBJECT_LENGTH ? title.slice(0, MAX_SUBJECT_LENGTH).replace(/\s+\S*$/, "") : title;
    const { root } = this.#repository;
    const commit = { root, thread: this.#info.id, message: cut.toWellFormed(), skipsHooks: this.#skipsHooks };
    await commitEverything(this.#context, commit);
  }

  /** Names the commit and the state of the files together. */
  async version(): Promise<string> {
    return `${await this.head()} ${await this.#repository.withSnapshot((tree) => tree)}`;
  }

  /** For a push that nobody attends. The agent may have committed such a file itself, and even deleted it again. */
  async refuseSecrets(): Promise<void> {
    const secret = (await this.#unpushedFiles("--diff-filter=A")).find((path) => LIKELY_SECRET.test(path));
    if (secret)
      throw new Refusal(
        "invalid",
        `A commit adds ${secret}, which may hold a secret. Take it out of the branch's history, or push the branch yourself.`,
      );
  }

  async push(): Promise<void> {
    if (this.#skipsHooks) await this.#uploadLfsFiles();
    await pushBranch(this.#context.git, this.#repository.root, { skipsHooks: this.#skipsHooks });
  }

  /** Takes in what others have pushed to the branch. `common` is a commit that both sides have had. */
  async catchUp(common: string | undefined): Promise<void> {
    const { branch, remotes } = this.place;
    const { name, commit } = await fetched(this.#context, this.#repository.root, remotes.from, branch);
    if (await this.#isAncestor(commit, "HEAD")) return;
    // A merge would bring back the commits that one side has dropped.
    if (common && !((await this.#isAncestor(common, commit)) && (await this.#isAncestor(common, "HEAD"))))
      throw new Refusal(
        "invalid",
        `The history of ${branch} was rewritten here or on ${remotes.from}, and Tau never force-pushes. Bring the two in line yourself.`,
      );
    await this.#merge(name, commit);
  }

  /** Fetches the base, and says whether the branch has all of its commits. */
  async contains(base: string): Promise<boolean> {
    const { commit } = await fetched(this.#context, this.#repository.root, this.place.remotes.into, base);
    return this.#isAncestor(commit, "HEAD");
  }

  async mergeBase(base: string): Promise<void> {
    const { name, commit } = await fetched(this.#context, this.#repository.root, this.place.remotes.into, base);
    await this.#merge(name, commit);
  }

  /** The files that are changed by commits that no remote has. A merge counts with what none of its parents had. */
  async #unpushedFiles(filter: string): Promise<string[]> {
    const commits = await this.#repository.runWithoutHooks(["rev-list", "HEAD", "--not", "--remotes", "--"]);
    const changes = ["diff-tree", "--stdin", "-r", "-c", "--root", "--no-commit-id", "--name-only", "-z", filter];
    return (await this.#repository.runWithoutHooks(changes, { input: commits.text, slow: true })).entries;
  }

  /** Git LFS otherwise does this from a hook. */
  async #uploadLfsFiles(): Promise<void> {
    const { line: isSetUp } = await this.#repository.run(["config", "--get-regexp", "^filter\\.lfs\\."], { also: [1] });
    if (!isSetUp || (await this.#unpushedFiles("-G^oid sha256:[0-9a-f]{64}$")).length === 0) return;
    // A .lfsconfig can name any server, so the upload runs in the project's checkout, which the agent cannot change.
    const { git } = this.#context;
    const project = git.at(await git.rootOf(Folder.projectOf(this.#info.cwd)));
    if (!this.commits && (await hasLfsConfig(project)))
      throw new Refusal(
        "invalid",
        "A thread with restricted access could have changed this checkout's .lfsconfig. Check it, and push the branch yourself.",
      );
    const { remotes, branch } = this.place;
    await project.runWithoutHooks(["lfs", "push", "--", remotes.from, `refs/heads/${branch}`], { slow: true });
  }

  /** A commit that was never fetched is nobody's ancestor or descendant. */
  async #isAncestor(older: string, newer: string): Promise<boolean> {
    const [commit, of] = await Promise.all([older, newer].map((name) => this.#repository.commitAt(name)));
    return commit !== undefined && of !== undefined && isAncestor(this.#repository, commit, of);
  }

  async #merge(name: string, commit: string): Promise<void> {
    const [context, repository] = [this.#context, this.#repository];
    const request = { id: crypto.randomUUID(), doing: `merging ${name}`, checkout: repository.root };
    await context.jobs.run(mergeJob(context), request, async () => {
      const [head, { own: gitFolder }] = await Promise.all([repository.head(), repository.gitFolders()]);
      repository.refuseDuringOperation(gitFolder);
      const { tree, conflicts } = await repository.trialMerge(head, commit);
      if (conflicts.length > 0)
        throw new Refusal("invalid", `${name} conflicts with this branch in ${conflicts.slice(0, 5).join(", ")}.`);
      const move = await context.moves.plan(repository.root, head, tree);
      if (move.dirty.length > 0)
        throw new Refusal("invalid", `${name} cannot be merged over the uncommitted changes in ${move.dirty[0]}.`);
      const merge = { gitFolder, head: commit, message: `Merge ${name} into ${this.place.branch}`, fastForwards: true };
      return { plan: { ...move, ...merge, skipsHooks: this.#skipsHooks }, answer: undefined };
    });
  }
}
