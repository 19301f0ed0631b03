// What Git must be able to write in order to commit and rebase in a linked worktree.
import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Folder, type Git } from "tau/kit/host";
import { realPathOf } from "../access/api.ts";

/** What Git itself writes when it has no refs to pack. */
const NO_PACKED_REFS = "# pack-refs with: peeled fully-peeled sorted \n";

function createIfMissing(path: string, text: string): void {
  if (!lstatSync(path, { throwIfNoEntry: false })) writeFileSync(path, text, { flag: "wx" });
}

/** During a rebase, the head is detached from the branch that Git will move at the end. */
async function branchOf(git: Git, root: string, own: string): Promise<string> {
  const notes = ["rebase-merge", "rebase-apply"].map((name) => join(own, name, "head-name"));
  const note = notes.find((path) => lstatSync(path, { throwIfNoEntry: false })?.isFile());
  const { line } = await git.run(root, ["symbolic-ref", "--quiet", "HEAD"], { also: [1] });
  return line || (note ? readFileSync(note, "utf8").trim() : "");
}

/** A checkout's own .git folder holds its config and hooks, so it stays read-only. A linked worktree's parts are apart. */
export async function commitPaths(
  git: Git,
  root: string,
  own: string,
  common: string,
): Promise<{ worktree: string; common: string; writable: string[]; reserved: string[] }> {
  // A reftable holds all branches in the same files, so none of them can be writable.
  const hasRefFiles = !existsSync(join(common, "reftable"));
  const branch = hasRefFiles ? await branchOf(git, root, own) : "";
  // An agent that checks out `main` must not gain that branch, so the first sandbox's folder of branches is kept.
  const pin = join(own, "tau-sandbox-branches");
  createIfMissing(pin, dirname(branch));
  const isPinned = readFileSync(pin, "utf8") === dirname(branch);
  // The sandbox can write the branch's name and put links among the refs, so neither may lead elsewhere.
  const branchFolders = [common, join(common, "logs")].flatMap((base) => {
    const folder = join(base, dirname(branch));
    const heads = join(base, "refs", "heads");
    const isPlain = realPathOf(folder) === folder.replace(heads, () => realPathOf(heads));
    return Folder.isWithin(folder, heads) && isPlain && isPinned ? [folder] : [];
  });
  const shared = [join(common, "objects"), join(common, "lfs"), ...branchFolders];
  for (const folder of shared) if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
  const config = join(own, "config.worktree");
  // Git would complain about an empty folder here.
  createIfMissing(config, "");
  // Otherwise `git gc` could move branches into a file that ends with the sandbox.
  if (hasRefFiles) createIfMissing(join(common, "packed-refs"), NO_PACKED_REFS);
  return {
    worktree: root,
    common,
    writable: [root, own, ...shared],
    reserved: [
      config,
      pin,
      join(common, "objects", "info"),
      // Checkpoints have hard links to the packs, so a write to one would change them too. A commit needs no pack.
      join(common, "objects", "pack"),
      ...["commondir", "gitdir", "modules"].map((name) => join(own, name)),
    ],
  };
}
