import { hash } from "node:crypto";
import { constants, existsSync, type Stats, statSync } from "node:fs";
import { access, lstat, mkdir, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { Refusal } from "tau/kit";
import type { Repository } from "tau/kit/git";
import type { Git } from "tau/kit/host";
import { linkPacks, releaseDeletedPacks } from "./linked-packs.ts";
import { type Change, Objects } from "./objects.ts";

export const MAX_FILE_MB = 10;
const MAX_NEW_FILES = 500_000;
const MAX_NEW_GB = 2;
/** More than this many go into one pack, rather than a file each. */
const FEW_FILES = 50;
/** The time that Git takes to fill a pack grows with the square of its files. */
const PACK_FILES = 5000;
const STATS_AT_ONCE = 200;
const WRITE_DEADLINE_MS = 600_000;

/** Returns `undefined` if the file is gone, or is in a folder that may not be read. */
export function statsOf(file: string): Promise<Stats | undefined> {
  return lstat(file).catch((error: NodeJS.ErrnoException) => {
    if (!["ENOENT", "ENOTDIR", "EACCES"].includes(error.code ?? "")) throw error;
    return undefined;
  });
}

export interface Snapshot {
  readonly tree: string;
  readonly at: number;
  /** The paths that exist but are not in the tree, each with a change stamp. A nested repository ends in `/`. */
  readonly apart: [path: string, stamp: string][];
  /** The ignored paths, if they were asked for. A folder ends in `/`. */
  readonly ignored: string[];
}

function stampOf(index: string): string | undefined {
  const stats = statSync(index, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.mtimeMs} ${stats.size}`;
}

/** A working tree, with an index of Tau's own that follows it. The project's repository is only ever read. */
export class Checkout {
  readonly root: string;
  readonly project: Repository;
  readonly objects: Objects;
  /** Snapshots and rewinds run one at a time, since they share the index and the files. */
  readonly alone = pLimit(1);
  /** Folders that agents and Tau keep their own state in, from the root and ending in `/`. */
  readonly #private: readonly string[];
  #paths: { index: string; excludes: string[]; settings: string[] } | undefined;
  #projectIndexStamp: string | undefined;
  #tree: string | undefined;
  #staged: { stamp: string; changes: Change[] } | undefined;

  constructor(git: Git, root: string, stores: string, privateFolders: readonly string[]) {
    this.project = git.at(root);
    this.root = root;
    this.objects = new Objects(git, join(stores, hash("sha256", root).slice(0, 24)));
    this.#private = privateFolders.flatMap((path) =>
      path.startsWith(`${root}/`) ? `${path.slice(root.length + 1)}/` : [],
    );
  }

  /** Call it within `alone`. `also` names files to take in even if they are ignored. */
  async snapshot(options: { listIgnored?: boolean; also?: readonly string[] } = {}): Promise<Snapshot> {
    try {
      return await this.#snapshot(options.listIgnored ?? false, options.also ?? []);
    } catch (error) {
      // The index is only a cache, and may be what is wrong.
      await this.#dropIndex();
      throw error;
    }
  }

  /** What is staged in the project. Call it within `alone`, after a snapshot. */
  async staged(): Promise<Change[]> {
    const stamp = this.#paths && stampOf(this.#paths.index);
    if (stamp === undefined) return [];
    if (stamp !== this.#staged?.stamp) this.#staged = { stamp, changes: await this.project.stagedChanges() };
    return this.#staged.changes;
  }

  /** Deletes every object that neither those nor the files as they are now lead to. Call it within `alone`. */
  async eraseAllBut(oids: readonly string[]): Promise<void> {
    if (!existsSync(this.objects.root)) return;
    if (existsSync(join(this.root, ".git"))) await this.snapshot();
    else await this.#dropIndex();
    await this.objects.referTo(oids);
    await releaseDeletedPacks(this.objects);
    await this.objects.collectGarbage("now");
  }

  async #dropIndex(): Promise<void> {
    this.#paths = this.#projectIndexStamp = this.#tree = undefined;
    await rm(join(this.objects.root, "index"), { force: true });
  }

  async #snapshot(listIgnored: boolean, also: readonly string[]): Promise<Snapshot> {
    const at = Date.now();
    const { root, objects } = this;
    const { index, excludes, settings } = (this.#paths ??= await this.#open());
    const list = async (...args: string[]): Promise<string[]> =>
      (await objects.run([...settings, ...args], { root })).entries;
    const others = ["ls-files", "-z", "--others", "--exclude-standard"];
    for (const file of excludes) if (existsSync(file)) others.splice(3, 0, `--exclude-from=${file}`);
    const [differing, added, ignored, forced] = await Promise.all([
      list("diff-files", "-z", "--name-status", "--no-renames", "--ignore-submodules=dirty"),
      list(...others),
      listIgnored ? list(...others, "--ignored", "--directory") : [],
      this.#trackedThoughIgnored(index),
    ]);
    const withStatus = (gone: boolean): string[] =>
      differing.filter((_, place) => place % 2 === 1 && (differing[place - 1] === "D") === gone);
    const deleted = new Set(withStatus(true));
    const found = [...new Set([...withStatus(false), ...added, ...forced, ...also])].filter(
      (path) => !deleted.has(path) && !this.#private.some((folder) => path.startsWith(folder)),
    );
    const { fitting, apart } = await this.#sort(found);

    const modified = new Set(withStatus(false));
    const dropped = [...deleted, ...apart.flatMap(([path]) => (modified.has(path) ? path : []))];
    if (dropped.length > 0) {
      await objects.run(["update-index", "--force-remove", "-z", "--stdin"], { root, input: dropped });
      // One of them may come back while it is still tracked and ignored.
      this.#projectIndexStamp = undefined;
    }
    const toCopy = await this.#addCommittedFiles(fitting);
    const isMany = toCopy.length > PACK_FILES;
    for (let from = 0; isMany && from < toCopy.length; from += PACK_FILES)
      await this.#packSeparately(toCopy.slice(from, from + PACK_FILES));
    if (toCopy.length > 0) await this.#addFiles(toCopy, !isMany && toCopy.length > FEW_FILES);
    if (dropped.length + fitting.length > 0 || !this.#tree) {
      const write = ["-c", "core.fsyncMethod=batch", "write-tree"];
      this.#tree = (await objects.run(write, { root, deadlineMs: WRITE_DEADLINE_MS })).text.trim();
    }
    return { tree: this.#tree, at, apart, ignored };
  }

  /**
   * In a first snapshot, adds the files whose exact bytes are in the project's packs, and returns the others. Each file is
   * hashed, since the project's index says nothing certain about a file that a filter has converted.
   */
  async #addCommittedFiles(paths: readonly string[]): Promise<readonly string[]> {
    const { root, objects } = this;
    const index = join(objects.root, "index");
    // On Windows, Git could not delete a pack while Tau reads it.
    if (paths.length <= FEW_FILES || existsSync(index) || process.platform === "win32") return paths;
    const about = ["rev-parse", "--show-object-format", "--path-format=absolute", "--git-path", "objects/pack"];
    const [format, ...packs] = (await this.project.runWithoutHooks(about)).line.split("\n");
    if (format !== "sha1" || !(await linkPacks(objects, packs.join("\n")))) return paths;

    // It names objects that are not stored, so it becomes the index only once they are taken out.
    const draft = join(objects.root, "index-draft");
    await rm(draft, { force: true });
    const options = { root, env: { GIT_INDEX_FILE: draft }, deadlineMs: WRITE_DEADLINE_MS };
    const update = (flags: string[], input: readonly string[]): Promise<unknown> =>
      objects.run(["update-index", ...flags, "-z", "--stdin"], { ...options, input });
    await update(["--add", "--remove", "--replace", "--info-only"], paths);
    const { entries } = await objects.run(["ls-files", "-z", "--stage"], options);
    const oids = entries.map((entry) => `${entry.split(" ", 2)[1]}\n`).join("");
    const found = (await objects.run(["cat-file", "--batch-check=-", "--buffer"], { input: oids })).text.split("\n");
    const missing = entries.flatMap((entry, at) => (found[at] === "-" ? [] : entry.slice(entry.indexOf("\t") + 1)));
    if (missing.length > 0) await update(["--force-remove"], missing);
    if (existsSync(draft)) await rename(draft, index);
    return missing;
  }

  /** Stores the files' contents only. In an empty store, since each pack and index entry that is there slows Git down. */
  async #packSeparately(paths: readonly string[]): Promise<void> {
    const apart = join(this.objects.root, "packing");
    await rm(apart, { recursive: true, force: true });
    await mkdir(join(apart, "pack"), { recursive: true });
    await this.#addFiles(paths, true, { GIT_OBJECT_DIRECTORY: apart, GIT_INDEX_FILE: join(apart, "index") });
    // A pack counts once its `.idx` is there, so that goes last.
    for (const name of (await readdir(join(apart, "pack"))).toSorted().toReversed())
      await rename(join(apart, "pack", name), join(this.objects.root, "objects/pack", name));
    await rm(apart, { recursive: true });
  }

  async #addFiles(paths: readonly string[], asPack: boolean, env?: Record<string, string>): Promise<void> {
    const packed = asPack ? ["-c", "core.bigFileThreshold=1"] : [];
    await this.objects.run([...packed, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
      root: this.root,
      input: paths,
      deadlineMs: WRITE_DEADLINE_MS,
      // Otherwise glibc gives zlib's buffers back to the system after each file.
      env: { ...env, MALLOC_TOP_PAD_: "4000000" },
    });
  }

  async #open(): Promise<{ index: string; excludes: string[]; settings: string[] }> {
    const ask = async (...args: string[]): Promise<string> =>
      (await this.project.runWithoutHooks(args, { also: [1] })).line;
    const pathOf = (name: string): Promise<string> => ask("rev-parse", "--path-format=absolute", "--git-path", name);
    const [index, exclude, excludesFile] = await Promise.all([
      pathOf("index"),
      pathOf("info/exclude"),
      ask("config", "--path", "core.excludesFile"),
      this.objects.create(),
    ]);
    return { index, excludes: [exclude], settings: excludesFile ? ["-c", `core.excludesFile=${excludesFile}`] : [] };
  }

  /** Once in Tau's index they stay there, so this is asked only when the project's has changed. */
  async #trackedThoughIgnored(index: string): Promise<string[]> {
    const stamp = stampOf(index);
    if (!stamp || stamp === this.#projectIndexStamp) return [];
    const { entries } = await this.project.runWithoutHooks([
      "ls-files",
      "-z",
      "--cached",
      "--ignored",
      "--exclude-standard",
    ]);
    this.#projectIndexStamp = stamp;
    return entries;
  }

  /** Separates out what is too large, cannot be read, or is a nested repository. */
  async #sort(paths: readonly string[]): Promise<{ fitting: string[]; apart: Snapshot["apart"] }> {
    const fitting: string[] = [];
    const apart: Snapshot["apart"] = [];
    let bytes = 0;
    const place = async (path: string): Promise<unknown> => {
      // A name that is not UTF-8 has lost bytes on its way here.
      if (path.endsWith("/") || path.includes("\uFFFD")) return apart.push([path, ""]);
      const file = join(this.root, path);
      const stats = await statsOf(file);
      if (!stats || stats.isDirectory()) return undefined;
      const fits =
        stats.isSymbolicLink() ||
        (stats.isFile() &&
          stats.size <= MAX_FILE_MB * 1024 ** 2 &&
          (await access(file, constants.R_OK).then(
            () => true,
            () => false,
          )));
      if (!fits) return apart.push([path, `${stats.size} ${stats.mtimeMs}`]);
      bytes += stats.size;
      return fitting.push(path);
    };
    for (let from = 0; from < paths.length; from += STATS_AT_ONCE) {
      await Promise.all(paths.slice(from, from + STATS_AT_ONCE).map(place));
      if (paths.length > MAX_NEW_FILES || bytes > MAX_NEW_GB * 1024 ** 3)
        throw new Refusal(
          "invalid",
          `${this.root} has over 500,000 files or 2 GB to record. Add generated files to .gitignore.`,
        );
    }
    // The index takes them quickest in its own order.
    return { fitting: fitting.toSorted(), apart };
  }
}
