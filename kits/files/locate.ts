import { lstat, realpath } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { Refusal } from "tau/kit";

/** The real path of as much as is there, and the first step that could not be followed. */
async function follow(path: string): Promise<{ real: string; stuckAt?: string }> {
  try {
    return { real: await realpath(path) };
  } catch {
    const above = await follow(dirname(path));
    const real = join(above.real, basename(path));
    return { real, stuckAt: above.stuckAt ?? real };
  }
}

/** Where a path leads, whether or not a file is there. `root` is a real path, and all outside it is refused. */
export async function locate(root: string, path: string): Promise<string> {
  if (path.length > 4096) throw new Refusal("invalid", "That path is over 4,096 characters long.");
  const { real, stuckAt } = await follow(resolve(root, path));
  if (real !== root && !real.startsWith(join(root, sep)))
    throw new Refusal("forbidden", `${path} is outside the project.`);
  if (stuckAt !== undefined && (await lstat(stuckAt).catch(() => undefined)))
    throw new Refusal("not-found", `${path} is behind a broken symbolic link.`);
  return real;
}
