import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { isWithin } from "../../system/folders.ts";
import { watchTrees } from "../../system/watchers.ts";

/** An editor's save is several events. */
const SETTLE_MS = 120;

/** Watches all that is under these folders, also ones that are not there yet. Returns the function that stops it. */
export function watchFolders(
  folders: readonly string[],
  changed: (isTouched: (folder: string) => boolean) => void,
  failed: (error: unknown) => void,
): () => void {
  const nearest = (folder: string): string => (existsSync(folder) ? folder : nearest(dirname(folder)));
  const isWanted = (path: string): boolean =>
    folders.some(
      (folder) =>
        isWithin(folder, path) ||
        (isWithin(path, folder) && !/^(\.git|\.fetching-.*|node_modules)$/.test(basename(path))),
    );
  const touched = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  const report = (path: string): void => {
    touched.add(path);
    clearTimeout(timer);
    timer = setTimeout(() => {
      const paths = [...touched];
      touched.clear();
      changed((folder) => paths.some((other) => isWithin(other, folder) || isWithin(folder, other)));
    }, SETTLE_MS);
  };
  const stop = watchTrees([...new Set(folders.map((folder) => nearest(dirname(folder))))], {
    followSymlinks: false,
    ignored: (path) => !isWanted(path),
    changed: report,
    ready: () => folders.forEach(report),
    failed,
  });
  return () => {
    clearTimeout(timer);
    stop();
  };
}
