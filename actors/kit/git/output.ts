import { stripVTControlCharacters } from "node:util";
import * as z from "zod/mini";
import { Refusal } from "../../../machines/protocol/refusal.ts";

export class GitResult {
  readonly code: number;
  readonly bytes: Buffer;
  readonly text: string;

  constructor(code: number, bytes: Buffer) {
    this.code = code;
    this.bytes = bytes;
    this.text = bytes.toString();
  }

  /** Git's one line of output without its last newline. Any other newline is part of a name. */
  get line(): string {
    return this.text.replace(/\n$/, "");
  }

  /** The output of a command that was given `-z`. */
  get entries(): string[] {
    return this.text.split("\0").filter(Boolean);
  }
}

/** A Git command that ended with an error, with what it printed. */
export class GitError extends Refusal {
  readonly stderr: string;
  readonly stdout: string;
  readonly exitCode: number | null;

  constructor(stderr: string, stdout = "", exitCode: number | null = null) {
    const lock = /Unable to create '(.*\.lock)': File exists/.exec(stderr)?.[1];
    const held = `Another Git process has locked ${lock}. Wait for it to finish, or delete that file if Git is not running.`;
    const said = (stderr || stdout).replaceAll(/^(fatal|error): /gm, "");
    super(
      lock ? "busy" : "failed",
      lock ? held : stripVTControlCharacters(said).trim() || `Git ended with code ${exitCode}.`,
    );
    this.stderr = stderr;
    this.stdout = stdout;
    this.exitCode = exitCode;
  }
}

/** Git's modes for the kinds of file. */
export const FILE_MODES = { plain: "100644", executable: "100755", link: "120000", submodule: "160000" } as const;

/** A file as Git stores it. One on disk is named as a SHA-1 repository without filters would name it. */
const gitFile = z.object({ mode: z.string(), oid: z.string() });
export type GitFile = z.infer<typeof gitFile>;

/** The schema of one file before and after a change. Either is absent where there is no such file. */
export const treeChange = z.object({ path: z.string(), before: z.optional(gitFile), after: z.optional(gitFile) });
export type TreeChange = z.infer<typeof treeChange>;

/** Returns the change that undoes this one. */
export const reversed = ({ path, before, after }: TreeChange): TreeChange => ({ path, before: after, after: before });

/** Returns whether two versions of a file have the same mode and contents, or are both absent. */
export const isSameFile = (one?: GitFile, other?: GitFile): boolean =>
  one?.oid === other?.oid && one?.mode === other?.mode;

/** Parses the output of a diff with `--raw -z --no-renames`. Files with an unresolved conflict are left out. */
export function changesOf({ text }: GitResult): TreeChange[] {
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
export function indexInfoOf(changes: readonly TreeChange[]): string[] {
  const lineFor = ({ path, before, after }: TreeChange): string =>
    `${after?.mode ?? 0} ${after?.oid ?? "0".repeat(before?.oid.length ?? 40)}\t${path}`;
  // Removals come first, since a file and a folder may trade places.
  return changes.toSorted((a, b) => Number(Boolean(a.after)) - Number(Boolean(b.after))).map(lineFor);
}
