import { existsSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { withTemporaryFolder } from "../../system/leftovers.ts";
import type { Repository } from "./repository.ts";

const KEYS = "git-crypt";

async function keysOf(repository: Repository): Promise<string | undefined> {
  const { own, common } = await repository.gitFolders();
  return [own, common].map((folder) => join(folder, KEYS)).find((folder) => existsSync(folder));
}

/** git-crypt looks for its keys in each worktree's own Git folder. With a link, locking the project leaves no copy of them. */
export async function linkGitCryptKeys(project: Repository, gitFolder: string): Promise<void> {
  const keys = await keysOf(project);
  if (keys) await symlink(keys, join(gitFolder, KEYS), "junction");
}

/**
 * Gives `clone` the variables that make a clone as unlocked as `source`. A template brings the keys and the filters
 * before any file is checked out, so there is never a clone that would commit a secret unencrypted.
 */
export async function withGitCryptOf(
  source: Repository,
  clone: (env: NodeJS.ProcessEnv) => Promise<void>,
): Promise<void> {
  if (!(await keysOf(source))) return clone({});
  const query = ["config", "-z", "--local", "--get-regexp", "^(filter|diff)\\.git-crypt"];
  const { entries } = await source.run(query, { also: [1] });
  return withTemporaryFolder("template", async (template) => {
    await linkGitCryptKeys(source, template);
    for (const [key = "", value = "true"] of entries.map((entry) => entry.split("\n", 2)))
      await source.run(["config", "--file", join(template, "config"), key, value]);
    await clone({ GIT_TEMPLATE_DIR: template });
  });
}
