import { existsSync } from "node:fs";
import { cp, glob, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import type { Git } from "tau/kit/host";

/** Nothing in the worktree is overwritten, and nothing is copied that a commit there would take along. */
export async function copyIgnored(git: Git, project: string, cwd: string, patterns: readonly string[]): Promise<void> {
  // A name such as `[id].env` means itself before it means a pattern.
  const found = new Set([...patterns, ...(await Array.fromAsync(glob([...patterns], { cwd: project })))]);
  const wanted: string[] = [];
  for (const path of [...found].filter((name) => existsSync(join(project, name)))) {
    const isFolder = (await stat(join(project, path))).isDirectory();
    if (isFolder || !existsSync(join(cwd, path)))
      wanted.push(`./${join(path, isFolder ? "/" : "").replaceAll(sep, "/")}`);
  }
  if (wanted.length === 0) return;
  const query = ["check-ignore", "-z", "--stdin"];
  const ignored = new Set((await git.runWithoutHooks(cwd, query, { input: wanted.join("\0"), also: [1] })).entries);
  for (const path of ignored)
    await cp(join(project, path), join(cwd, path), { recursive: true, force: false, dereference: true });
  const exposed = wanted.find((path) => !ignored.has(path));
  if (exposed) throw new Error(`${exposed.slice(2)} was not copied, since Git does not ignore it in the worktree.`);
}
