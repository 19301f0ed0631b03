// File watchers that keep working when the system has no watches left, by polling instead.
import { type FSWatcher, type Stats, unwatchFile, watch, watchFile } from "node:fs";
import { join } from "node:path";
import type { ChokidarOptions } from "chokidar";
import { messageOf } from "../../machines/protocol/refusal.ts";

export const POLL_INTERVAL_MS = 1000;

const limitReached = Promise.withResolvers<string>();
let knownLimit: string | undefined;

/** Resolves with the cause, the first time that a watcher has to poll. */
export const whenPolling: Promise<string> = limitReached.promise;

/** Linux gives ENOSPC when the user's inotify watches are used up, and EMFILE for the instances. */
const isWatchLimit = (error: unknown): boolean =>
  ["ENOSPC", "EMFILE", "ENFILE"].includes((error as NodeJS.ErrnoException | undefined)?.code ?? "");

/** Also for the watchers of a worker thread, which has its own copy of this module. */
export function recordWatchLimit(cause: string): void {
  limitReached.resolve((knownLimit ??= cause));
}

/** Whether a watcher that failed with this error should poll. */
export function mustPoll(error: unknown): boolean {
  if (isWatchLimit(error)) recordWatchLimit(messageOf(error));
  return isWatchLimit(error);
}

/** The error that has made a watcher poll, or that a new one would get. `file` must be one that nothing watches yet. */
export function watchLimit(file: string): string | undefined {
  try {
    watch(file).close();
    return knownLimit;
  } catch (error) {
    return isWatchLimit(error) ? messageOf(error) : knownLimit;
  }
}

export interface FolderWatch {
  /** Only the files with these names count. Without it, each file that is added, removed or renamed does. */
  readonly names?: readonly string[];
  /** The name is missing where the system or polling cannot tell it. */
  readonly changed: (name?: string) => void;
  /** The watch has ended, or did not start. */
  readonly failed: (error: unknown) => void;
}

/** Watches the entries of one folder, without keeping the process alive. Returns the function that stops it. */
export function watchFolder(folder: string, { names, changed, failed }: FolderWatch): () => void {
  const polled = names?.map((name) => join(folder, name)) ?? [folder];
  // Node also calls this once for a file that is missing from the start.
  const compare = (now: Stats, before: Stats): void => {
    if (now.nlink > 0 || before.nlink > 0) changed();
  };
  let watcher: FSWatcher | undefined;
  const fallBack = (error: unknown): void => {
    watcher?.close();
    if (!mustPoll(error)) return failed(error);
    for (const path of polled) watchFile(path, { persistent: false, interval: POLL_INTERVAL_MS }, compare);
  };
  try {
    watcher = watch(folder, { persistent: false }, (_, name) => {
      if (!names || !name || names.includes(name)) changed(name ?? undefined);
    }).on("error", fallBack);
  } catch (error) {
    fallBack(error);
  }
  return () => {
    watcher?.close();
    for (const path of polled) unwatchFile(path, compare);
  };
}

export interface TreeWatch extends Pick<ChokidarOptions, "ignored" | "followSymlinks"> {
  readonly changed: (path: string) => void;
  /** Watching has begun, or has begun again by polling. Anything may have changed before. */
  readonly ready: () => void;
  readonly failed: (error: unknown) => void;
}

/** Watches everything under the roots that is not ignored. Returns the function that stops it. */
export function watchTrees(roots: readonly string[], { changed, ready, failed, ...options }: TreeWatch): () => void {
  let isStopped = false;
  let close: (() => void) | undefined;
  const start = async (backend: "native" | "polling"): Promise<void> => {
    const chokidar = await import("chokidar");
    if (isStopped) return;
    const intervals = { pollingInterval: POLL_INTERVAL_MS, pollingBinaryInterval: POLL_INTERVAL_MS };
    const watcher = chokidar.watch([...roots], { ...options, ...intervals, backend, ignoreInitial: true });
    close = () => void watcher.close().catch(failed);
    let isReplaced = false;
    watcher
      .on("all", (_, path) => changed(path))
      .on("ready", ready)
      .on("error", (error) => {
        if (isReplaced) return;
        if (backend === "polling" || !mustPoll(error)) return failed(error);
        isReplaced = true;
        close?.();
        start("polling").catch(failed);
      });
  };
  start("native").catch(failed);
  return () => {
    isStopped = true;
    close?.();
  };
}
