// Git rewrites a checkout file by file, so a merge or a switch that is killed leaves some of each commit.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { withTemporaryFolder } from "../../system/leftovers.ts";
import type { FileChanges } from "./file-changes.ts";
import { mapFiles, statsIn, versionIn } from "./file-versions.ts";
import type { Git } from "./git.ts";
import { obstacleTo, refuseObstacles, removedBy } from "./obstacles.ts";
import { FILE_MODES, isSameFile, reversed, type TreeChange } from "./output.ts";
import type { Repository } from "./repository.ts";

/**
 * The schema of a planned merge or switch. `from` and `to` are trees or commits, and `dirty` are the files among their
 * differences that had uncommitted changes.
 */
export const checkoutMove = z.object({
  root: z.string(),
  from: z.string(),
  to: z.string(),
  dirty: z.array(z.string()),
  /** Those that a sparse checkout leaves out of the folder. */
  sparse: z.array(z.string()),
});
export type CheckoutMove = z.infer<typeof checkoutMove>;

const isFile = ({ before, after }: TreeChange): boolean =>
  before?.mode !== FILE_MODES.submodule && after?.mode !== FILE_MODES.submodule;

/** Whether the file is the one in `folder`, or the part of it that had been written. */
async function isStartOf(root: string, folder: string, path: string): Promise<boolean> {
  if (isSameFile(await versionIn(root, path), await versionIn(folder, path))) return true;
  if (!statsIn(root, path)?.isFile() || !statsIn(folder, path)?.isFile()) return false;
  const [part, whole] = await Promise.all([readFile(join(root, path)), readFile(join(folder, path))]);
  return whole.subarray(0, part.length).equals(part);
}

/** The files that Git had removed or begun to write. A file in any other state has been edited since. */
function touchedByGit(repository: Repository, changes: readonly TreeChange[]): Promise<TreeChange[]> {
  const { root } = repository;
  return withTemporaryFolder("rollback", async (scratch) => {
    const [old, fresh] = [join(scratch, "old"), join(scratch, "new")];
    await repository.checkOutInto(changes.map(reversed), old);
    const isAsBefore = await mapFiles(changes, async ({ path }) =>
      isSameFile(await versionIn(root, path), await versionIn(old, path)),
    );
    const differing = changes.filter((_, at) => !isAsBefore[at]);
    await repository.checkOutInto(
      differing.filter(({ path }) => statsIn(root, path)),
      fresh,
    );
    const isGits = await mapFiles(differing, async ({ path }) => !statsIn(root, path) || isStartOf(root, fresh, path));
    const touched = differing.filter((_, at) => isGits[at]).map(reversed);
    const removed = removedBy(touched);
    return touched.filter(({ path }) => statsIn(root, path) ?? obstacleTo(root, path, removed) === undefined);
  });
}

/** Guards a merge or a switch that Git itself makes. */
export class CheckoutMoves {
  readonly #git: Git;
  readonly #files: FileChanges;

  constructor(git: Git, files: FileChanges) {
    this.#git = git;
    this.#files = files;
  }

  /** Plans a merge or switch, and refuses one that would overwrite a file of which Git has no copy. Call it in a job's planner. */
  async plan(root: string, from: string, to: string): Promise<CheckoutMove> {
    const repository = this.#git.at(root);
    const changes = await repository.diffTrees(from, to);
    const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty"];
    const uncommitted = new Set(
      (await repository.runWithoutHooks(status, { slow: true })).entries.map((entry) => entry.slice("XY ".length)),
    );
    const dirty = changes.map(({ path }) => path).filter((path) => uncommitted.has(path));
    // Git itself decides about the files that it tracks.
    refuseObstacles(
      root,
      changes.filter((change) => isFile(change) && !(change.after && uncommitted.has(change.path))),
    );
    const absent = new Set(
      changes.filter(({ path, before }) => before && !statsIn(root, path)).map(({ path }) => path),
    );
    const listed =
      absent.size > 0 ? (await repository.runWithoutHooks(["ls-files", "-t", "-z"], { slow: true })).entries : [];
    const sparse = listed.flatMap((entry) =>
      entry.startsWith("S ") && absent.has(entry.slice(2)) ? entry.slice(2) : [],
    );
    return { root, from, to, dirty, sparse };
  }

  /** Puts the files and the index back as `from` has them. Files that have changed in a commit since then are left. */
  async rollBack({ root, from, to, dirty, sparse }: CheckoutMove): Promise<void> {
    const repository = this.#git.at(root);
    const committed = await repository.diffTrees(from, await repository.head());
    const [left, notCheckedOut] = [new Set([...dirty, ...committed.map(({ path }) => path)]), new Set(sparse)];
    const changes = (await repository.diffTrees(from, to)).filter(({ path }) => !left.has(path));
    const files = changes.filter((change) => isFile(change) && !notCheckedOut.has(change.path));
    const touched = await touchedByGit(repository, files);
    const { copy } = await this.#files.plan({
      root,
      title: "Rolled back an unfinished merge or switch",
      paths: touched.map(({ path }) => path),
      write: (folder) => repository.checkOutInto(touched, folder),
    });
    if (copy !== undefined) await this.#files.apply(copy);

    const wanted = new Map(changes.map(({ path, after }) => [path, after]));
    const staged = (await repository.stagedChanges()).filter(
      ({ path, after }) => wanted.has(path) && isSameFile(after, wanted.get(path)),
    );
    await repository.setIndexEntries(staged.map(reversed));
    const unmarked = staged.map(({ path }) => path).filter((path) => notCheckedOut.has(path));
    if (unmarked.length > 0)
      await repository.runWithoutHooks(["update-index", "--skip-worktree", "-z", "--stdin"], {
        input: unmarked,
      });
  }
}
