// Finds the lines that a checkout and the other threads' checkouts both change, committed or not. It writes nothing.
import { existsSync } from "node:fs";
import type { GitContext, Repository } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import { baseOf } from "./branches.ts";
import { type Hunk, hunksIn, shifted, touches, WHOLE_FILE } from "./changed-lines.ts";
import { mergedInto, threadsByCheckout } from "./overview.ts";
import type { Overlap, ThreadName } from "./protocol.ts";

/** The checkouts with the latest threads are compared, in this many files each. */
const MAX_CHECKOUTS = 20;
const MAX_FILES = 50;
/** More paths than this may not fit on a command line. */
const MAX_NAMED_FILES = 200;

interface Work {
  readonly repository: Repository;
  readonly head: string;
  /** The project's own checkout has none, and only its uncommitted changes count. */
  readonly base?: string;
}

async function forkOf({ repository, head, base }: Work, ...others: string[]): Promise<string> {
  if (base === undefined) return head;
  return (await repository.run(["merge-base", head, base, ...others], { also: [1] })).line || head;
}

/** The changed and the new files. With `among`, Git looks at those alone, and not at the whole checkout. */
async function filesOf(work: Work, among: readonly string[] = []): Promise<Set<string>> {
  const list = async (...args: string[]): Promise<string[]> => (await work.repository.runWithoutHooks(args)).entries;
  const fork = await forkOf(work);
  const [changed, added] = await Promise.all([
    list("diff-index", "--name-only", "-z", "--ignore-submodules=dirty", fork, "--", ...among),
    list("ls-files", "--others", "--exclude-standard", "-z", "--", ...among),
  ]);
  return new Set([...changed, ...added]);
}

async function hunksOf(repository: Repository, fork: string, path: string): Promise<Hunk[]> {
  const args = ["diff-index", "-p", "-U0", "--ignore-submodules=dirty", fork, "--", path];
  const { text } = await repository.runWithoutHooks(args);
  if (text !== "") return /^(Binary files|new file) /m.test(text) ? [WHOLE_FILE] : hunksIn(text);
  const isTracked = (await repository.run(["ls-tree", fork, "--", path])).text !== "";
  return isTracked ? [] : [WHOLE_FILE];
}

async function sharedLines(ours: Work, theirs: Work, paths: readonly string[]): Promise<Overlap["files"]> {
  // Commits that both have, as when one worktree was made from the other, belong to neither.
  const [ourFork, theirFork] = await Promise.all([forkOf(ours, theirs.head), forkOf(theirs, ours.head)]);
  const found: Overlap["files"] = [];
  for (const path of paths) {
    const between = ["diff-tree", "-r", "-p", "-U0", theirFork, ourFork, "--", path];
    const [own, other, since] = await Promise.all([
      hunksOf(ours.repository, ourFork, path),
      hunksOf(theirs.repository, theirFork, path),
      theirFork === ourFork ? [] : ours.repository.runWithoutHooks(between).then(({ text }) => hunksIn(text)),
    ]);
    const moved = other.map((hunk) => shifted(hunk, since));
    const shared = own.filter((hunk) => moved.some((candidate) => touches(hunk, candidate)));
    const lines = shared
      .filter((hunk) => hunk !== WHOLE_FILE)
      .map(({ newStart, newEnd }): [number, number] => [newStart, Math.max(newStart, newEnd - 1)]);
    if (shared.length > 0) found.push({ path, lines });
  }
  return found;
}

export async function overlapsOf(context: GitContext, root: string): Promise<Overlap[]> {
  const { git, worktrees } = context;
  const project = Folder.projectOf(root);
  const checkouts = (await worktrees.listAll(root)).filter(
    ({ path, head }) => Folder.projectOf(path) === project && /[^0]/.test(head) && existsSync(path),
  );
  if (checkouts.length < 2) return [];
  const workIn = async (path: string): Promise<Work | undefined> => {
    const [repository, head] = [git.at(path), checkouts.find((found) => found.path === path)?.head];
    if (!head) return undefined;
    const gitFolder = await worktrees.gitFolderOf(project, path);
    if (gitFolder && repository.operationIn(gitFolder)) return undefined;
    return { repository, head, base: (await baseOf(repository, gitFolder))?.ref };
  };
  const ours = await workIn(root);
  const ourFiles = ours && (await filesOf(ours));
  if (!ours || !ourFiles?.size) return [];
  const isSpent = async ({ repository, head, base }: Work): Promise<boolean> =>
    base !== undefined &&
    (await mergedInto(repository, head, base)) &&
    (await repository.runWithoutHooks(["status", "--porcelain", "--ignore-submodules=dirty"])).text === "";

  const threads = await threadsByCheckout(
    context,
    checkouts.map(({ path }) => path),
  );
  const compare = async ([path, [thread]]: [string, ThreadName[]]): Promise<Overlap[]> => {
    const theirs = await workIn(path);
    if (!theirs || !thread) return [];
    const theirFiles = await filesOf(theirs, ourFiles.size > MAX_NAMED_FILES ? [] : [...ourFiles]);
    const common = [...ourFiles.intersection(theirFiles)].slice(0, MAX_FILES);
    const files = common.length > 0 ? await sharedLines(ours, theirs, common) : [];
    // A branch that was squashed into its base still differs from where it left it.
    return files.length > 0 && !(await isSpent(theirs)) ? [{ thread, files }] : [];
  };
  const others = [...threads].filter(([other]) => other !== root).slice(0, MAX_CHECKOUTS);
  const overlaps = (await Promise.all(others.map(compare))).flat();
  return overlaps.length > 0 && (await isSpent(ours)) ? [] : overlaps;
}
