// Moves a new worktree's branch to the work of the threads that it waited for. Their own branches and files stay as they are.
import { existsSync } from "node:fs";
import { counted, Refusal, type ThreadRow, threads } from "tau/kit";
import type { GitContext, Repository } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import type { ChainOptions } from "./protocol.ts";

const NAMED_CONFLICTS = 5;

interface Work {
  readonly title: string;
  readonly commit: string;
}

/** A checkout's commit, with one more on top of it for its uncommitted work. */
async function commitOfWork(source: Repository, title: string): Promise<string> {
  source.refuseDuringOperation((await source.gitFolders()).own);
  const head = await source.head();
  const tree = await source.withSnapshot((found) => found);
  const isClean = tree === (await source.run(["rev-parse", `${head}^{tree}`])).line;
  return isClean ? head : source.commitTree(tree, head, `Uncommitted work of “${title}”`);
}

async function workIn(
  { git }: GitContext,
  target: Repository,
  row: ThreadRow,
  branch: string | undefined,
): Promise<Work | undefined> {
  const repository = Folder.projectOf(target.root);
  const folder = [row.cwd, ...(row.addedFolders ?? [])].find((path) =>
    Folder.isWithin(Folder.projectOf(path), repository),
  );
  if (folder === undefined) return undefined;
  const root = await git.rootOf(folder);
  // It may be another repository inside this one.
  if (Folder.projectOf(root) !== repository) return undefined;
  const { title } = row;
  if (branch === undefined || root !== repository) return { title, commit: await commitOfWork(git.at(root), title) };
  // Its worktree has been removed. Its branch went too if it was merged, and what is uncommitted here is the user's.
  const kept = branch === undefined ? undefined : await target.commitAt(`refs/heads/${branch}`);
  return { title, commit: kept ?? (await git.at(root).head()) };
}

async function merge(target: Repository, ours: string, { title, commit }: Work): Promise<string> {
  const common = (await target.run(["merge-base", ours, commit], { also: [1] })).line;
  if (common === commit) return ours;
  if (common === ours) return commit;
  const { tree, conflicts } = await target.trialMerge(ours, commit);
  if (conflicts.length === 0) return target.commitTree(tree, [ours, commit], `Merge the work of “${title}”`);
  const more = conflicts.length - NAMED_CONFLICTS;
  const files = conflicts.slice(0, NAMED_CONFLICTS).join(", ") + (more > 0 ? ` and ${counted(more, "more file")}` : "");
  throw new Refusal(
    "failed",
    `The work of “${title}” conflicts with the rest in ${files}. Have one of the threads resolve that, and this one goes on.`,
  );
}

/** A folder that has its files already is left as it is: the prompt only waited. */
export async function takeOverWork(
  context: GitContext,
  thread: string,
  { after, keepsBase }: ChainOptions,
  signal: AbortSignal,
): Promise<void> {
  const { git, peer, jobs, worktrees } = context;
  const rows = await peer.ask(threads, "rows", { ids: [thread, ...after.map(({ id }) => id)] });
  const own = rows.find(({ id }) => id === thread);
  for (const folder of own ? [own.cwd, ...(own.addedFolders ?? [])] : []) {
    if (Folder.projectOf(folder) === folder) continue;
    const marker = await worktrees.checkoutMarkerOf(folder);
    if (!existsSync(marker)) continue;
    const target = git.at(await git.rootOf(folder));
    let commit = keepsBase ? (await target.base())?.commit : undefined;
    for (const { id, branch } of after) {
      const row = rows.find((found) => found.id === id);
      const work = row && (await workIn(context, target, row, branch));
      if (work) commit = commit === undefined ? work.commit : await merge(target, commit, work);
    }
    // The first turn checks the files out, so one atomic update of the branch is all that is needed.
    await jobs.withLock(target.root, async () => {
      signal.throwIfAborted();
      if (commit !== undefined && existsSync(marker)) await target.runWithoutHooks(["update-ref", "HEAD", commit]);
    });
  }
}
