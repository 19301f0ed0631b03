import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { resolveLink } from "../../system/folders.ts";
import { watchTrees } from "../../system/watchers.ts";

/** An editor's save is several events, and may leave the file empty in between. */
const SETTLE_MS = 60;

/** Watches files that may not exist yet, and whose folders may not either. Returns the function that stops it. */
export function watchFiles(
  paths: readonly string[],
  changed: () => void,
  failed: (error: unknown) => void,
): () => void {
  const wanted = new Set<string>();
  const roots = new Set<string>();
  for (const path of paths.flatMap((given) => [given, resolveLink(given)])) {
    // The watch starts above the file's folder, which may be deleted and made again.
    let step = dirname(dirname(path));
    wanted.add(path).add(dirname(path)).add(step);
    while (!existsSync(step)) wanted.add((step = dirname(step)));
    roots.add(step);
  }
  let timer: NodeJS.Timeout | undefined;
  const report = (): void => {
    clearTimeout(timer);
    timer = setTimeout(changed, SETTLE_MS);
  };
  const ignored = (path: string): boolean => !wanted.has(resolve(path));
  const stop = watchTrees([...roots], { ignored, changed: report, ready: report, failed });
  return () => {
    clearTimeout(timer);
    stop();
  };
}
