// Git rewrites a checkout file by file, so a merge or a switch that is killed leaves some of each commit.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { withTemporaryFolder } from "../../system/leftovers.ts";
import type { GitContext } from "./context.ts";
import { applyFileChange, planFileChange } from "./file-changes.ts";
import { mapFiles, statsIn, versionIn } from "./file-versions.ts";
import { type Git, SLOW } from "./git.ts";
import { obstacleTo, refuseObstacles, removedBy } from "./obstacles.ts";
import { entriesOf, indexInfoOf, isSameFile, joinEntries, reversed, SUBMODULE, type TreeChange } from "./output.ts";
import { checkOutInto, diffTrees, headOf, stagedChanges } from "./trees.ts";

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

const isFile = ({ before, after }: TreeChange): boolean => before?.mode !== SUBMODULE && after?.mode !== SUBMODULE;

/** Plans a merge or switch, and refuses one that would overwrite a file of which Git has no copy. Call it in a job's planner. */
export async function planCheckoutMove(git: Git, root: string, from: string, to: string): Promise<CheckoutMove> {
  const changes = await diffTrees(git, root, from, to);
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty"];
  const uncommitted = new Set(
    entriesOf(await git.runWithoutHooks(root, status, SLOW)).map((entry) => entry.slice("XY ".length)),
  );
  const dirty = changes.map(({ path }) => path).filter((path) => uncommitted.has(path));
  // Git itself decides about the files that it tracks.
  refuseObstacles(
    root,
    changes.filter((change) => isFile(change) && !(change.after && uncommitted.has(change.path))),
  );
  const absent = new Set(changes.filter(({ path, before }) => before && !statsIn(root, path)).map(({ path }) => path));
  const listed = absent.size > 0 ? entriesOf(await git.runWithoutHooks(root, ["ls-files", "-t", "-z"], SLOW)) : [];
  const sparse = listed.flatMap((entry) =>
    entry.startsWith("S ") && absent.has(entry.slice(2)) ? entry.slice(2) : [],
  );
  return { root, from, to, dirty, sparse };
}

/** Whether the file is the one in `folder`, or the part of it that had been written. */
async function isStartOf(root: string, folder: string, path: string): Promise<boolean> {
  if (isSameFile(await versionIn(root, path), await versionIn(folder, path))) return true;
  if (!statsIn(root, path)?.isFile() || !statsIn(folder, path)?.isFile()) return false;
  const [part, whole] = await Promise.all([readFile(join(root, path)), readFile(join(folder, path))]);
  return whole.subarray(0, part.length).equals(part);
}

/** The files that Git had removed or begun to write. One that is anything else has been edited since. */
function touchedByGit(git: Git, root: string, changes: readonly TreeChange[]): Promise<TreeChange[]> {
  return withTemporaryFolder("rollback", async (scratch) => {
    const [old, fresh] = [join(scratch, "old"), join(scratch, "new")];
    await checkOutInto(git, root, changes.map(reversed), old);
    const isAsBefore = await mapFiles(changes, async ({ path }) =>
      isSameFile(await versionIn(root, path), await versionIn(old, path)),
    );
    const differing = changes.filter((_, at) => !isAsBefore[at]);
    await checkOutInto(
      git,
      root,
      differing.filter(({ path }) => statsIn(root, path)),
      fresh,
    );
    const isGits = await mapFiles(differing, async ({ path }) => !statsIn(root, path) || isStartOf(root, fresh, path));
    const touched = differing.filter((_, at) => isGits[at]).map(reversed);
    const removed = removedBy(touched);
    return touched.filter(({ path }) => statsIn(root, path) ?? obstacleTo(root, path, removed) === undefined);
  });
}

/** Puts the files and the index back as `from` has them. Files that have changed in a commit since then are left. */
export async function rollBackCheckoutMove(
  context: GitContext,
  { root, from, to, dirty, sparse }: CheckoutMove,
): Promise<void> {
  const { git, copies } = context;
  const committed = await diffTrees(git, root, from, await headOf(git, root));
  const [left, notCheckedOut] = [new Set([...dirty, ...committed.map(({ path }) => path)]), new Set(sparse)];
  const changes = (await diffTrees(git, root, from, to)).filter(({ path }) => !left.has(path));
  const files = changes.filter((change) => isFile(change) && !notCheckedOut.has(change.path));
  const touched = await touchedByGit(git, root, files);
  const { copy } = await planFileChange(copies, {
    root,
    title: "Rolled back an unfinished merge or switch",
    paths: touched.map(({ path }) => path),
    write: (folder) => checkOutInto(git, root, touched, folder),
  });
  if (copy !== undefined) await applyFileChange(context, copy);

  const wanted = new Map(changes.map(({ path, after }) => [path, after]));
  const staged = (await stagedChanges(git, root)).filter(
    ({ path, after }) => wanted.has(path) && isSameFile(after, wanted.get(path)),
  );
  await setIndexEntries(git, root, staged.map(reversed));
  const unmarked = staged.map(({ path }) => path).filter((path) => notCheckedOut.has(path));
  if (unmarked.length > 0)
    await git.runWithoutHooks(root, ["update-index", "--skip-worktree", "-z", "--stdin"], {
      input: joinEntries(unmarked),
    });
}

/** Sets each file in the checkout's own index to its `after`. */
export async function setIndexEntries(git: Git, root: string, changes: readonly TreeChange[]): Promise<void> {
  if (changes.length === 0) return;
  await git.runWithoutHooks(root, ["update-index", "-z", "--index-info"], { ...SLOW, input: indexInfoOf(changes) });
  // Until then, Git's plumbing would list these files as changed.
  await git.runWithoutHooks(root, ["update-index", "-q", "--unmerged", "--refresh"], { ...SLOW, also: [1] });
}
