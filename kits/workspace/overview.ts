// The list of a repository's worktrees, with what is needed to decide which of them can go.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { listThreads, messageOf, threads } from "tau/kit";
import type { GitContext, Repository } from "tau/kit/git";
import { Folder, runProgram } from "tau/kit/host";
import { baseOf, distanceTo, isAncestor, localBranchFor, upstreamOf } from "./branches.ts";
import { readStatus } from "./checkout.ts";
import type { ThreadName, Worktree } from "./protocol.ts";

const AT_ONCE = 4;
const SIZE_DEADLINE_MS = 120_000;

/** The threads that work in each of those checkouts or in a folder of it. The latest come first, of both. */
export async function threadsByCheckout(
  { peer }: GitContext,
  roots: readonly string[],
): Promise<Map<string, ThreadName[]>> {
  const inRepository = [...new Set(roots.map(Folder.projectOf))];
  const known = (await peer.ask(threads, "projects", {})).map(({ path }) => path);
  const projects = new Set([
    ...inRepository,
    ...known.filter((path) => inRepository.some((root) => Folder.isWithin(path, root))),
  ]);
  const lists = await Promise.all([...projects].map((cwd) => listThreads(peer, { cwd, children: true, added: true })));
  const rows = new Map(lists.flat().map((row) => [row.id, row]));
  const found = new Map<string, ThreadName[]>();
  for (const { id, title, cwd, addedFolders = [] } of [...rows.values()].toSorted((a, b) => b.updatedAt - a.updatedAt))
    for (const root of roots.filter((path) => [cwd, ...addedFolders].some((folder) => Folder.isWithin(folder, path))))
      found.set(root, [...(found.get(root) ?? []), { id, title }]);
  return found;
}

/** Whether the base has the work of `head`, here or on its remote: as the same commits, or squashed or rebased. */
export async function mergedInto(repository: Repository, head: string, base: string): Promise<boolean> {
  const counterpart = base.startsWith("refs/heads/")
    ? (await upstreamOf(repository, base))?.ref
    : await localBranchFor(repository, base);
  for (const ref of counterpart ? [base, counterpart] : [base]) {
    if (await isAncestor(repository, head, ref)) return true;
    // It ends with 1 for a conflict, and with 128 for unrelated histories. No merge driver of the repository is run.
    const drivers = await repository.run(
      ["config", "--local", "--name-only", "--get-regexp", "^merge\\..*\\.driver$"],
      { also: [1] },
    );
    const blanks = drivers.text.split("\n").flatMap((key) => (key ? ["-c", `${key}=false`] : []));
    const merged = await repository.runWithoutHooks([...blanks, "merge-tree", "--write-tree", ref, head], {
      also: [1, 128],
    });
    if (merged.code === 0 && merged.line === (await repository.run(["rev-parse", `${ref}^{tree}`])).line) return true;
  }
  return false;
}

/** A worktree without a commit of its own is part of its base too, but its thread has not finished anything. */
function hasCommitted(gitFolder: string): boolean {
  const log = join(gitFolder, "logs", "HEAD");
  return existsSync(log) && /\t(commit|cherry-pick|revert|am)\b/.test(readFileSync(log, "utf8"));
}

type Listed = Pick<Worktree, "path" | "head" | "branch">;

async function describe({ git, worktrees }: GitContext, { path, head }: Listed): Promise<Partial<Worktree>> {
  const project = git.at(Folder.projectOf(path));
  const gitFolder = await worktrees.gitFolderOf(project.root, path);
  if (!gitFolder) return {};
  const isThere = existsSync(path);
  const [checkout, base] = await Promise.all([
    isThere ? readStatus(git, path, gitFolder) : undefined,
    baseOf(git.at(path), gitFolder),
  ]);
  const distance = base && (await distanceTo(project, head, base));
  const hasWork = hasCommitted(gitFolder) || (distance?.ahead ?? 0) > 0;
  const merged =
    base !== undefined && hasWork && (distance?.ahead === 0 || (await mergedInto(project, head, base.ref)));
  return {
    changed: checkout?.changed ?? 0,
    base: distance,
    merged,
    problem: isThere ? undefined : "Its folder is gone.",
  };
}

export async function listWorktrees(context: GitContext, cwd: string): Promise<Worktree[]> {
  const listed = await context.worktrees.list(cwd);
  const used = await threadsByCheckout(
    context,
    listed.map(({ path }) => path),
  );
  const rows = listed.map((found): Worktree => ({
    ...found,
    threads: used.get(found.path) ?? [],
    changed: 0,
    merged: false,
  }));
  const waiting = rows.values();
  const work = async (): Promise<void> => {
    // One damaged worktree must not hide the others.
    for (const row of waiting)
      Object.assign(row, await describe(context, row).catch((error: unknown) => ({ problem: messageOf(error) })));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return rows;
}

/** In bytes on the disk. It is `null` if the folder is gone, or where there is no `du`. */
export async function sizeOf(path: string): Promise<number | null> {
  const { stdout } = await runProgram(["du", "-sk", "--", path], { deadlineMs: SIZE_DEADLINE_MS });
  const kilobytes = /^\d+/.exec(stdout)?.[0];
  return kilobytes === undefined ? null : Number(kilobytes) * 1024;
}
