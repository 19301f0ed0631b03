import { createHash } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Repository } from "tau/kit/git";
import { Git, Folder } from "tau/kit/host";

const SETTINGS = [
  "core.sparseCheckout=true",
  "core.sparseCheckoutCone=false",
  "index.sparse=false",
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "submodule.recurse=false",
  "rebase.updateRefs=false",
  "rerere.enabled=false",
  "maintenance.auto=false",
  // A conflict's file is the only one that is written, and nobody reads it.
  "filter.git-crypt.required=false",
].flatMap((setting) => ["-c", setting]);

/**
 * Runs a merge or a rebase from the commit `head` in a checkout that has no files and no branch. Only new commits come
 * of it, so a conflict or a crash leaves nothing to undo. Call it in a job that has a lock on `repository`.
 */
export async function runInScratchCheckout(
  repository: Repository,
  head: string,
  args: readonly string[],
): Promise<{ commit: string } | { conflicts: string[] }> {
  // It lies in the repository, so that settings which depend on the Git folder's path, such as the user's email, apply.
  const name = createHash("sha256").update(repository.root).digest("hex").slice(0, 12);
  const gitFolder = join((await repository.gitFolders()).common, `tau-scratch-${name}`);
  const remove = (): Promise<void> => rm(gitFolder, { recursive: true, force: true });
  await remove();
  await mkdir(join(gitFolder, "info"), { recursive: true });
  for (const [file, text] of Object.entries({ HEAD: head, commondir: "..", "info/sparse-checkout": "!/*" }))
    await writeFile(join(gitFolder, file), `${text}\n`);
  return Folder.withTemporary("checkout", async (folder) => {
    const env = { GIT_DIR: gitFolder, GIT_WORK_TREE: folder, GIT_LFS_SKIP_SMUDGE: "1", GIT_EDITOR: "true" };
    const run = (command: readonly string[]): ReturnType<Repository["run"]> =>
      repository.git.run(folder, [...SETTINGS, ...command], { env, slow: true });
    await run(["read-tree", "-m", "-u", "HEAD"]);
    try {
      await run(args);
      return { commit: (await run(["rev-parse", "HEAD"])).line };
    } catch (error) {
      if (!(error instanceof Git.Error)) throw error;
      const stages = (await run(["ls-files", "--unmerged", "-z"])).entries;
      if (stages.length === 0) throw error;
      return { conflicts: [...new Set(stages.map((entry) => entry.slice(entry.indexOf("\t") + 1)))] };
    }
  }).finally(remove);
}
