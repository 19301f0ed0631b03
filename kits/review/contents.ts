// Whole versions of a file, for what a patch leaves out: unchanged lines and images.
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Refusal } from "tau/kit";
import { Folder } from "tau/kit/host";
import type { Repository } from "./repository.ts";

const MAX_CONTENT_MB = 16;
type Bytes = Uint8Array<ArrayBuffer>;

function refuseLarge(size: number): void {
  if (size > MAX_CONTENT_MB * 1024 ** 2) throw new Refusal("invalid", `The file is over ${MAX_CONTENT_MB} MB.`);
}

/** `undefined` if the repository does not have it, as for a change that has never been staged. */
export async function readBlob(
  repository: Pick<Repository, "runWithoutHooks">,
  id: string,
): Promise<Bytes | undefined> {
  const check = await repository.runWithoutHooks(["cat-file", "--batch-check"], { input: `${id}\n` });
  const [, type, size] = check.line.split(" ");
  if (type !== "blob") return undefined;
  refuseLarge(Number(size));
  return new Uint8Array((await repository.runWithoutHooks(["cat-file", "blob", id])).bytes);
}

async function readFileIn(folder: string, path: string): Promise<Bytes | undefined> {
  const stats = Folder.statsIn(folder, path);
  if (!stats?.isFile()) return undefined;
  refuseLarge(stats.size);
  return readFile(join(folder, path));
}

/** `undefined` if there is no such file. A link is not followed. */
export async function readWorkingFile({ root }: Repository, path: string): Promise<Bytes | undefined> {
  if (path.split(/[/\\]/).some((step) => /^(|\.\.|\.git)$/i.test(step)))
    throw new Refusal("invalid", `${path} is not a file of this repository.`);
  return readFileIn(root, path);
}

/** `undefined` if Git LFS has not downloaded it. Nothing is fetched. */
export async function readLfsObject(repository: Repository, id: string): Promise<Bytes | undefined> {
  const [{ common }, storage = "lfs"] = await Promise.all([
    repository.gitFolders(),
    repository.value("config", "lfs.storage"),
  ]);
  return readFileIn(resolve(common, storage), `objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`);
}
