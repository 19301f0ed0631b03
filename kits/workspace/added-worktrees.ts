// A worktree thread gets a worktree of each repository that is added to it.
import { mkdir } from "node:fs/promises";
import { join, relative } from "node:path";
import type { GitContext } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import { checkoutRootOf } from "./checkout.ts";
import type { WorktreeMaker } from "./worktrees.ts";

interface Request {
  readonly thread: string;
  readonly cwd: string;
  readonly text: string;
  /** The folders that the thread has so far. */
  readonly beside: readonly string[];
}

/** Returns the thread's counterpart of `cwd`, and whether that is in a new worktree, which still has to be set up. */
export async function makeAddedWorktree(
  { git }: GitContext,
  maker: WorktreeMaker,
  { thread, cwd, text, beside }: Request,
): Promise<{ folder: string; isNew: boolean } | undefined> {
  const root = await checkoutRootOf(git, cwd);
  if (root === undefined) return undefined;
  const repository = Folder.projectOf(root);
  for (const other of beside.filter((folder) => Folder.projectOf(folder) !== folder)) {
    // Two folders of one repository share its worktree.
    const worktree = await checkoutRootOf(git, other);
    if (worktree === undefined || Folder.projectOf(worktree) !== repository) continue;
    const folder = join(worktree, relative(root, cwd));
    await mkdir(folder, { recursive: true });
    return { folder, isNew: false };
  }
  return { folder: await maker.make({ thread, cwd, text, added: repository }), isNew: true };
}
