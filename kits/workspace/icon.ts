import { readFile, realpath, stat } from "node:fs/promises";
import { extname, join } from "node:path";
import { Folder } from "tau/kit/host";
import type { Icon } from "./protocol.ts";

const MAX_BYTES = 1024 ** 2;
const TYPES = new Map(
  Object.entries({
    ".svg": "svg+xml",
    ".png": "png",
    ".ico": "x-icon",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".webp": "webp",
  }),
);
const USUAL = [".tau", ".", "public", "static", "app", "src/app", "assets"].flatMap((folder) =>
  ["icon.svg", "icon.png", "favicon.svg", "favicon.png", "favicon.ico"].map((name) => join(folder, name)),
);

/** The chosen image, or else the first in a usual place. A link that leads out of the project does not count. */
export async function iconOf(project: string, chosen?: string): Promise<Icon | null> {
  for (const candidate of chosen ? [chosen, ...USUAL] : USUAL) {
    const path = await realpath(join(project, candidate)).catch(() => undefined);
    const type = path && TYPES.get(extname(path).toLowerCase());
    if (!type || !Folder.isWithin(path, project)) continue;
    const stats = await stat(path);
    if (stats.isFile() && stats.size <= MAX_BYTES) return { mime: `image/${type}`, bytes: await readFile(path) };
  }
  return null;
}
