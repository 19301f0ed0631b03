// Reading what Git prints.

interface Output {
  readonly text: string;
}

/** Splits the output of a Git command that was given `-z`. */
export const entriesOf = ({ text }: Output): string[] => text.split("\0").filter(Boolean);

/** Returns Git's one line of output without its last newline. Any other newline is part of a name. */
export const lineOf = ({ text }: Output): string => text.replace(/\n$/, "");

/** Makes the input for a Git command that is given `-z`. */
export const joinEntries = (entries: readonly string[]): string => entries.map((entry) => `${entry}\0`).join("");

/** A file as Git stores it. */
export interface GitFile {
  readonly mode: string;
  readonly oid: string;
}

/** One file before and after a change. */
export interface TreeChange {
  readonly path: string;
  /** Either is absent where there is no such file. */
  readonly before?: GitFile;
  readonly after?: GitFile;
}

/** Git's mode for a submodule. */
export const SUBMODULE = "160000";

/** Returns the change that undoes this one. */
export const reversed = ({ path, before, after }: TreeChange): TreeChange => ({ path, before: after, after: before });

/** Returns whether two versions of a file have the same mode and contents, or are both absent. */
export const isSameFile = (one?: GitFile, other?: GitFile): boolean =>
  one?.oid === other?.oid && one?.mode === other?.mode;

/** Parses the output of a diff with `--raw -z --no-renames`. Files with an unresolved conflict are left out. */
export function changesOf({ text }: Output): TreeChange[] {
  const fileOf = (mode = "", oid = "0"): GitFile | undefined => (/^0+$/.test(oid) ? undefined : { mode, oid });
  return [...text.matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]+)\0/g)]
    .filter((match) => match[5] !== "U")
    .map(([, oldMode, newMode, oldOid, newOid, , path = ""]) => ({
      path,
      before: fileOf(oldMode, oldOid),
      after: fileOf(newMode, newOid),
    }));
}

/** Input for `update-index -z --index-info` that sets each file to its `after`. */
export function indexInfoOf(changes: readonly TreeChange[]): string {
  const lineFor = ({ path, before, after }: TreeChange): string =>
    `${after?.mode ?? 0} ${after?.oid ?? "0".repeat(before?.oid.length ?? 40)}\t${path}`;
  // Removals come first, since a file and a folder may trade places.
  return joinEntries(changes.toSorted((a, b) => Number(Boolean(a.after)) - Number(Boolean(b.after))).map(lineFor));
}

/** Lists the first few of these paths for a message, and counts the rest. */
export function namesOf(paths: readonly string[]): string {
  const shown = paths.slice(0, 10).map((path) => JSON.stringify(path));
  return shown.join(", ") + (paths.length > shown.length ? ` and ${paths.length - shown.length} more` : "");
}
