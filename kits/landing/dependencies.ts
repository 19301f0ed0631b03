// A project without a set-up script has its dependencies only where somebody has installed them.
import { constants, existsSync } from "node:fs";
import { cp, glob, readFile, realpath, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Folder, type Git } from "tau/kit/host";

/** Build output is left out, since a stale build could pass a check that the merged sources fail. */
const DEPENDENCIES = /^(node_modules|bower_components|\.yarn|\.pnp\..*|\.?venv|vendor|\.bundle|deps|Pods)$/;
const LOCAL_SETTINGS = /^\.env(\..+)?$/;
/** In a Python environment, these name the checkout that it was made in. */
const WITH_PATHS = ["bin/*", "lib/*/site-packages/{*.pth,*.egg-link,__editable__*.py}"];
const MAX_SCRIPT_BYTES = 100_000;

async function repoint(environment: string, from: string, to: string): Promise<void> {
  for await (const name of glob(WITH_PATHS, { cwd: environment })) {
    const file = join(environment, name);
    // A link may lead out of the scratch worktree.
    if (!existsSync(file) || (await realpath(file)) !== file) continue;
    const found = await stat(file);
    const text = found.isFile() && found.size < MAX_SCRIPT_BYTES ? await readFile(file, "utf8") : "";
    if (text.includes(from) && !text.includes("\0"))
      await writeFile(
        file,
        text.replaceAll(from, () => to),
      );
  }
}

async function copyFrom(
  git: Git,
  source: string,
  scratch: string,
  wanted: RegExp[],
  signal: AbortSignal,
): Promise<void> {
  const query = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const ignored = (await git.runWithoutHooks(source, query, { slow: true })).entries.map((path) =>
    path.replace(/\/$/, ""),
  );
  for (const path of ignored.filter((found) => wanted.some((name) => name.test(basename(found))))) {
    const [from, to] = [join(source, path), join(scratch, path)];
    if (Folder.statsIn(scratch, path) || !existsSync(dirname(to)) || (await realpath(dirname(to))) !== dirname(to))
      continue;
    // Through a link to the project's own folder, the check would read the user's uncommitted work, and write there.
    const real = existsSync(from) ? await realpath(from) : from;
    if (real !== from && Folder.isWithin(real, Folder.projectOf(scratch))) continue;
    signal.throwIfAborted();
    // Relative links are kept as they are, so that a workspace's packages lead to the merged sources.
    await cp(from, to, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
    if (existsSync(join(to, "pyvenv.cfg"))) await repoint(to, source, scratch);
  }
}

/** Copies installed dependencies from the thread's worktree, and those that it lacks from the project. */
export async function copyDependencies(
  git: Git,
  { root, project, scratch }: Record<"root" | "project" | "scratch", string>,
  signal: AbortSignal,
): Promise<void> {
  if (existsSync(root)) await copyFrom(git, root, scratch, [DEPENDENCIES, LOCAL_SETTINGS], signal);
  // The folder of a bare repository has no files of its own.
  if ((await git.run(project, ["rev-parse", "--is-inside-work-tree"])).line === "true")
    await copyFrom(git, project, scratch, [DEPENDENCIES], signal);
}
