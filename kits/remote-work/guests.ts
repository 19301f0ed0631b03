import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { Refusal, type SentRepository } from "tau/kit";
import { commitTree, type Git, type KitHost, makeWorktreesFolder, withSnapshot } from "tau/kit/host";
import * as z from "zod/mini";

const SLOW = { deadlineMs: 1_800_000 };
const BASES = "refs/tau/bases";

const guest = z.object({
  repository: z.string(),
  path: z.string(),
  base: z.string(),
  /** The trees that it had when it was made or last packed, and after a script since. */
  seen: z.array(z.string()),
});
type Guest = z.infer<typeof guest>;

/** Other machines' repositories, and their worktrees here. Call it for one change at a time. */
export class Guests {
  readonly #git: Git;
  readonly #store: KitHost["store"];
  readonly #folder: string;

  constructor(git: Git, store: KitHost["store"], folder: string) {
    this.#git = git;
    this.#store = store;
    this.#folder = folder;
  }

  async knownCommits(device: string, repository: SentRepository): Promise<string[]> {
    const path = this.#pathOf(device, repository);
    if (!existsSync(join(path, ".git"))) return [];
    const query = ["for-each-ref", "--count=200", "--sort=-committerdate", "--format=%(objectname)", BASES];
    return (await this.#git.look(path, query)).text.split("\n").filter(Boolean);
  }

  async make(device: string, folder: string, sent: SentRepository, base: string, bundle?: string): Promise<string> {
    const before = await this.#store.read(`${device}/${folder}`, guest);
    if (before) return before.path;
    await mkdir(this.#pathOf(device, sent), { recursive: true, mode: 0o700 });
    const repository = await realpath(this.#pathOf(device, sent));
    await this.#git.run(repository, ["init", "--quiet", `--object-format=${base.length > 40 ? "sha256" : "sha1"}`]);
    if (bundle !== undefined) await this.#git.look(repository, ["bundle", "unbundle", bundle], SLOW);
    await this.#git.look(repository, ["update-ref", `${BASES}/${base}`, base]);
    // A name of its own each time, since a crash may have left half a worktree.
    const name = crypto.randomUUID().slice(0, 8);
    const path = join(makeWorktreesFolder(repository), name);
    await this.#git.look(repository, ["worktree", "add", "--quiet", "-b", `tau/${name}`, path, base], SLOW);
    const tree = (await this.#git.look(path, ["rev-parse", "HEAD^{tree}"])).text.trimEnd();
    await this.#store.write(`${device}/${folder}`, { repository, path, base, seen: [tree] } satisfies Guest);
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
    const [head = "", headTree = ""] = (await this.#git.look(path, ["rev-parse", "HEAD", "HEAD^{tree}"])).text.split(
      "\n",
    );
    // What only a script has left behind is not the agent's work.
    if (seen.includes(tree) && seen.includes(headTree)) return head;
    const commit = tree === headTree ? head : await commitTree(this.#git, path, tree, head, message);
    await this.#git.look(path, ["reset", "--quiet", commit], SLOW);
    await this.#store.write(`${device}/${folder}`, { ...found, seen: [tree] });
    return commit;
  }

  async noteScript(device: string, folder: string): Promise<void> {
    const found = await this.find(device, folder);
    const seen = [...found.seen.slice(0, 1), await this.#treeOf(found.path)];
    await this.#store.write(`${device}/${folder}`, { ...found, seen });
  }

  /** Its branch stays. Says whether the folder went. */
  async remove(device: string, folder: string): Promise<boolean> {
    const { repository, path, seen } = await this.find(device, folder);
    if (!seen.includes(await this.#treeOf(path))) return false;
    await this.#git.look(repository, ["worktree", "remove", "--force", path], SLOW);
    await this.#store.write(`${device}/${folder}`, undefined);
    return true;
  }

  #treeOf(path: string): Promise<string> {
    return withSnapshot(this.#git, path, (tree) => tree);
  }

  #pathOf(device: string, { key, name }: SentRepository): string {
    return join(this.#folder, hash("sha256", `${device}/${key}`).slice(0, 12), name);
  }
}
