// Finds the files that a turn changed where the header, Review and Rewind do not look.
import { existsSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { ItemOf } from "../../../machines/protocol/transcript.ts";
import { expandHome, isWithin } from "../../system/folders.ts";
import { filesNamedBy, realPathOf } from "../../system/named-files.ts";

const MAX_NAMED_FILES = 10;
const MAX_PATHS_IN_COMMAND = 100;
/** A file's time comes from a coarser clock than the call's. */
const CLOCK_PRECISION_MS = 20;
/** A word of a command that is an absolute path, or one that begins with `~/` or `../`, with or without quotes. */
const PATHS_IN_COMMAND = /(["'])((?:~|\.\.)?\/[^"'\n\0]+)\1|(?<=^|[\s=<>(])((?:~|\.\.)?\/[^\s"'`;&|<>()\0]+)/g;

/** Review and Rewind cover all of a folder's repository, unless that holds the home folder. */
function repositoryOf(folder: string): string | undefined {
  for (let root = folder; !isWithin(homedir(), root) && root !== dirname(root); root = dirname(root))
    if (existsSync(join(root, ".git"))) return root;
  return undefined;
}

/** Commands keep logs and scratch files there all the time. */
const isTemporary = (path: string): boolean =>
  [tmpdir(), "/tmp"].some((folder) => isWithin(path, realPathOf(folder))) && repositoryOf(dirname(path)) === undefined;

/** A file that the command names, and that was modified while it ran. */
function filesWrittenBy({ subject, at }: ItemOf<"tool">, cwd: string): string[] {
  return subject
    .matchAll(PATHS_IN_COMMAND)
    .take(MAX_PATHS_IN_COMMAND)
    .map(([, , quoted, bare = ""]) => resolve(cwd, expandHome(quoted ?? bare)))
    .filter((path) => !/^\/(dev|proc|sys)\//.test(path) && existsSync(path))
    .filter((path) => {
      const stats = statSync(path);
      return stats.isFile() && stats.mtimeMs >= at - CLOCK_PRECISION_MS;
    })
    .map(realPathOf)
    .filter((path) => !isTemporary(path))
    .toArray();
}

function filesEditedBy(call: ItemOf<"tool">, cwd: string): string[] {
  const named = filesNamedBy(call, cwd);
  const present = named.filter((path) => existsSync(path));
  // If none is there, the call has deleted its file.
  return present.length > 0 ? present : named.slice(-1);
}

function listOf(paths: readonly string[]): string {
  const more = paths.length - MAX_NAMED_FILES;
  return paths.slice(0, MAX_NAMED_FILES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** Collects one thread's changes outside its folders, until its turn ends. */
export class OutsideWrites {
  readonly #edited = new Set<string>();
  readonly #inferred = new Set<string>();

  /** Call it as soon as the call has ended. */
  toolEnded(call: ItemOf<"tool">, { cwd, addedFolders }: { cwd: string; addedFolders: readonly string[] }): void {
    const isEdit = (call.action === "edit" || call.action === "write") && call.status === "done";
    if (call.blocked || call.byUser || (!isEdit && call.action !== "run")) return;
    const [found, paths] = isEdit
      ? [this.#edited, filesEditedBy(call, cwd)]
      : [this.#inferred, filesWrittenBy(call, cwd)];
    for (const path of paths)
      if (![cwd, ...addedFolders].some((folder) => isWithin(path, repositoryOf(folder) ?? folder))) found.add(path);
  }

  /** Returns the notice for the transcript, if there is anything to say, and starts afresh. */
  takeNotice(): string | undefined {
    const [edited, inferred] = [[...this.#edited], [...this.#inferred.difference(this.#edited)]];
    this.#edited.clear();
    this.#inferred.clear();
    if (edited.length + inferred.length === 0) return undefined;
    return [
      "This turn changed files outside the thread's folders, which Review and Rewind do not cover.",
      ...(edited.length > 0 ? [`The agent edited ${listOf(edited)}.`] : []),
      ...(inferred.length > 0 ? [`A command probably wrote ${listOf(inferred)}.`] : []),
    ].join(" ");
  }
}
