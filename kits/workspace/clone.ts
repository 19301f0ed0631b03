import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import type { Git } from "tau/kit/host";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";

const DEADLINE_MS = 3_600_000;
/** Each clone's temporary folder is stored under this prefix while it runs. */
const UNFINISHED = "clone/";

async function removeClone(store: KitHost["store"], id: string, staging: string): Promise<void> {
  await rm(staging, { recursive: true, force: true, maxRetries: 5 });
  await store.write(UNFINISHED + id, undefined);
}

/** Call it as the kit starts. One that cannot be removed is tried again the next time. */
export async function removeUnfinishedClones(store: KitHost["store"]): Promise<void> {
  const left = await store.readAll(UNFINISHED, z.string());
  await Promise.allSettled([...left].map(([id, staging]) => removeClone(store, id, staging)));
}

/** Returns the new folder, which appears only once the clone is complete. */
export async function clone(
  git: Git,
  store: KitHost["store"],
  given: string,
  parent: string,
  options: { signal: AbortSignal; said: (text: string) => void },
): Promise<string> {
  const source = given.trim();
  const name = /([^/:]+?)(?:\/?\.git)?\/*$/.exec(source.slice(-300))?.[1];
  if (!name || /^\.+(git)?$/.test(name)) throw new Refusal("invalid", "That is not a repository URL.");
  const folder = join(parent, name);
  if (existsSync(folder)) throw new Refusal("invalid", `${folder} already exists. Choose another folder.`);
  const id = crypto.randomUUID();
  const staging = join(parent, `.cloning-${id}`);
  await store.write(UNFINISHED + id, staging);
  try {
    await mkdir(staging, { mode: 0o700 });
    const args = ["clone", "--progress", "--recurse-submodules", "--", source, join(staging, name)];
    await git.run(parent, args, { ...options, deadlineMs: DEADLINE_MS });
    await rename(join(staging, name), folder);
    return folder;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const lines = error.message.split(/[\r\n]+/).filter((line) => !/^Cloning into|: +\d+% \(|^done\.$/.test(line));
    throw new Refusal(error.code, lines.join("\n"));
  } finally {
    await removeClone(store, id, staging);
  }
}
