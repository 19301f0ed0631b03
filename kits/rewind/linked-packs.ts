// A store has hard links to the project's pack files, so what the project has committed takes no further space. Git never
// changes a pack, and a link keeps the file when the project's `git gc` deletes it.
import { existsSync, globSync } from "node:fs";
import { link, lstat, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Objects } from "./objects.ts";

const PREFIX = "linked-";
/** Names the project's folder of packs, which outlives a worktree. */
const SOURCE_FILE = "linked-from";

const packsOf = (objects: Objects): string => join(objects.root, "objects/pack");
const namesIn = (cwd: string, pattern: string, extension: string): string[] =>
  globSync(pattern + extension, { cwd }).map((name) => basename(name, extension));

/** A pack counts while its `.idx` is there, and the `.keep` stops `git gc` from unpacking it. */
async function unlinkPack(objects: Objects, name: string): Promise<void> {
  for (const extension of [".idx", ".pack", ".keep"])
    await rm(join(packsOf(objects), name + extension), { force: true });
}

/** Links the packs in `source`, and tells whether the store has any link. */
export async function linkPacks(objects: Objects, source: string): Promise<boolean> {
  const names = namesIn(source, "pack-*", ".idx");
  if (names.length > 0) await writeFile(join(objects.root, SOURCE_FILE), source);
  for (const name of names) {
    const own = join(packsOf(objects), PREFIX + name);
    if (existsSync(`${own}.idx`)) continue;
    await unlinkPack(objects, PREFIX + name);
    try {
      await writeFile(`${own}.keep`, "");
      for (const extension of [".pack", ".idx"]) {
        const file = join(source, name + extension);
        if (!(await lstat(file)).isFile()) throw new Error("A hard link to a symbolic link would not keep the pack.");
        await link(file, own + extension);
      }
    } catch {
      // The project is on another disk, or has just been repacked. Its files are then copied.
      await unlinkPack(objects, PREFIX + name);
    }
  }
  return namesIn(packsOf(objects), `${PREFIX}*`, ".idx").length > 0;
}

/**
 * Lets go of the packs that the project has deleted. What the store's references and index still need of them, and the
 * project's present packs lack, is copied first. No turn may be running, since nothing refers to all of its objects yet.
 */
export async function releaseDeletedPacks(objects: Objects): Promise<void> {
  const linked = (): string[] => namesIn(packsOf(objects), `${PREFIX}*`, ".keep");
  if (linked().length === 0) return;
  const source = await readFile(join(objects.root, SOURCE_FILE), "utf8");
  const deleted = linked().filter((name) => !existsSync(join(source, `${name.slice(PREFIX.length)}.idx`)));
  if (deleted.length === 0) return;
  await linkPacks(objects, source);
  const kept = linked().flatMap((name) => (deleted.includes(name) ? [] : `--keep-pack=${name}.pack`));
  const copy = ["pack-objects", "--quiet", "--non-empty", "--all", "--indexed-objects", ...kept];
  await objects.run(["-c", "pack.threads=1", ...copy, join(packsOf(objects), "pack")], {
    input: "",
    deadlineMs: 600_000,
  });
  for (const name of deleted) await unlinkPack(objects, name);
}
