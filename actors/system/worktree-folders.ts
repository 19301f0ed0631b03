// Tau's worktrees are at ~/.tau/worktrees/<repository>/<name>. A note beside them names their repository. It lies
// outside every checkout, so that no clone can claim the trust of another project.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, sep } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { realPathOf } from "./named-files.ts";

const NOTE = ".repository";
const roots = new Map<string, string>();

function worktreesRoot(): string {
  const home = homedir();
  const root = roots.get(home) ?? realPathOf(join(home, ".tau", "worktrees"));
  roots.set(home, root);
  return root;
}

/** Makes the folder for a repository's worktrees, which then count as part of it. */
export function makeWorktreesFolder(repository: string): string {
  const digest = createHash("sha256").update(repository).digest("hex").slice(0, 8);
  const folder = join(worktreesRoot(), `${basename(repository).slice(0, 50)}-${digest}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(join(folder, NOTE), repository);
  return folder;
}

/**
 * Returns the folder whose trust, settings and kits apply. For a folder in a worktree, that is its counterpart in the
 * repository.
 */
export function projectOf(cwd: string): string {
  const root = worktreesRoot() + sep;
  if (!cwd.startsWith(root)) return cwd;
  const [repository = "", name, ...inside] = cwd.slice(root.length).split(sep);
  const note = join(root, repository, NOTE);
  return name && existsSync(note) ? join(readFileSync(note, "utf8"), ...inside) : cwd;
}

/** Returns the root of the worktree that a folder is in, or the folder itself if it is in none of Tau's. */
export function worktreeRootOf(cwd: string): string {
  const root = worktreesRoot() + sep;
  return cwd.startsWith(root) ? join(root, ...cwd.slice(root.length).split(sep, 2)) : cwd;
}
