import { existsSync, globSync, mkdirSync } from "node:fs";
import { mkdir, rename, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Repository, TreeChange } from "tau/kit/git";
import type { Git } from "tau/kit/host";
import type * as z from "zod/mini";

export type Change = z.infer<typeof TreeChange.schema>;
export type GitFile = NonNullable<Change["after"]>;

const BATCH_BYTES = 32 * 1024 ** 2;
/** Nothing converts a file on its way in, so that it comes back byte for byte. */
const ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding\n";
/** These win over the user's global settings. The project's own are never read here. */
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.autocrlf=false",
  "core.ignoreStat=false",
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "core.untrackedCache=false",
  "core.quotePath=false",
  "core.compression=1",
  "core.fsync=objects",
  "index.version=4",
  "index.skipHash=true",
  "gc.autoDetach=false",
  // These would take in the project's whole history, which is in the linked packs.
  "gc.writeCommitGraph=false",
  "repack.writeBitmaps=false",
  "repack.packKeptObjects=false",
].flatMap((setting) => ["-c", setting]);

/** A Git repository of Tau's own. It has its own name for every file that it needs, so no `git gc` in the project can take from it. */
export class Objects extends Repository {
  async create(): Promise<void> {
    // Only this host uses it, so these are what a crash left.
    for (const name of globSync(["*.lock", "gc.pid", "merge-*", "index-*", "packing"], { cwd: this.root }))
      await rm(join(this.root, name), { recursive: true, force: true });
    if (existsSync(join(this.root, "info/attributes"))) return;
    await mkdir(join(this.root, "info"), { recursive: true, mode: 0o700 });
    const env = { GIT_DEFAULT_REF_FORMAT: "files" };
    await this.run(["init", "--quiet", "--bare", "--template=", "--object-format=sha1"], { env });
    await writeFile(join(this.root, "info/attributes"), ATTRIBUTES);
  }

  override run(
    args: readonly string[],
    { root, ...options }: Git.Options & { root?: string } = {},
  ): ReturnType<Git["run"]> {
    const env = { ...options.env, GIT_DIR: this.root, ...(root && { GIT_WORK_TREE: root }) };
    return this.git.run(root ?? this.root, [...SETTINGS, ...args], { ...options, env });
  }

  override runWithoutHooks(args: readonly string[], options?: Git.Options): ReturnType<Git["run"]> {
    return this.run(args, options);
  }

  async filesOf(tree: string): Promise<Map<string, GitFile>> {
    const { text } = await this.run(["ls-tree", "-r", "-z", tree]);
    const found = text.matchAll(/(\d+) blob (\w+)\t([^\0]+)\0/g);
    return new Map(found.map(([, mode = "", oid = "", path = ""]) => [path, { mode, oid }]));
  }

  /** The tree with these changes of it taken out again. */
  async without(tree: string, changes: readonly Change[]): Promise<string> {
    return changes.length === 0 ? tree : this.changeTree(tree, changes.map(TreeChange.reversed));
  }

  /** Writes each change's `after` below `folder`. */
  async writeInto(folder: string, changes: readonly Change[]): Promise<void> {
    const files = changes.flatMap(({ path, after }) => (after ? { file: join(folder, path), ...after } : []));
    const contents = this.read(files.map(({ oid }) => oid));
    for (const { file, mode } of files) {
      const { value: bytes = Buffer.alloc(0) } = await contents.next();
      mkdirSync(dirname(file), { recursive: true });
      if (mode === TreeChange.FILE_MODES.link) await symlink(bytes, file);
      else await writeFile(file, bytes, { mode: mode === TreeChange.FILE_MODES.executable ? 0o777 : 0o666 });
    }
  }

  /** Each blob's bytes in turn, with only a batch of them in memory. */
  async *read(oids: readonly string[]): AsyncGenerator<Buffer, undefined> {
    if (oids.length === 0) return;
    const linesOf = (some: readonly string[]): string => `${some.join("\n")}\n`;
    const listed = await this.run(["cat-file", "--batch-check=%(objectsize)"], { input: linesOf(oids) });
    const sizes = listed.text.trimEnd().split("\n").map(Number);
    if (sizes.some(Number.isNaN)) throw new Error(`A file's recorded content is missing from ${this.root}.`);
    for (let from = 0, to = 0; from < oids.length; from = to) {
      for (let room = BATCH_BYTES; to < oids.length && room > 0; to++) room -= sizes[to] ?? 0;
      const { bytes } = await this.run(["cat-file", "--batch=-"], { input: linesOf(oids.slice(from, to)) });
      let at = 0;
      for (const size of sizes.slice(from, to)) {
        yield bytes.subarray(at + 2, at + 2 + size);
        at += size + 3;
      }
    }
  }

  /** The merged blob, or nothing if the two sides conflict or are not text. */
  async merge(ours: string, base: string, theirs: string): Promise<string | undefined> {
    const files: string[] = [];
    try {
      for await (const bytes of this.read([ours, base, theirs])) {
        if (bytes.includes(0)) return undefined;
        const file = join(this.root, `merge-${files.length}`);
        files.push(file);
        await writeFile(file, bytes);
      }
      // The exit code counts the conflicts.
      const also = Array.from({ length: 127 }, (_, code) => code + 1);
      const { code, bytes } = await this.run(["merge-file", "--stdout", "--quiet", ...files], { also });
      if (code !== 0) return undefined;
      return (await this.run(["hash-object", "-w", "--stdin"], { input: bytes })).text.trim();
    } finally {
      await Promise.all(files.map((file) => rm(file, { force: true })));
    }
  }

  /** Makes these the store's only references. */
  async referTo(oids: readonly string[]): Promise<void> {
    const refs = join(this.root, "packed-refs");
    const lines = [...new Set(oids)].toSorted().map((oid) => `${oid} refs/kept/${oid}\n`);
    await writeFile(`${refs}.part`, lines.join(""));
    await rename(`${refs}.part`, refs);
  }

  /** Drops every object that neither the references nor the index lead to, unless it is newer than `grace`. */
  async collectGarbage(grace = "1.day.ago"): Promise<void> {
    await this.run(["-c", "pack.threads=1", "gc", "--quiet", `--prune=${grace}`], { deadlineMs: 600_000 });
  }
}
