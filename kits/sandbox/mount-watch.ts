// Linux loses a mount when its path is replaced from outside, and goes on showing the old file if its source is.
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { basename } from "node:path";

function identityOf(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.birthtimeMs}`;
}

const linesOf = (path: string): string[] => (existsSync(path) ? readFileSync(path, "latin1").split("\n") : []);

/** Returns a function that gives the first of the paths that has been replaced since. */
export function watchMounts(paths: readonly string[]): () => string | undefined {
  const checks = paths.map((path) => {
    let identity = identityOf(path);
    const refs = basename(path) === "packed-refs" ? new Set(linesOf(path)) : undefined;
    const isReplaced = (): boolean => {
      const now = identityOf(path);
      if (now === identity) return false;
      // Git also writes this file anew to delete a branch. The old one will do unless it lacks a ref.
      if (!refs || linesOf(path).some((line) => !refs.has(line))) return true;
      identity = now;
      return false;
    };
    return { path, isReplaced };
  });
  return () => checks.find(({ isReplaced }) => isReplaced())?.path;
}
