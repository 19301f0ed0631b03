// Whatever Tau deletes or overwrites for the user is first copied to a folder of its own in the state folder:
//
//   <id>/copy.json   what was done, and to which files; named draft.json until the first of them is written
//   <id>/before/…    those files as they were
//   <id>/after/…     those files as they were to become, until they have been written
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { flush } from "../../system/flush.ts";
import { unlessGone } from "../../system/folders.ts";
import { copyFiles, mapFiles, oidOf, statsIn, versionIn } from "./file-versions.ts";
import { type GitFile, isSameFile, type TreeChange, treeChange } from "./output.ts";

const COPIES_KEPT_MS = 30 * 86_400_000;
/** A draft that is this old belongs to no job any more. */
const DRAFTS_KEPT_MS = 86_400_000;

const savedCopy = z.object({
  id: z.string(),
  at: z.number(),
  /** What replaced the files, as in "Rewound 2 turns". */
  title: z.string(),
  root: z.string(),
  /** The copy is erased when this thread is deleted for good. */
  thread: z.optional(z.string()),
  files: z.array(treeChange),
  /** Empty folders among the saved files. A repository among them is not whole without its own. */
  emptyFolders: z.optional(z.array(z.string())),
  /** A folder that the change empties is removed, unless it was made before this time. */
  keepsFoldersBefore: z.optional(z.number()),
  /** Where `root` was a worktree that has been removed. */
  worktree: z.optional(
    z.object({
      repository: z.string(),
      head: z.string(),
      branch: z.optional(z.string()),
      base: z.optional(z.string()),
    }),
  ),
});
/** The record of the files that one operation deleted or overwrote. */
export type SavedCopy = z.infer<typeof savedCopy>;

export const newCopyId = (): string => randomBytes(4).toString("hex");

export class SavedCopies {
  readonly #folder: () => Promise<string>;

  constructor(stateFolder: () => string | Promise<string>) {
    this.#folder = async () => join(await stateFolder(), "recovery");
  }

  async folderOf(id: string): Promise<string> {
    if (!/^[\da-f]{8}$/.test(id)) throw new Refusal("not-found", `There is no saved copy ${id}.`);
    return join(await this.#folder(), id);
  }

  /** Makes the empty folder that the files are then copied into. */
  async begin(id: string): Promise<string> {
    await this.remove(id);
    const folder = await this.folderOf(id);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  async writeDraft(copy: SavedCopy): Promise<void> {
    const folder = await this.folderOf(copy.id);
    await writeFile(join(folder, "draft.json"), JSON.stringify(copy));
    await flush(join(folder, "draft.json"));
    for (const path of [folder, await this.#folder()]) await flush(path);
  }

  /** From now on the user can see and restore it. Safe to repeat. */
  async publish(id: string): Promise<SavedCopy> {
    const folder = await this.folderOf(id);
    if (existsSync(join(folder, "draft.json"))) {
      await rename(join(folder, "draft.json"), join(folder, "copy.json"));
      await flush(folder);
    }
    return this.require(id);
  }

  /** For files that the caller is about to delete or overwrite itself. One file may get the bytes `next`. */
  async save(title: string, root: string, paths: readonly string[], next?: Uint8Array): Promise<void> {
    const id = newCopyId();
    const before = join(await this.begin(id), "before");
    await copyFiles(paths.map((path) => ({ from: join(root, path), to: join(before, path) })));
    const files = await mapFiles(paths, async (path) => {
      const version = await versionIn(before, path);
      return { path, before: version, after: version && next && { ...version, oid: oidOf(next) } };
    });
    await this.writeDraft({ id, at: Date.now(), title, root, files });
    await this.publish(id);
  }

  /** `undefined` unless it has been published. */
  async read(id: string): Promise<SavedCopy | undefined> {
    const file = join(await this.folderOf(id), "copy.json");
    return existsSync(file) ? savedCopy.parse(JSON.parse(await readFile(file, "utf8"))) : undefined;
  }

  async require(id: string): Promise<SavedCopy> {
    const copy = await this.read(id);
    if (!copy) throw new Refusal("not-found", `There is no saved copy ${id}. Copies are kept for 30 days.`);
    return copy;
  }

  /** Newest first. One that is damaged is passed to `failed`, and hides no other. */
  async list(failed: (error: unknown) => undefined): Promise<SavedCopy[]> {
    const found = await mapFiles(await this.#ids(), (id) => this.read(id).catch(failed));
    return found.filter((copy) => copy !== undefined).toSorted((a, b) => b.at - a.at);
  }

  expiryOf({ at }: SavedCopy): number {
    return at + COPIES_KEPT_MS;
  }

  /** Compares the files in `root` with a copy's. `isSaved` means that a file is as it was before the change. */
  async compare(
    id: string,
    files: readonly TreeChange[],
    root: string,
  ): Promise<(TreeChange & { now?: GitFile; isSaved: boolean })[]> {
    const saved = join(await this.folderOf(id), "before");
    return mapFiles(files, async (file) => {
      const now = await versionIn(root, file.path);
      return {
        ...file,
        now,
        isSaved: isSameFile(now, now && file.before ? await versionIn(saved, file.path) : file.before),
      };
    });
  }

  /** Writes below `folder` those of the paths that the copy has saved. */
  async copyInto(id: string, paths: readonly string[], folder: string): Promise<void> {
    const saved = join(await this.folderOf(id), "before");
    const present = new Set((await this.require(id)).files.filter(({ before }) => before).map(({ path }) => path));
    const wanted = await mapFiles(present.intersection(new Set(paths)), async (path) => {
      if (!statsIn(saved, path)) throw new Refusal("failed", `The saved copy of ${path} is missing from ${saved}.`);
      return { from: join(saved, path), to: join(folder, path) };
    });
    // The saved copy stays, so a power cut here loses nothing.
    await copyFiles(wanted, { durably: false });
  }

  async remove(id: string): Promise<void> {
    const folder = await this.folderOf(id);
    // First, so that a crash never leaves a copy listed that has lost files.
    await rm(join(folder, "copy.json"), { force: true });
    await rm(folder, { recursive: true, force: true });
  }

  /** Removes the copies that have expired, and what operations that never began have left. */
  async prune(failed: (error: unknown) => void, now = Date.now()): Promise<void> {
    const pruneOne = async (id: string): Promise<void> => {
      const folder = await this.folderOf(id);
      const published = statSync(join(folder, "copy.json"), { throwIfNoEntry: false });
      const age = now - (published ?? statSync(folder)).mtimeMs;
      if (age > (published ? COPIES_KEPT_MS : DRAFTS_KEPT_MS)) await this.remove(id);
      // Its job has ended by now, or has been suspended with only its undo left.
      else if (age > DRAFTS_KEPT_MS) await rm(join(folder, "after"), { recursive: true, force: true });
    };
    for (const id of await this.#ids()) await pruneOne(id).catch(failed);
  }

  async #ids(): Promise<string[]> {
    const folder = await this.#folder();
    return unlessGone(() => readdirSync(folder))?.filter((name) => /^[\da-f]{8}$/.test(name)) ?? [];
  }
}
