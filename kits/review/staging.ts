import { Patch, Refusal } from "tau/kit";
import { TreeChange } from "tau/kit/git";
import type { Git } from "tau/kit/host";
import { stagedPatch, unstagedPatch } from "./changes.ts";
import { patchOfHunk, splitsIntoHunks } from "./hunks.ts";
import type { FilePatch, Shown } from "./protocol.ts";
import type { Repository } from "./repository.ts";

const CONFLICT_MARKER = /^(<{7}|>{7}) /;

/** One character for each byte, so that a file in any encoding is patched exactly. */
const filesIn = (patch: Buffer): FilePatch[] => Patch.read(patch.toString("latin1"));

function stillAsShown(files: readonly FilePatch[], { path, version }: Shown): FilePatch {
  const file = files.find((found) => found.path === path && found.version === version);
  if (file) return file;
  throw new Refusal("invalid", `${path} has changed since it was shown, so nothing was done. Review it again.`);
}

export const pathsOf = ({ from, path }: Shown): string[] => (from === undefined ? [path] : [from, path]);

export async function unstagedAsShown(repository: Repository, shown: Shown): Promise<FilePatch> {
  return stillAsShown(filesIn((await unstagedPatch(repository, ...pathsOf(shown))).patch), shown);
}

export async function applyHunk(
  repository: Repository,
  file: FilePatch,
  index: number,
  flags: readonly ("--cached" | "--reverse")[],
  options?: Git.Options,
): Promise<void> {
  const hunk = file.hunks[index];
  if (!hunk || !splitsIntoHunks(file)) throw new Refusal("invalid", `${file.path} has no such hunk.`);
  // The diff was made without the repository's own filters, so its lines are not what Git would store.
  const [, , filter] = await repository.paths("check-attr", "-z", "filter", "--", file.path);
  if (filter !== "unspecified" && filter !== "unset")
    throw new Refusal(
      "invalid",
      `${file.path} goes through the Git filter "${filter}". Stage or revert the whole file instead.`,
    );
  const input = Buffer.from(patchOfHunk(file, hunk, flags.includes("--reverse") ? "new" : "old"), "latin1");
  await repository.runWithFilters(["apply", "--whitespace=nowarn", "--no-ignore-whitespace", ...flags], {
    ...options,
    input,
  });
}

/** Staging a file with a conflict tells Git that it is resolved. */
async function markResolved(repository: Repository, shown: Shown): Promise<void> {
  const files = filesIn((await unstagedPatch(repository, shown.path)).patch);
  // One that was resolved to this branch's side has no diff.
  const hunks = files.length === 0 && shown.version === "" ? [] : stillAsShown(files, shown).hunks;
  if (hunks.some(({ lines }) => lines.some(({ sign, text }) => sign === "+" && CONFLICT_MARKER.test(text))))
    throw new Refusal("invalid", `${shown.path} still has conflict markers.`);
  await stageFiles(repository, [shown.path]);
}

/** `git add` would take a folder that now has a deleted file's name, with all that is in it. */
async function stageFiles(repository: Repository, paths: readonly string[]): Promise<void> {
  await repository.runWithFilters(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
    slow: true,
    input: paths,
  });
}

export async function stage(repository: Repository, shown: Shown): Promise<void> {
  if ((await repository.conflicts()).includes(shown.path)) return markResolved(repository, shown);
  const file = await unstagedAsShown(repository, shown);
  if (shown.hunk === undefined) await stageFiles(repository, pathsOf(file));
  else await applyHunk(repository, file, shown.hunk, ["--cached"]);
}

export async function unstage(repository: Repository, shown: Shown): Promise<void> {
  const paths = pathsOf(shown);
  const file = stillAsShown(filesIn(await stagedPatch(repository, ...paths)), shown);
  if (shown.hunk === undefined)
    await repository.runWithFilters(["reset", "--quiet", await repository.head(), "--", ...paths]);
  else await applyHunk(repository, file, shown.hunk, ["--cached", "--reverse"]);
}

/** The paths of those files, provided that each is in the patch as it was shown. */
function pathsAsShown(patch: Buffer, files: readonly Shown[]): string[] {
  const present = Map.groupBy(filesIn(patch), ({ path }) => path);
  return files.flatMap((shown) => pathsOf(stillAsShown(present.get(shown.path) ?? [], shown)));
}

/** A file that has appeared since the list was shown is left out, and so is one with a conflict. */
export async function stageAll(repository: Repository, files: readonly Shown[]): Promise<void> {
  const [{ patch }, conflicts] = await Promise.all([unstagedPatch(repository), repository.conflicts()]);
  await stageFiles(repository, [...new Set(pathsAsShown(patch, files)).difference(new Set(conflicts))]);
}

/** A plain `git reset` would also end a merge that is in progress. */
export async function unstageAll(repository: Repository, files: readonly Shown[]): Promise<void> {
  const paths = new Set(pathsAsShown(await stagedPatch(repository), files));
  await repository.setIndexEntries(
    (await repository.stagedChanges()).filter(({ path }) => paths.has(path)).map(TreeChange.reversed),
  );
}
