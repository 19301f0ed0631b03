import { existsSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import type { Repository } from "./repository.ts";

const KEYS = "git-crypt";

/** git-crypt looks for its keys in each worktree's own Git folder. With a link, locking the project leaves no copy of them. */
export async function linkGitCryptKeys(project: Repository, gitFolder: string): Promise<void> {
  const { own, common } = await project.gitFolders();
  const keys = [own, common].map((folder) => join(folder, KEYS)).find((folder) => existsSync(folder));
  if (keys) await symlink(keys, join(gitFolder, KEYS), "junction");
}
