import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import { GitContext } from "tau/kit/git";
import type { Git } from "tau/kit/host";
import * as z from "zod/mini";
import type { JobKind, KitHost } from "../common/host-api.ts";
import type { SentRepository } from "./protocol.ts";

const SLOW = { deadlineMs: 1_800_000 };
const BASES = "refs/tau/bases";

const guest = z.object({
  repository: z.string(),
  path: z.string(),
  base: z.string(),
  /** The trees that it had when it was made or last packed, and after a script since. */
  seen: z.array(z.string()),
  seenAt: z.optional(z.number()),
  /** The tree that was last packed. */
  work: z.optional(z.string()),
});
type Guest = z.infer<typeof guest>;

const addPlan = z.object({ worktree: GitContext.newWorktree });

function addJob(context: GitContext): JobKind<z.infer<typeof addPlan>> {
  return { name: "add-worktree", plan: addPlan, steps: [context.worktrees.addStep({ runsHooks: false })] };
}

export const guestJobs = (context: GitContext): JobKind[] => [addJob(context), context.remover.job];

/** Other hosts' repositories, and their worktrees here. Call it for one change at a time. */
export class Guests {
  readonly #context: GitContext;
  readonly #git: Git;
  readonly #store: KitHost["store"];
  readonly #folder: string;

  constructor(context: GitContext, store: KitHost["store"], folder: string) {
    this.#context = context;
    this.#git = context.git;
    this.#store = store;
    this.#folder = folder;
  }

  async knownCommits(device: string, repository: SentRepository): Promise<string[]> {
    const path = this.#pathOf(device, repository);
    if (!existsSync(join(path, ".git"))) return [];
    const query = ["for-each-ref", "--count=200", "--sort=-committerdate", "--format=%(objectname)", BASES];
    return (await this.#git.runWithoutHooks(path, query)).text.split("\n").filter(Boolean);
  }

  async make(device: string, folder: string, sent: SentRepository, base: string, bundle?: string): Promise<string> {
    const before = await this.#store.read(`${device}/${folder}`, guest);
    if (before) return before.path;
    await mkdir(this.#pathOf(device, sent), { recursive: true, mode: 0o700 });
    const repository = await realpath(this.#pathOf(device, sent));
    await this.#git.run(repository, ["init", "--quiet", `--object-format=${base.length > 40 ? "sha256" : "sha1"}`]);
    if (bundle !== undefined) await this.#git.runWithoutHooks(repository, ["bundle", "unbundle", bundle], SLOW);
    await this.#git.runWithoutHooks(repository, ["update-ref", `${BASES}/${base}`, base]);
    const request = {
      id: crypto.randomUUID(),
      doing: "making a worktree",
      lock: this.#context.worktrees.lockOf(repository),
    };
    const path = await this.#context.jobs.run(addJob(this.#context), request, async () => {
      const worktree = await this.#context.worktrees.plan(repository, crypto.randomUUID().slice(0, 8), base);
      return { plan: { worktree }, answer: worktree.path };
    });
    const tree = (await this.#git.runWithoutHooks(path, ["rev-parse", "HEAD^{tree}"])).text.trimEnd();
    await this.#store.write(`${device}/${folder}`, {
      repository,
      path,
      base,
      seen: [tree],
      seenAt: Date.now(),
    } satisfies Guest);
    return path;
  }

  async find(device: string, folder: string): Promise<Guest> {
    const found = await this.#store.read(`${device}/${folder}`, guest);
    if (!found || !existsSync(found.path)) throw new Refusal("failed", "Its worktree is gone from the other machine.");
    return found;
  }

  /** Commits on its branch, so that each later packing builds on this one. Gives that commit. */
  async commit(device: string, folder: string, message: string): Promise<string> {
    const found = await this.find(device, folder);
    const { path, seen } = found;
    const tree = await this.#treeOf(path);
    const [head = "", headTree = ""] = (
      await this.#git.runWithoutHooks(path, ["rev-parse", "HEAD", "HEAD^{tree}"])
    ).text.split("\n");
    // What only a script has left behind is not the agent's work, unless the agent has committed since.
    const [work = seen[0], last] = [found.work, seen.at(-1)];
    const own =
      work === headTree && last ? await this.#git.at(path).withoutScriptOutput({ work, seen: last, now: tree }) : tree;
    const commit = own === headTree ? head : await this.#git.at(path).commitTree(own, head, message);
    if (commit !== head) await this.#git.runWithoutHooks(path, ["reset", "--quiet", commit], SLOW);
    await this.#store.write(`${device}/${folder}`, { ...found, work: own, seen: [tree], seenAt: Date.now() });
    return commit;
  }

  async noteScript(device: string, folder: string): Promise<void> {
    const found = await this.find(device, folder);
    const seen = [...found.seen.slice(0, 1), await this.#treeOf(found.path)];
    await this.#store.write(`${device}/${folder}`, { ...found, seen, seenAt: Date.now() });
  }

  /** Its branch stays. The folder does too, if it is in use or anything in it has been edited. */
  async remove(device: string, folder: string): Promise<void> {
    const { path, seen: trees, seenAt: at = 0 } = await this.find(device, folder);
    if (await this.#context.remover.cleanUp(path, { thread: folder, trees, at }))
      await this.#store.write(`${device}/${folder}`, undefined);
  }

  #treeOf(path: string): Promise<string> {
    return this.#git.at(path).withSnapshot((tree) => tree);
  }

  #pathOf(device: string, { key, name }: SentRepository): string {
    return join(this.#folder, hash("sha256", `${device}/${key}`).slice(0, 12), name);
  }
}
