// The files of a worktree that no commit has, and that would be lost with it.
import { existsSync, lstatSync } from "node:fs";
import { chmod, readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { unlessGone } from "../../system/folders.ts";
import type { Repository } from "./repository.ts";
import { isFilled, submodulesOf } from "./submodules.ts";

const BUILD_FOLDERS = new Set(
  ".angular .cache .dart_tool .gradle .mypy_cache .next .nuxt .parcel-cache .pytest_cache .ruff_cache .svelte-kit .tox .turbo .venv .vite __pycache__ _build build coverage DerivedData dist node_modules target venv".split(
    " ",
  ),
);
const BUILD_FILES = /\.(class|o|pyc|tsbuildinfo)$/;
/** The status entry of a file that the sandbox creates empty, so that an agent cannot create it. */
const SANDBOX_PLACEHOLDER = /^[!?]{2} (.*\/)?opencode\.jsonc?$/;

/** Whether a path that Git ignores is build output, by its name or a CACHEDIR.TAG. A folder ends in `/`. */
export function isBuildOutput(root: string, path: string): boolean {
  if (!path.endsWith("/")) return BUILD_FILES.test(path);
  return BUILD_FOLDERS.has(basename(path)) || existsSync(join(root, path, "CACHEDIR.TAG"));
}

export interface Leftovers {
  /** Changed, deleted or untracked. A repository inside this one ends in `/`. */
  readonly uncommitted: string[];
  /** A folder that is ignored as a whole ends in `/`. */
  readonly ignored: string[];
}

/** Those of its submodules are included. Before a worktree is checked out, no file is missing from it, and whatever it holds counts as ignored. */
export async function leftoversOf(repository: Repository, isCheckedOut = true): Promise<Leftovers> {
  // Otherwise a status goes into submodules, and runs the filters that their configs name.
  const args = [
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "-uall",
    "--ignored=matching",
    "--ignore-submodules=dirty",
  ];
  // A submodule's config names its folder, which is wrong once the worktree has been renamed for its removal.
  const env = { GIT_WORK_TREE: repository.root };
  const entries = (await repository.runWithoutHooks(args, { slow: true, env })).entries;
  const isPlaceholder = (entry: string): boolean =>
    SANDBOX_PLACEHOLDER.test(entry) &&
    unlessGone(() => lstatSync(join(repository.root, entry.slice("XY ".length))).size > 0) !== true;
  const paths = (status: RegExp): string[] =>
    entries.filter((entry) => status.test(entry) && !isPlaceholder(entry)).map((entry) => entry.slice("XY ".length));
  if (!isCheckedOut) return { uncommitted: [], ignored: paths(/^(?!D|.D)/) };
  let [uncommitted, ignored] = [[...new Set(paths(/^[^!]/))], paths(/^!!/)];
  for (const path of await submodulesOf(repository, env)) {
    const folder = join(repository.root, path);
    if (!isFilled(folder)) continue;
    const inside = await leftoversOf(repository.git.at(folder));
    uncommitted = uncommitted.concat(inside.uncommitted.map((name) => `${path}/${name}`));
    ignored = ignored.concat(inside.ignored.map((name) => `${path}/${name}`));
  }
  return { uncommitted, ignored };
}

/** The files, links and empty folders at those paths, and in the folders among them. A folder ends in `/`. */
export async function* filesAt(
  root: string,
  paths: readonly string[],
  skips: (path: string) => boolean = () => false,
): AsyncGenerator<string> {
  for (const path of paths.filter((candidate) => !skips(candidate))) {
    if (path.endsWith("/")) {
      const entries = await readdir(join(root, path), { withFileTypes: true });
      const files = entries.filter((entry) => entry.isDirectory() || entry.isFile() || entry.isSymbolicLink());
      const inside = files.map((entry) => path + entry.name + (entry.isDirectory() ? "/" : ""));
      if (inside.length === 0) yield path;
      yield* filesAt(root, inside, skips);
    } else if (path.includes("\uFFFD") && !existsSync(join(root, path)))
      throw new Refusal("invalid", `${path} has a name that is not UTF-8, so Tau cannot keep it. Rename or move it.`);
    else yield path;
  }
}

export async function isEditedSince(repository: Repository, since: number): Promise<boolean> {
  const { root } = repository;
  const { uncommitted, ignored } = await leftoversOf(repository);
  for await (const path of filesAt(root, [...uncommitted, ...ignored]))
    if ((unlessGone(() => lstatSync(join(root, path)))?.ctimeMs ?? 0) > since) return true;
  return false;
}

/** Deletes a folder if it exists, even if its owner may not write to parts of it, as with the cache of Go. */
export async function removeFolder(folder: string): Promise<void> {
  const makeWritable = async (path: string): Promise<void> => {
    try {
      await chmod(path, 0o700);
      for (const entry of await readdir(path, { withFileTypes: true }))
        if (entry.isDirectory()) await makeWritable(join(path, entry.name));
    } catch (error) {
      // A sandbox that ends removes its placeholders meanwhile.
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    }
  };
  if (unlessGone(() => lstatSync(folder))?.isDirectory()) await makeWritable(folder);
  await rm(folder, { recursive: true, force: true, maxRetries: 5 });
}
