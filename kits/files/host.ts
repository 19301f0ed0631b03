import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { relative, sep } from "node:path";
import { Refusal } from "tau/kit";
import { GitContext } from "tau/kit/git";
import { actors, Folder, type HostPart, jobKinds, serve, services } from "tau/kit/host";
import { changed, diff } from "./changes.ts";
import { create, deleteJob, entryAt, remove, rename } from "./entries.ts";
import { list } from "./folders.ts";
import { locate } from "./locate.ts";
import { mediaTypeOf } from "./media-types.ts";
import { files } from "./protocol.ts";
import { save } from "./save.ts";
import { search } from "./search.ts";
import { TemporaryFiles } from "./temporary-files.ts";
import { read } from "./text-file.ts";

const CAUSES: Record<string, string> = {
  ENOENT: "it does not exist",
  ENOTDIR: "a part of its path is not a folder",
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  EROFS: "its disk is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EEXIST: "a file is in the way",
  EXDEV: "it cannot be moved to another disk",
  ENAMETOOLONG: "its name is too long",
};

export default (async (host) => {
  const context = new GitContext(host);
  const { git, peer, copies } = context;
  const temporaries = await TemporaryFiles.open(host.store, host.logged);
  const rootOf = (path: string): Promise<string> => peer.ask(services, "resolve-folder", { path });
  const searches = new Map<string, AbortController>();

  /** Every message reaches its file through this function, which checks the path. */
  async function inside<Result>(
    { cwd, path }: { cwd: string; path: string },
    act: (real: string, root: string) => Result | Promise<Result>,
    find = locate,
  ): Promise<Result> {
    const root = await rootOf(cwd);
    try {
      return await act(await find(root, path), root);
    } catch (error) {
      const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""];
      throw cause ? new Refusal("failed", `${path || cwd}: ${cause}.`) : error;
    }
  }

  const served = serve(files.protocol, {
    list: (folder) => inside(folder, (real, root) => list(root, real)),
    read: (file) => inside(file, (real) => read(real, file.encoding)),
    save: (request) =>
      inside(request, async (real, root) => {
        const name = relative(root, real).replaceAll(sep, "/");
        const outcome = await save(real, request, temporaries, (next) =>
          copies.save(`Overwrote ${name} in the editor`, root, [name], next),
        );
        if (outcome.saved) await peer.ask(services, "files-written", { paths: [real] });
        return outcome;
      }),
    "entry-path": (file) => inside(file, (path) => path, entryAt),
    create: (entry) =>
      inside(entry, (path, root) => create(context, root, path, entry.isFolder).then(() => path), entryAt),
    rename: ({ to, overwrite, ...entry }) =>
      inside(
        entry,
        async (from, root) => rename(context, root, { from, to: await entryAt(root, to), overwrite }),
        entryAt,
      ),
    delete: (entry, { id }) => inside(entry, (path, root) => remove(context, root, path, id), entryAt),
    folders: ({ paths }) => paths.map((path) => ({ isGone: !existsSync(path), project: Folder.projectOf(path) })),
    address: (file) =>
      inside(file, async (real) => {
        const mime = mediaTypeOf(real);
        if (!mime || !(await stat(real)).isFile())
          throw new Refusal("invalid", `${file.path} is not an image, PDF, audio or video file.`);
        return peer.ask(services, "share-file", { path: real, mime });
      }),
    diff: (file) => inside(file, (real, root) => diff(git, root, real)),
    // One that is refused has no other name, and its tab gives the reason.
    "real-path": (file) => inside(file, (real) => real).catch(() => file.path),
    changed: async ({ cwd }) => changed(git, await rootOf(cwd)),
    async search({ cwd, query, asker }) {
      const ending = new AbortController();
      searches.get(asker)?.abort(new Refusal("failed", "A newer search took its place."));
      searches.set(asker, ending);
      try {
        return await search(git, await rootOf(cwd), query, ending.signal);
      } finally {
        if (searches.get(asker) === ending) searches.delete(asker);
      }
    },
  });
  return [actors.of(() => served), jobKinds.of(() => [deleteJob(context)])];
}) satisfies HostPart;
