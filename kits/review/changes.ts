// Git's plumbing makes these diffs: `git diff` would write to the index, and follow the user's display settings.
import { join } from "node:path";
import { Patch, Refusal } from "tau/kit";
import type { BranchChanges, WorkingChanges } from "./protocol.ts";
import { canRead, intendToAdd, MAX_UNTRACKED, mayHoldRenames, withUntracked } from "./renames.ts";
import type { Repository } from "./repository.ts";

/** The staged and the unstaged patch travel in one message, as UTF-8. */
const MAX_PATCH_MB = 15;
/** Git reports a file above `bigFileThreshold` as binary. */
const SETTINGS = ["core.quotePath=true", "diff.suppressBlankEmpty=false", "core.bigFileThreshold=8m"].flatMap(
  (setting) => ["-c", setting],
);
const FORMAT = ["--patch", "--full-index", "--ita-invisible-in-index", "--ignore-submodules=dirty"];

async function diff(
  repository: Repository,
  [command, ...args]: readonly [string, ...string[]],
  env?: NodeJS.ProcessEnv,
): Promise<Buffer> {
  return (await repository.runWithoutHooks([...SETTINGS, command, ...FORMAT, ...args], { env })).bytes;
}

/** Shows them as new files. They are added to a temporary index, so the user's stays as it is. */
async function diffOfUntracked(repository: Repository, untracked: readonly string[]): Promise<Buffer> {
  if (untracked.length === 0) return Buffer.alloc(0);
  return repository.withScratchIndex(async ({ env }) => {
    await intendToAdd(repository, untracked, env);
    return diff(repository, ["diff-files"], env);
  });
}

function deletedIn(patch: Buffer): string[] {
  if (!patch.includes("\ndeleted file mode ")) return [];
  return Patch.read(patch.toString()).flatMap(({ status, path }) => (status === "deleted" ? path : []));
}

async function diffWithUntracked(
  repository: Repository,
  args: readonly [string, ...string[]],
  paths: readonly string[],
): Promise<{ patch: Buffer; leftOut: number }> {
  const [tracked, untracked] = await Promise.all([
    diff(repository, [...args, "--", ...paths]),
    repository.untracked(...paths),
  ]);
  if (untracked.length > MAX_UNTRACKED) return { patch: tracked, leftOut: untracked.length };
  const shown = untracked.filter((path) => canRead(join(repository.root, path)));
  const patch =
    shown.length > 0 && mayHoldRenames(deletedIn(tracked), shown)
      ? await withUntracked(repository, shown, (env) => diff(repository, [...args, "--", ...paths], env))
      : Buffer.concat([tracked, await diffOfUntracked(repository, shown)]);
  return { patch, leftOut: untracked.length - shown.length };
}

function textOf(patch: Buffer): string {
  const text = patch.toString();
  if (Buffer.byteLength(text) <= MAX_PATCH_MB * 1024 ** 2) return text;
  throw new Refusal("invalid", `This diff is over ${MAX_PATCH_MB} MB. Add generated files to .gitignore.`);
}

export async function stagedPatch(repository: Repository, ...paths: string[]): Promise<Buffer> {
  return diff(repository, ["diff-index", "--cached", "--find-renames", await repository.head(), "--", ...paths]);
}

/** A file with a conflict is compared with this branch's side of it. */
export function unstagedPatch(repository: Repository, ...paths: string[]): Promise<{ patch: Buffer; leftOut: number }> {
  return diffWithUntracked(repository, ["diff-files", "--ours", "--find-renames"], paths);
}

export async function trackedPatch(repository: Repository): Promise<Buffer> {
  return diff(repository, ["diff-index", "--find-renames", await repository.head(), "--"]);
}

export async function workingChanges(repository: Repository): Promise<WorkingChanges> {
  const [staged, { patch, leftOut }] = await Promise.all([stagedPatch(repository), unstagedPatch(repository)]);
  return { staged: textOf(staged), unstaged: textOf(patch), leftOut };
}

async function baseRef(repository: Repository, asked: string | undefined): Promise<string> {
  const remembered = asked === undefined && (await repository.base());
  if (remembered) return remembered.ref;
  const all = await repository.remotes();
  // In a fork, requests go to `upstream`.
  const remotes = [...new Set(["upstream", "origin", ...all])].filter((remote) => all.includes(remote));
  const refsOf = (name: string): string[] => [
    ...remotes.map((remote) => `refs/remotes/${remote}/${name}`),
    `refs/heads/${name}`,
  ];
  const usual = async (): Promise<string[]> => {
    const named = await Promise.all(
      remotes.map((remote) => repository.value("symbolic-ref", "--quiet", `refs/remotes/${remote}/HEAD`)),
    );
    const names = ["main", "master", await repository.value("config", "init.defaultBranch"), "trunk"];
    return [...named, ...names.flatMap((name) => (name ? refsOf(name) : []))].filter((ref) => ref !== undefined);
  };
  for (const ref of asked === undefined ? await usual() : refsOf(asked)) if (await repository.commitAt(ref)) return ref;
  throw new Refusal(
    "not-found",
    asked === undefined
      ? "No default branch was found to compare with. Set it with `git remote set-head origin --auto`."
      : `The pull request's base branch, ${asked}, is not in this repository. Run \`git fetch\`.`,
  );
}

/** From where the branch left its base to the files as they are now, committed or not. */
export async function branchChanges(repository: Repository, asked: string | undefined): Promise<BranchChanges> {
  if (!(await repository.commitAt("HEAD")))
    throw new Refusal("not-found", "There is no commit yet, so there is no branch to compare.");
  const ref = await baseRef(repository, asked);
  const base = ref.startsWith("refs/") ? ref.replace(/^refs\/\w+\//, "") : ref.slice(0, 7);
  const fork = await repository.value("merge-base", ref, "HEAD");
  if (!fork) throw new Refusal("not-found", `This branch shares no commit with ${base}.`);
  const { patch, leftOut } = await diffWithUntracked(repository, ["diff-index", "--find-renames", fork], []);
  return { base, patch: textOf(patch), leftOut };
}
