import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join, relative, normalize } from "node:path";
import { Refusal } from "tau/kit";
import { type Git, type KitHost, makeWorktreesFolder, projectOf } from "tau/kit/host";
import * as z from "zod/mini";
import { CHECKING_OUT, entriesOf, lineOf, listBranches, requireCheckout } from "./checkout.ts";
import { nameFrom } from "./naming.ts";
import type { Worktree } from "./protocol.ts";

/** Stored before Git is asked, so that a start that is repeated after a crash finds what the first one left. */
const attempt = z.object({
  project: z.string(),
  base: z.string(),
  commit: z.string(),
  path: z.string(),
  branch: z.string(),
  whole: z.boolean(),
});
type Attempt = z.infer<typeof attempt>;
const ATTEMPTS = "worktree/";

export interface Start {
  readonly thread: string;
  readonly cwd: string;
  readonly text: string;
  readonly base?: string;
}

/** Those that Tau made of the repository that `cwd` is in. */
export async function listWorktrees(git: Git, cwd: string): Promise<Worktree[]> {
  const found: Worktree[] = [];
  for (const entry of entriesOf(await git.look(cwd, ["worktree", "list", "--porcelain", "-z"]))) {
    if (entry.startsWith("worktree ")) found.push({ path: normalize(entry.slice("worktree ".length)), head: "" });
    const last = found.at(-1);
    if (last && entry.startsWith("HEAD ")) last.head = entry.slice("HEAD ".length);
    if (last && entry.startsWith("branch ")) last.branch = entry.slice("branch refs/heads/".length);
  }
  return found.filter(({ path }) => projectOf(path) !== path);
}

/** Makes threads' worktrees. Call it for one at a time, or two could take the same name. */
export class WorktreeMaker {
  readonly #git: Git;
  readonly #store: Pick<KitHost["store"], "readAll" | "write">;

  constructor(git: Git, store: Pick<KitHost["store"], "readAll" | "write">) {
    this.#git = git;
    this.#store = store;
  }

  /** Gives the folder of the worktree that stands for `cwd`. */
  async make({ thread, cwd, text, base = "HEAD" }: Start): Promise<string> {
    const { root, repository = root, head } = await requireCheckout(this.#git, cwd);
    const attempts = await this.#store.readAll(ATTEMPTS, attempt);
    const before = attempts.get(thread);
    const inside = relative(root, cwd);
    if (before?.whole && before.project === cwd && before.base === base && existsSync(before.path))
      return join(before.path, inside);
    if (before && !before.whole) await this.#discard(thread, before);
    attempts.delete(thread);

    if (!head && base === "HEAD")
      throw new Refusal("invalid", `${root} has no commit yet, and a worktree starts from one. Commit first.`);
    const verify = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${base}^{commit}`];
    const commit = lineOf(await this.#git.run(root, verify, { also: [1] }));
    if (!/^\w+$/.test(commit)) throw new Refusal("invalid", `There is no branch or commit ${base} in ${root}.`);

    const next = { project: cwd, base, commit, whole: false, ...(await this.#freePlace(repository, text, attempts)) };
    await this.#store.write(ATTEMPTS + thread, next);
    try {
      // From the commit rather than its branch, so that a push never goes to the base's upstream.
      await this.#git.run(repository, ["worktree", "add", "-q", "-b", next.branch, next.path, commit], CHECKING_OUT);
      await mkdir(join(next.path, inside), { recursive: true });
    } catch (error) {
      await this.#discard(thread, next);
      throw error;
    }
    await this.#store.write(ATTEMPTS + thread, { ...next, whole: true });
    return join(next.path, inside);
  }

  /** One with changes or commits stays: it may be from a thread of that id that has been deleted since. */
  async discardOf(thread: string): Promise<void> {
    const made = (await this.#store.readAll(ATTEMPTS, attempt)).get(thread);
    if (!made || !existsSync(made.path)) return;
    const { changed, head } = await requireCheckout(this.#git, made.path);
    if (changed === 0 && head === made.commit) await this.#discard(thread, made);
  }

  async forget(path: string): Promise<void> {
    for (const [thread, made] of await this.#store.readAll(ATTEMPTS, attempt))
      if (made.path === path) await this.#store.write(ATTEMPTS + thread, undefined);
  }

  async #freePlace(
    repository: string,
    prompt: string,
    attempts: Map<string, Attempt>,
  ): Promise<Pick<Attempt, "path" | "branch">> {
    const folder = makeWorktreesFolder(repository);
    const branches = await listBranches(this.#git, repository);
    // A remote's names count too, since the branch may be pushed there.
    const names = branches.map(({ name, remote }) => (remote ? name.replace(/^[^/]+\//, "") : name).toLowerCase());
    const paths = [...attempts.values(), ...(await listWorktrees(this.#git, repository))].map(({ path }) => path);
    const prefix = names.includes("tau") ? "tau-" : "tau/";
    for (let copy = 1; ; copy++) {
      const name = nameFrom(prompt) + (copy > 1 ? `-${copy}` : "");
      const [path, branch] = [join(folder, name), prefix + name];
      const isTaken = names.some((other) => `${other}/`.startsWith(`${branch}/`));
      if (!isTaken && !paths.includes(path) && !existsSync(path)) return { path, branch };
    }
  }

  /** No thread has been given this one, so it holds nobody's work. */
  async #discard(thread: string, { project, path, branch, commit }: Attempt): Promise<void> {
    await rm(path, { recursive: true, force: true });
    // Git may not have got as far as either.
    const also = [1, 128];
    await this.#git.look(project, ["worktree", "remove", "--force", "--force", path], { also });
    await this.#git.look(project, ["update-ref", "-d", `refs/heads/${branch}`, commit], { also });
    await this.#store.write(ATTEMPTS + thread, undefined);
  }
}
