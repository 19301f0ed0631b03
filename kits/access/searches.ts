// Finds the secrets that a search through a folder would read.
import { existsSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { type Git, Folder } from "tau/kit/host";
import { filesMeantBy, fitsGlob } from "./paths.ts";
import { isListed, isSecret, type Secrets } from "./secrets.ts";

/** A larger folder outside Git is not looked through, and counts as holding a secret. */
const MAX_FILES = 100_000;

export interface Search {
  readonly path: string;
  /** It reads the files that Git ignores too. */
  readonly ignoredToo: boolean;
  /** It reads only the files that match. */
  readonly glob?: string;
}

async function filesUnder(folder: string): Promise<string[] | undefined> {
  const files: string[] = [];
  for (const folders = [folder]; folders.length > 0 && files.length <= MAX_FILES;) {
    const listed = await Promise.allSettled(folders.splice(0, 64).map((one) => readdir(one, { withFileTypes: true })));
    // The search cannot read a folder that Tau cannot.
    for (const entry of listed.flatMap((result) => (result.status === "fulfilled" ? result.value : [])))
      if (entry.name !== ".git" && entry.name !== "node_modules")
        (entry.isDirectory() ? folders : files).push(join(entry.parentPath, entry.name));
  }
  return files.length > MAX_FILES ? undefined : files;
}

async function filesSearched(git: Git, folder: string, ignoredToo: boolean): Promise<string[] | undefined> {
  const ignoring = ignoredToo ? "--exclude=node_modules" : "--exclude-standard";
  const listing = ["ls-files", "-z", "--cached", "--others", ignoring];
  const [listed] = await Promise.allSettled([git.runWithoutHooks(folder, listing)]);
  // Git lists nothing outside a repository, nor in an ignored folder, which a search that starts there reads all the same.
  if (listed.status === "rejected" || listed.value.text === "") return filesUnder(folder);
  return listed.value.text.split("\0").flatMap((name) => (name ? join(folder, name) : []));
}

/** The longest plain text in a glob's last name. Looking for it first spares most files the slower match. */
const hintOf = (glob: string): string =>
  (/[{[(]/.test(basename(glob)) || glob.includes("{") ? [] : basename(glob).toLowerCase().split(/[*?]/)).reduce(
    (longest, text) => (text.length > longest.length ? text : longest),
    "",
  );

export async function secretsReachedBy(search: Search, secrets: Secrets, cwd: string, git: Git): Promise<string[]> {
  const roots = filesMeantBy(search.path, cwd);
  if (isSecret(secrets, search.path, cwd)) return roots;
  const hints = secrets.globs.map(hintOf);
  const { glob = "" } = search;
  const isSearched = (file: string): boolean => /^$|[!/\s]|^[^{]*,/.test(glob) || fitsGlob(basename(file), glob);
  const found: string[] = [];
  for (const root of roots.filter((path) => existsSync(path) && statSync(path).isDirectory())) {
    const inside = secrets.paths.filter((path) => Folder.isWithin(path, root === "/" ? "" : root) && existsSync(path));
    if (inside.length > 0) return inside;
    const files = await filesSearched(git, root, search.ignoredToo);
    if (!files) return [root];
    const likely = files.filter((file) => hints.some((hint) => file.toLowerCase().includes(hint)));
    found.push(...likely.filter((file) => isSearched(file) && isListed(secrets, file)));
  }
  return found;
}
