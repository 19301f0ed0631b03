// Reverting a file or a hunk, and undoing that. Both are jobs, and both keep what they replace as a saved copy.
import { constants } from "node:fs";
import { mkdir, readFile, readlink, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Refusal } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { Folder } from "tau/kit/host";
import * as z from "zod/mini";
import type { JobKind } from "../common/host-api.ts";
import type { Content, Reverted, Shown } from "./protocol.ts";
import type { Repository } from "./repository.ts";
import { applyHunk, pathsOf, unstagedAsShown } from "./staging.ts";

const MAX_KEPT_MB = 60;
const PERMISSIONS = 0o777;

export function revertJob(context: GitContext): JobKind<{ copy?: string }> {
  return { name: "revert", plan: z.object({ copy: z.optional(z.string()) }), steps: [context.files.step] };
}

/** Stores the file at `folder`/`path` as a Git object, by which a page names it for an undo. */
async function keep(repository: Repository, folder: string, path: string): Promise<Content> {
  const stats = Folder.statsIn(folder, path);
  if (!stats) return null;
  if (stats.size > MAX_KEPT_MB * 1024 ** 2)
    throw new Refusal("invalid", `${path} is over ${MAX_KEPT_MB} MB, too large for its revert to be undone.`);
  const input = stats.isFile() ? await readFile(join(folder, path)) : await readlink(join(folder, path), "buffer");
  const blob = (await repository.runWithFilters(["hash-object", "-w", "--no-filters", "--stdin"], { input })).line;
  return { blob, mode: stats.mode };
}

/** Git checks a file out with the line endings of its settings, which need not be those that the user's file has. */
async function keepLineEndings(root: string, folder: string, path: string): Promise<void> {
  if (!Folder.statsIn(root, path)?.isFile() || !Folder.statsIn(folder, path)?.isFile()) return;
  const endingsOf = (text: string): string[] => [...new Set(text.match(/\r?\n/g))];
  const [old, text] = await Promise.all([readFile(join(root, path), "latin1"), readFile(join(folder, path), "latin1")]);
  const [[wanted, ...otherWanted], [found, ...otherFound]] = [endingsOf(old), endingsOf(text)];
  const isUniform = otherWanted.length + otherFound.length === 0;
  if (wanted && found && isUniform) await writeFile(join(folder, path), text.replaceAll(found, wanted), "latin1");
}

/** Writes below `folder` the file as the index has it, or as it is without one hunk. */
async function writeReverted(repository: Repository, shown: Shown, folder: string): Promise<void> {
  const { hunk } = shown;
  const file = await unstagedAsShown(repository, shown);
  const path = file.from ?? file.path;
  if (file.kind === "submodule")
    throw new Refusal("invalid", `${path} is a submodule. Run \`git submodule update\` to move it back.`);
  if (hunk === undefined && file.status === "added") return;
  const list = ["ls-files", "--stage", "-z", "--", path];
  const inProject = await repository.runWithoutHooks(list);
  const listed =
    hunk === undefined
      ? inProject
      : await repository.withScratchIndex(async (inIndex) => {
          // Git leaves a file's CRLF alone only if the index has it with CRLF.
          await repository.runWithoutHooks(["update-index", "-z", "--index-info"], {
            ...inIndex,
            input: inProject.bytes,
          });
          await repository.runWithFilters(["update-index", "--add", "--", path], inIndex);
          await applyHunk(repository, file, hunk, ["--cached", "--reverse"], inIndex);
          return repository.runWithoutHooks(list, inIndex);
        });
  const [mode = "", oid = ""] = listed.entries[0]?.split(" ") ?? [];
  await repository.checkOutInto([{ path, after: { mode, oid } }], folder);
  // A hunk without any unchanged line may be a change of the line endings themselves.
  if (hunk !== undefined && file.hunks[hunk]?.lines.some(({ sign }) => sign === " "))
    await keepLineEndings(repository.root, folder, path);
}

export function revert(context: GitContext, repository: Repository, shown: Shown, id: string): Promise<Reverted> {
  const { root } = repository;
  const { path, hunk } = shown;
  const what = hunk === undefined ? path : `a hunk of ${path}`;
  return context.jobs.run(revertJob(context), { id, doing: `reverting ${what}`, checkout: root }, async () => {
    if ((await repository.conflicts()).includes(path))
      throw new Refusal("invalid", `${path} has a conflict. Resolve it, and then mark it as resolved.`);
    const reverted: Reverted = { path, before: null, after: null };
    const { copy } = await context.files.plan({
      root,
      title: `Reverted ${what}`,
      paths: pathsOf(shown),
      keepsFoldersBefore: Date.now(),
      async write(folder) {
        await writeReverted(repository, shown, folder);
        reverted.before = await keep(repository, root, path);
        reverted.after = await keep(repository, folder, path);
        const { from } = shown;
        if (from !== undefined)
          reverted.from = { path: from, before: null, after: await keep(repository, folder, from) };
      },
      // A save in the meantime would otherwise be overwritten unseen.
      verify: () => unstagedAsShown(repository, shown),
    });
    return { plan: { copy }, answer: reverted };
  });
}

export function undoRevert(context: GitContext, repository: Repository, reverted: Reverted, id: string): Promise<void> {
  const { root } = repository;
  const { path, before, from } = reverted;
  const files = from ? [reverted, from] : [reverted];
  return context.jobs.run(
    revertJob(context),
    { id, doing: `undoing the revert of ${path}`, checkout: root },
    async () => {
      const { copy } = await context.files.plan({
        root,
        title: `Undid the revert of ${path}`,
        paths: files.map((file) => file.path),
        keepsFoldersBefore: Date.now(),
        async write(folder) {
          if (!before) return;
          const [file, { bytes }] = [
            join(folder, path),
            await repository.runWithFilters(["cat-file", "blob", before.blob]),
          ];
          await mkdir(dirname(file), { recursive: true });
          if ((before.mode & constants.S_IFMT) === constants.S_IFLNK) await symlink(bytes, file);
          else await writeFile(file, bytes, { mode: before.mode & PERMISSIONS });
        },
        async verify() {
          for (const file of files) {
            if ((await keep(repository, root, file.path))?.blob === file.after?.blob) continue;
            const way = before ? " `tau restore` has it as it was before the revert." : "";
            throw new Refusal("invalid", `${file.path} has changed since the revert, so it was left as it is.${way}`);
          }
        },
      });
      return { plan: { copy }, answer: undefined };
    },
  );
}
