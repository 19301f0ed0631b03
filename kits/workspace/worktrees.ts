import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { messageOf, Refusal } from "tau/kit";
import { GitContext } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import * as z from "zod/mini";
import type { JobKind, KitHost } from "../common/host-api.ts";
import { baseToRemember } from "./branches.ts";
import { checkoutRootOf, notInRepository } from "./checkout.ts";
import { fetchBranch, trackBranch } from "./fetch.ts";
import { nameFrom } from "./naming.ts";

/** The worktree that a thread was given, so that a repeat of its start gets the same one. */
const given = z.object({
  project: z.string(),
  base: z.string(),
  commit: z.string(),
  path: z.string(),
  /** The branch was there before, and may hold commits that nothing else has. */
  branchExists: z.optional(z.boolean()),
  /** When it was finished. */
  at: z.optional(z.number()),
});
const ASSIGNED_PREFIX = "worktree/";

/** Without `worktree`, the thread has its folder already. */
const creationPlan = z.object({
  thread: z.string(),
  project: z.string(),
  base: z.string(),
  folder: z.string(),
  worktree: z.optional(GitContext.newWorktree),
});

export interface Start {
  readonly thread: string;
  readonly cwd: string;
  readonly text: string;
  readonly base?: string;
  /** The repository of `cwd`, if that is an added folder. */
  readonly added?: string;
  /** A remote's branch to check out, in place of a new one. */
  readonly existing?: { readonly branch: string; readonly remote: string };
}

export class WorktreeMaker {
  readonly job: JobKind<z.infer<typeof creationPlan>>;
  readonly #context: GitContext;
  readonly #store: KitHost["store"];

  constructor(context: GitContext, store: KitHost["store"]) {
    this.#context = context;
    this.#store = store;
    this.job = {
      name: "add-worktree",
      plan: creationPlan,
      steps: [
        context.worktrees.addStep({ runsHooks: true, empty: true }),
        {
          async run({ thread, project, base, folder, worktree }) {
            await mkdir(folder, { recursive: true });
            if (!worktree) return;
            const { commit, path, branchExists } = worktree;
            await store.write(ASSIGNED_PREFIX + thread, { project, base, commit, path, branchExists, at: Date.now() });
          },
          undo: ({ thread, worktree }) => worktree && store.write(ASSIGNED_PREFIX + thread, undefined),
        },
      ],
    };
  }

  /** Adds an empty worktree, so that the size of the repository does not matter. Returns its folder that corresponds to `cwd`. */
  async make({ thread: id, cwd, text, base = "HEAD", added, existing }: Start): Promise<string> {
    // A thread's id has no space.
    const thread = added === undefined ? id : `${id} ${added}`;
    const { git, jobs } = this.#context;
    const root = (await checkoutRootOf(git, cwd)) ?? notInRepository(cwd);
    const madeBefore = async (): Promise<string | undefined> => {
      const before = await this.#store.read(ASSIGNED_PREFIX + thread, given);
      const isSame = before?.at && before.project === cwd && before.base === base && existsSync(before.path);
      return isSame ? before.path : undefined;
    };
    if (base !== "HEAD" && !(await madeBefore()))
      await fetchBranch(this.#context, root, base).catch(async (error: unknown) => {
        if (!(await git.at(root).commitAt(base))) throw error;
        throw new Refusal(
          "failed",
          `${messageOf(error)}\nTo start from what was last fetched, use refs/remotes/${base} as the base.`,
        );
      });
    if (existing && !(await madeBefore())) await trackBranch(this.#context, root, existing);
    const repository = Folder.projectOf(root);
    const request = {
      id: crypto.randomUUID(),
      doing: "making a worktree",
      lock: this.#context.worktrees.lockOf(repository),
    };
    const planIn = (path: string, worktree?: z.infer<typeof GitContext.newWorktree>) => {
      const folder = join(path, relative(root, cwd));
      return { plan: { thread, project: cwd, base, folder, worktree }, answer: folder };
    };
    return jobs.run(this.job, request, async () => {
      const before = await madeBefore();
      if (before) return planIn(before);
      const commit = await git.at(root).commitAt(base);
      if (!commit && base === "HEAD")
        throw new Refusal("invalid", `${root} has no commit yet, and a worktree starts from one. Commit first.`);
      if (!commit) throw new Refusal("invalid", `There is no branch or commit ${base} in ${root}.`);
      const remembered = await baseToRemember(git.at(root), base, commit);
      const worktree = await this.#context.worktrees.plan(repository, nameFrom(text), commit, remembered);
      if (!existing) return planIn(worktree.path, worktree);
      const { branch } = existing;
      const head = (await git.at(root).commitAt(`refs/heads/${branch}`)) ?? commit;
      return planIn(worktree.path, { ...worktree, branch, commit: head, branchExists: true });
    });
  }

  /** One with changes or commits stays: it may be from a thread of that id that has been deleted since. */
  async discardOf(thread: string): Promise<void> {
    const { git } = this.#context;
    for (const [key, { path, commit, branchExists, at = 0 }] of await this.#store.readAll(ASSIGNED_PREFIX, given)) {
      if (key.split(" ")[0] !== thread || !existsSync(path)) continue;
      const trees = [(await git.run(path, ["rev-parse", `${commit}^{tree}`])).line];
      const seen = { thread, trees, at, base: branchExists ? undefined : commit };
      if (await this.#context.remover.cleanUp(path, seen)) await this.forget(path);
    }
  }

  /** The folder of a worktree that its thread was given. In a monorepo, that is where its settings apply. */
  async folderIn(path: string): Promise<string> {
    const made = [...(await this.#store.readAll(ASSIGNED_PREFIX, given))].find(([, found]) => found.path === path);
    return made ? join(path, relative(Folder.projectOf(path), Folder.projectOf(made[1].project))) : path;
  }

  /** Call it when a worktree has been removed, and before another takes its place. */
  async forget(path: string): Promise<void> {
    for (const [thread, made] of await this.#store.readAll(ASSIGNED_PREFIX, given))
      if (made.path === path) await this.#store.write(ASSIGNED_PREFIX + thread, undefined);
  }
}
