// Reading what Git prints.

interface Output {
  readonly text: string;
}

/** For a command that is given `-z`. */
export const entriesOf = ({ text }: Output): string[] => text.split("\0").filter(Boolean);

/** Only the last newline is Git's. Any other is part of a name. */
export const lineOf = ({ text }: Output): string => text.replace(/\n$/, "");

/** Input for a command that is given `-z`. */
export const joinEntries = (entries: readonly string[]): string => entries.map((entry) => `${entry}\0`).join("");

/** A file as Git stores it. */
export interface GitFile {
  readonly mode: string;
  readonly oid: string;
}

export interface TreeChange {
  readonly path: string;
  /** Either is absent where there is no such file. */
  readonly before?: GitFile;
  readonly after?: GitFile;
}

export const SUBMODULE = "160000";

export const reversed = ({ path, before, after }: TreeChange): TreeChange => ({ path, before: after, after: before });

export const isSameFile = (one?: GitFile, other?: GitFile): boolean =>
  one?.oid === other?.oid && one?.mode === other?.mode;

/** For a diff that is given `--raw -z --no-renames`. Files with an unresolved conflict are left out. */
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

/** A few names for a message. */
export function namesOf(paths: readonly string[]): string {
  const shown = paths.slice(0, 10).map((path) => JSON.stringify(path));
  return shown.join(", ") + (paths.length > shown.length ? ` and ${paths.length - shown.length} more` : "");
}
