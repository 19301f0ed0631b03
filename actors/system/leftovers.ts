// Temporary files, which an operation that is killed cannot remove itself.
import type { Dirent } from "node:fs";
import { lstat, mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { StatePaths } from "./state-folder.ts";

/** Another host or a window may be writing a newer one. */
const SHARED_GRACE_MS = 600_000;
/** Tau's own name for a file that is not whole yet, SQLite's for that file's journal, and write-file-atomic's. */
const UNFINISHED = /\.part(-journal|-wal|-shm)?$|\.\d{5,10}$/;

let temporaryRoot: string | undefined;

/** The host calls it, so that the next one finds what this one leaves. */
export function keepTemporaryFoldersIn(folder: string): void {
  temporaryRoot = folder;
}

/** Remove it when you are done. In the host it is in the state folder, where the next start removes it after a crash. */
export async function makeTemporaryFolder(name: string): Promise<string> {
  if (temporaryRoot === undefined) return mkdtemp(join(tmpdir(), `tau-${name}-`));
  await mkdir(temporaryRoot, { recursive: true });
  return mkdtemp(join(temporaryRoot, `${name}-`));
}

/** Calls `work` with a new empty folder, and removes the folder afterwards. */
export async function withTemporaryFolder<Result>(
  name: string,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = await makeTemporaryFolder(name);
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
}

interface Place {
  readonly folder: string;
  /** How many levels of folders below it are looked at too. */
  readonly depth?: number;
  readonly isLeftover: (name: string, changedAt: () => Promise<number>) => boolean | Promise<boolean>;
  /** Other processes than this host write there. */
  readonly isShared?: boolean;
}

/** People name their own copies like write-file-atomic's files, but with a date: `config.json.20260131`. */
async function isUnfinishedConfig(name: string, changedAt: () => Promise<number>): Promise<boolean> {
  const number = /^config\.json\.(\d{9,10})$/.exec(name)?.[1];
  if (number === undefined) return false;
  const year = new Date(await changedAt()).getFullYear();
  const asYear = [
    new Date(Number(number) * 1000).getFullYear(),
    Number(number.slice(0, 4)),
    2000 + Number(number.slice(0, 2)),
  ];
  return asYear.every((found) => found > year || found < year - 2);
}

function placesOf(paths: StatePaths, sessionRoots: readonly string[]): Place[] {
  const isLeftover = (name: string): boolean => UNFINISHED.test(name);
  const inState = (name: string, depth = 0): Place => ({ folder: join(paths.folder, name), depth, isLeftover });
  return [
    { folder: paths.temporary, isLeftover: () => true },
    { ...inState(""), isLeftover: (name) => /\.part(-\w+)?$|\.(json|pem)\.\d{5,10}$/.test(name) },
    ...["trash", "backups"].map((name) => inState(name)),
    ...["pi-bridge", "preview", "checkpoints"].map((name) => inState(name, 1)),
    { ...inState("window"), isShared: true, isLeftover: (name) => /\.json\.\d{5,10}$/.test(name) },
    { ...inState("kits", 1), isLeftover: (name) => /^\w+\.[0-9a-f]{8}-[0-9a-f-]{27}$/.test(name) },
    { folder: dirname(paths.hostConfig), isShared: true, isLeftover: isUnfinishedConfig },
    { folder: join(dirname(paths.hostConfig), "activity"), isShared: true, isLeftover },
    { folder: paths.kits, isShared: true, isLeftover: (name) => name.startsWith(".fetching-") },
    ...sessionRoots.map((folder) => ({
      folder,
      depth: 1,
      isShared: true,
      isLeftover: (name: string) => name.endsWith(".jsonl.part"),
    })),
  ];
}

export interface SweepOptions {
  readonly paths: StatePaths;
  readonly sessionRoots: readonly string[];
  /** When this host started. What is newer in its own folders may be in use. */
  readonly startedAt: number;
  readonly now: number;
  readonly failed: (path: string, error: unknown) => void;
}

/** Removes what killed operations have left in Tau's and Pi's folders. A file that fails does not stop the others. */
export async function sweepLeftovers({ paths, sessionRoots, startedAt, now, failed }: SweepOptions): Promise<void> {
  const attempt = <Result>(path: string, work: Promise<Result>): Promise<Result | void> =>
    work.catch((error: NodeJS.ErrnoException) => (error.code === "ENOENT" ? undefined : failed(path, error)));
  const sweepEntry = async (place: Place, entry: Dirent): Promise<void> => {
    const { depth = 0, isLeftover, isShared } = place;
    const path = join(place.folder, entry.name);
    const changedAt = async (): Promise<number> => (await lstat(path)).ctimeMs;
    if (await isLeftover(entry.name, changedAt)) {
      if ((await changedAt()) < (isShared ? now - SHARED_GRACE_MS : startedAt)) await rm(path, { recursive: true });
    } else if (depth > 0 && entry.isDirectory()) await sweep({ ...place, folder: path, depth: depth - 1 });
  };
  const sweep = async (place: Place): Promise<void> => {
    for (const entry of (await attempt(place.folder, readdir(place.folder, { withFileTypes: true }))) ?? [])
      await attempt(join(place.folder, entry.name), sweepEntry(place, entry));
  };
  for (const place of placesOf(paths, sessionRoots)) await sweep(place);
}
