// Moves a worktree's branch to the work of the threads that it waited for. Their own branches and files stay as they are.
import { existsSync } from "node:fs";
import { counted, Refusal, threads } from "tau/kit";
import type { GitContext, Repository } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import type { ThreadRow } from "../common/api.ts";
import { LIKELY_SECRET } from "../review/host-api.ts";
import { mergeJob } from "../workspace/host-api.ts";
import type { ChainOptions } from "./protocol.ts";

const NAMED_FILES = 5;

interface Work {
  readonly title: string;
  readonly commit: string;
}

function listed(paths: readonly string[]): string {
  const more = paths.length - NAMED_FILES;
  return paths.slice(0, NAMED_FILES).join(", ") + (more > 0 ? ` and ${counted(more, "more file")}` : "");
}

/** A checkout's commit, with one more on top of it for its uncommitted work. */
async function commitOfWork(source: Repository, title: string): Promise<string> {
  source.refuseDuringOperation((await source.gitFolders()).own);
  const head = await source.head();
  const tree = await source.withSnapshot((found) => found);
  const changes = await source.diffTrees(head, tree);
  // Nobody sees this commit before it may be pushed.
  const secret = changes.find(({ path, before }) => !before && LIKELY_SECRET.test(path));
  if (secret)
    throw new Refusal(
      "failed",
      `The new file ${secret.path} of “${title}” may hold a secret. Have that thread commit it or have Git ignore it, and this one goes on.`,
    );
  return changes.length === 0 ? head : source.commitTree(tree, head, `Uncommitted work of “${title}”`);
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
  // It may be another repository inside this one, or the same worktree.
  if (Folder.projectOf(root) !== repository || root === target.root) return undefined;
  const { title } = row;
  if (branch === undefined || root !== repository) return { title, commit: await commitOfWork(git.at(root), title) };
  // Its worktree has been removed. Its branch went too if it was merged, and what is uncommitted here is the user's.
  const kept = await target.commitAt(`refs/heads/${branch}`);
  return { title, commit: kept ?? (await git.at(root).head()) };
}

async function merge(target: Repository, ours: string, { title, commit }: Work): Promise<string> {
  const common = (await target.run(["merge-base", ours, commit], { also: [1] })).line;
  if (common === commit) return ours;
  if (common === ours) return commit;
  const { tree, conflicts } = await target.trialMerge(ours, commit);
  if (conflicts.length === 0) return target.commitTree(tree, [ours, commit], `Merge the work of “${title}”`);
  throw new Refusal(
    "failed",
    `The work of “${title}” conflicts with the rest in ${listed(conflicts)}. Have one of the threads resolve that, and this one goes on.`,
  );
}

/** Moves a worktree that has its files to a commit that contains its own. Its uncommitted work stays. */
async function fastForward(
  context: GitContext,
  target: Repository,
  commit: string,
  signal: AbortSignal,
): Promise<void> {
  const { root } = target;
  const doing = "taking over the work of other threads";
  await context.jobs.run(mergeJob(context), { id: crypto.randomUUID(), doing, checkout: root }, async () => {
    const { own: gitFolder } = await target.gitFolders();
    target.refuseDuringOperation(gitFolder);
    const move = await context.moves.plan(root, await target.head(), commit);
    if (move.dirty.length > 0)
      throw new Refusal(
        "failed",
        `Its uncommitted changes to ${listed(move.dirty)} are in the way of the others' work. Commit them, then stop and resume the thread.`,
      );
    signal.throwIfAborted();
    // A hook could run a file that a sandboxed thread has written.
    const how = { fastForwards: "only", skipsHooks: true } as const;
    return { plan: { ...move, ...how, gitFolder, head: commit, message: doing }, answer: undefined };
  });
}

/** The project's own checkout is left as it is, and so is a worktree that has its files, unless `merges` is set. */
export async function takeOverWork(
  context: GitContext,
  thread: string,
  { after, keepsBase, merges }: ChainOptions,
  signal: AbortSignal,
): Promise<void> {
  const { git, peer, jobs, worktrees } = context;
  const rows = await peer.ask(threads, "rows", { ids: [thread, ...after.map(({ id }) => id)] });
  const own = rows.find(({ id }) => id === thread);
  for (const folder of own ? [own.cwd, ...(own.addedFolders ?? [])] : []) {
    if (Folder.projectOf(folder) === folder) continue;
    const marker = await worktrees.checkoutMarkerOf(folder);
    const hasFiles = !existsSync(marker);
    if (hasFiles && !merges) continue;
    const target = git.at(await git.rootOf(folder));
    const head = await target.head();
    let commit = merges ? head : keepsBase ? (await target.base())?.commit : undefined;
    for (const { id, branch } of after) {
      const row = rows.find((found) => found.id === id);
      const work = row && (await workIn(context, target, row, branch));
      if (work) commit = commit === undefined ? work.commit : await merge(target, commit, work);
    }
    if (commit === undefined || commit === head) continue;
    if (hasFiles) {
      await fastForward(context, target, commit, signal);
      continue;
    }
    // The first turn checks the files out, so one atomic update of the branch is all that is needed.
    await jobs.withLock(target.root, async () => {
      signal.throwIfAborted();
      if (existsSync(marker)) await target.runWithoutHooks(["update-ref", "HEAD", commit]);
    });
  }
}
