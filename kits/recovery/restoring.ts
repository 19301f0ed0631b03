// Restoring is a change of files like any other, so what it replaces can be restored in turn.
import { existsSync, statSync } from "node:fs";
import { mkdir, realpath, rm } from "node:fs/promises";
import { basename, isAbsolute, join } from "node:path";
import { Refusal } from "tau/kit";
import { GitContext, TreeChange } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import * as z from "zod/mini";
import { type JobKind, namesOf } from "../common/host-api.ts";
import type { CopyRow, RestorableFile } from "./protocol.ts";

type Copies = GitContext["copies"];
type SavedCopy = Awaited<ReturnType<Copies["require"]>>;

const PATHS_SHOWN = 3;

/** It names only files that have `search` in their path. */
export function rowOf(copies: Copies, copy: SavedCopy, search = ""): CopyRow {
  const { id, at, title, root, files, worktree } = copy;
  const matching = files.values().filter(({ path }) => path.toLowerCase().includes(search.toLowerCase()));
  const firstPaths = matching
    .take(PATHS_SHOWN)
    .map(({ path }) => path)
    .toArray();
  const expiresAt = copies.expiryOf(copy);
  return {
    id,
    at,
    expiresAt,
    title,
    folder: root,
    files: files.length,
    firstPaths,
    wasWorktree: worktree !== undefined,
  };
}

/** What restoring would do to each file. Into another folder, only the saved files go, and nothing is deleted. */
export async function previewOf(copies: Copies, copy: SavedCopy, to?: string): Promise<RestorableFile[]> {
  const files = copy.files.filter(({ before }) => before ?? to === undefined);
  if (copy.worktree && to === undefined)
    return files.map(({ path, before }) => ({ path, effect: before ? "restore" : "remove", editedSince: false }));
  return (await copies.compare(copy.id, files, to ?? copy.root)).map(({ path, before, after, now, isSaved }) => {
    if (isSaved) return { path, effect: "none", editedSince: false };
    const editedSince = now !== undefined && (to !== undefined || !TreeChange.isSameFile(now, after));
    return { path, effect: before ? (now ? "replace" : "restore") : "remove", editedSince };
  });
}

interface Choice {
  readonly id: string;
  readonly to?: string;
  readonly paths?: readonly string[];
}

interface Restored {
  readonly folder: string;
  readonly files: number;
}

/** `folders` are full paths of empty folders to make. */
const filesPlan = z.object({ copy: z.optional(z.string()), folders: z.array(z.string()) });
const worktreePlan = z.object({ worktree: GitContext.newWorktree, from: z.string(), paths: z.array(z.string()) });

async function makeFolders(folders: readonly string[]): Promise<void> {
  for (const folder of folders) await mkdir(folder, { recursive: true });
}

/** The saved empty folders that lie in a top-level folder from which files are restored. */
function emptyFoldersFor({ emptyFolders = [] }: SavedCopy, paths: readonly string[], root: string): string[] {
  const topOf = (path: string): string => path.split("/")[0] ?? "";
  const restored = new Set(paths.map(topOf));
  return emptyFolders.filter((folder) => restored.has(topOf(folder))).map((folder) => join(root, folder));
}

/** What a restore into that folder must lock. A folder that does not exist yet has nobody working in it. */
async function checkoutAround({ git }: GitContext, folder: string): Promise<string> {
  if (!existsSync(folder)) return folder;
  const real = await realpath(folder);
  return (await git.runWithoutHooks(real, ["rev-parse", "--show-toplevel"], { also: [128] })).line || real;
}

export function restoreJobs(context: GitContext): {
  files: JobKind<z.infer<typeof filesPlan>>;
  worktree: JobKind<z.infer<typeof worktreePlan>>;
} {
  return {
    files: {
      name: "restore",
      plan: filesPlan,
      steps: [context.files.step, { run: ({ folders }) => makeFolders(folders), undo() {} }],
    },
    worktree: {
      name: "restore-worktree",
      plan: worktreePlan,
      steps: [
        context.worktrees.addStep({ runsHooks: true }),
        {
          async run({ worktree: { path: root }, from, paths }, { resumed }) {
            if (resumed) throw new Refusal("failed", "The worktree was not finished.");
            await context.worktrees.fillSubmodules(root);
            for (const path of paths) if (Folder.statsIn(root, path)) await rm(join(root, path));
            await context.copies.copyInto(from, paths, root);
            await makeFolders(emptyFoldersFor(await context.copies.require(from), paths, root));
          },
          // The step before removes the whole folder.
          undo() {},
        },
      ],
    },
  };
}

async function chosenPaths({ copies }: GitContext, copy: SavedCopy, { to, paths }: Choice): Promise<string[]> {
  const files = await previewOf(copies, copy, to);
  if (!paths)
    return files.filter(({ effect, editedSince }) => effect !== "none" && !editedSince).map(({ path }) => path);
  const unknown = new Set(paths).difference(new Set(files.map(({ path }) => path)));
  if (unknown.size > 0)
    throw new Refusal("invalid", `The saved copy ${copy.id} does not have ${namesOf([...unknown])}.`);
  return [...paths];
}

export async function restore(context: GitContext, choice: Choice, command: string): Promise<Restored> {
  const { git, jobs, copies } = context;
  const { id, to } = choice;
  if (to !== undefined && !isAbsolute(to)) throw new Refusal("invalid", `${to} is not a full path.`);
  const copy = await copies.require(id);
  const kinds = restoreJobs(context);
  if (copy.worktree && to === undefined) {
    const { repository, head, base } = copy.worktree;
    const request = { id: command, doing: "restoring a worktree", lock: context.worktrees.lockOf(repository) };
    return jobs.run(kinds.worktree, request, async () => {
      if (!existsSync(repository) || !(await git.at(repository).commitAt(head)))
        throw new Refusal(
          "not-found",
          `${repository} no longer has the worktree's commit. \`tau restore ${id} --to FOLDER\` brings back its files alone.`,
        );
      const paths = await chosenPaths(context, copy, choice);
      const worktree = await context.worktrees.plan(repository, basename(copy.root), head, base);
      return { plan: { worktree, from: id, paths }, answer: { folder: worktree.path, files: paths.length } };
    });
  }
  const root = to ?? copy.root;
  if (statSync(root, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new Refusal("invalid", `${root} is not a folder.`);
  const checkout = await checkoutAround(context, root);
  return jobs.run(kinds.files, { id: command, doing: "restoring files", checkout }, async () => {
    const paths = await chosenPaths(context, copy, choice);
    const { copy: replaced, files } = await context.files.plan({
      root,
      paths,
      title: "Restored earlier files",
      thread: copy.thread,
      keepsFoldersBefore: copy.at,
      allowsInnerRepository: true,
      write: (folder) => context.copies.copyInto(id, paths, folder),
    });
    return {
      plan: { copy: replaced, folders: emptyFoldersFor(copy, paths, root) },
      answer: { folder: root, files: files.length },
    };
  });
}
