// Which rules an approval needs, and whether the remembered ones cover it.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, relative, resolve, sep } from "node:path";
import type { Approval } from "tau/kit";
import { type Git, Folder } from "tau/kit/host";
import { matches, patternFor, simpleCommandsOf } from "./commands.ts";
import { filesMeantBy, realPathOf } from "./paths.ts";
import type { Grant } from "./protocol.ts";
import { secretsReachedBy } from "./searches.ts";
import { isSecret, type Secrets } from "./secrets.ts";

export interface Place {
  /** The thread's folders, its own first. */
  readonly folders: readonly [string, ...string[]];
  readonly secrets: Secrets;
  readonly git: Git;
}

/** One thing that has to be allowed: a simple command, a file, a tool or a host. */
export interface Need {
  readonly offer: Grant;
  readonly isMetBy: (grant: Grant) => boolean;
}

/** What is written under these names runs later without anyone being asked, or decides what an agent may do. */
export const PROTECTED_NAMES: readonly string[] = [
  [".git", ".gitconfig", ".gitmodules", ".githooks", ".husky", ".envrc", ".vscode", ".idea"],
  [".tau", ".pi", ".agents", ".claude", ".claude.json", ".codex", ".gemini", ".cursor", ".grok", ".mcp.json"],
  [".opencode", "opencode.json", "opencode.jsonc"],
  [".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile"],
].flat();
/** Given a folder, these read the files in it. */
const SEARCHERS = new Set(["grep", "rg", "diff"]);

function storedPath(path: string, cwd: string): string {
  return Folder.isWithin(path, cwd) ? relative(cwd, path) || "." : path;
}

function isProtected(path: string, folders: readonly string[]): boolean {
  // A worktree is itself inside ~/.tau.
  const folder = folders.find((one) => Folder.isWithin(path, one));
  const names = (folder ? relative(folder, path) : path).toLowerCase().split(sep);
  return names.some((name) => PROTECTED_NAMES.includes(name));
}

function editNeeds(paths: readonly string[], { folders, secrets }: Place): Need[] | undefined {
  const [cwd] = folders;
  const files = paths.flatMap((path) => filesMeantBy(path, cwd));
  // The settings may be a link to a file with an ordinary name.
  const linked = folders.flatMap((folder) => PROTECTED_NAMES.map((name) => realPathOf(resolve(folder, name))));
  const isGuarded = (file: string): boolean =>
    isProtected(file, folders) || linked.some((one) => Folder.isWithin(file, one));
  if (paths.some((path) => isSecret(secrets, path, cwd) || isProtected(resolve(cwd, path), folders))) return undefined;
  if (files.some(isGuarded)) return undefined;
  const home = realPathOf(homedir());
  const isOutside = (file: string): boolean => !folders.some((folder) => Folder.isWithin(file, folder));
  // A rule for the home folder, or for its hidden folders, would allow far more than it seems to.
  const isTooWide = (file: string): boolean =>
    dirname(dirname(file)) === dirname(file) ||
    Folder.isWithin(home, dirname(file)) ||
    file.startsWith(`${home}${sep}.`);
  if (files.some((file) => isOutside(file) && isTooWide(file))) return undefined;
  return files.map((file) => ({
    offer: { kind: "edits", path: storedPath(dirname(file), cwd) },
    isMetBy: (grant) => grant.kind === "edits" && Folder.isWithin(file, resolve(cwd, grant.path)),
  }));
}

/** A path may also follow an option or a revision, as in `--file=x`, `-fx` or `HEAD:x`. */
const pathsIn = (word: string): string[] => [
  word,
  ...word.split(/[=:]/).slice(1),
  ...(/^-\w./.test(word) ? [word.slice(2)] : []),
];

async function touchesSecret(commands: readonly string[][], start: string, { secrets, git }: Place): Promise<boolean> {
  // Any `cd` may fail, so a later command may run in any of these.
  let folders = [start];
  for (const [program = "", ...args] of commands) {
    const named = args.flatMap(pathsIn).filter(Boolean);
    for (const cwd of folders) {
      if (named.some((path) => isSecret(secrets, path, cwd))) return true;
      if (!SEARCHERS.has(basename(program))) continue;
      const isRipgrep = basename(program) === "rg";
      const descends = isRipgrep || args.some((arg) => /^-\w*[rRd]|^--(rec|der|dir)/.test(arg));
      const ignoredToo = !isRipgrep || args.some((arg) => /^-\w*[ug]|^--(no-ignore|unrestricted|i?glob)/.test(arg));
      const roots = named.filter((path) => filesMeantBy(path, cwd).some((file) => existsSync(file)));
      // The first operand is the pattern, whether or not a file has that name.
      const namesRoot = roots.some((path) => path !== args.find((arg) => !arg.startsWith("-")));
      for (const path of descends && !namesRoot ? [...roots, "."] : roots)
        if ((await secretsReachedBy({ path, ignoredToo }, secrets, cwd, git)).length > 0) return true;
    }
    if (program === "cd" || program === "pushd")
      folders = [...new Set([...folders, ...folders.flatMap((cwd) => filesMeantBy(args.at(-1) ?? "~", cwd))])];
    if (folders.length > 16) return true;
  }
  return false;
}

async function commandNeeds(
  { kind, command, cwd: given = "." }: Extract<Approval.Subject, { command: string }>,
  place: Place,
): Promise<Need[] | undefined> {
  const [own] = place.folders;
  const cwd = realPathOf(resolve(own, given));
  const commands = simpleCommandsOf(command);
  if (!commands || !place.folders.some((folder) => Folder.isWithin(cwd, folder))) return undefined;
  if (await touchesSecret(commands, cwd, place)) return undefined;
  // Agents often start with a `cd` to the folder that they are in, which changes nothing.
  const isIdle = (words: string[]): boolean =>
    commands.length > 1 && words.length === 2 && words[0] === "cd" && words[1] === cwd;
  return commands
    .filter((words) => !isIdle(words))
    .map((words) => ({
      offer: { kind, ...patternFor(words) },
      isMetBy: (grant) => grant.kind === kind && "words" in grant && matches(grant, words),
    }));
}

/** Returns all that has to be allowed, or `undefined` if no rule may cover it, so that the user is asked each time. */
export async function needsOf(subject: Approval.Subject, place: Place): Promise<Need[] | undefined> {
  if ("command" in subject) return commandNeeds(subject, place);
  if ("name" in subject) {
    const { kind } = subject;
    const name = kind === "host" ? subject.name.toLowerCase() : subject.name;
    return [
      { offer: { kind, name }, isMetBy: (grant) => grant.kind === kind && "name" in grant && grant.name === name },
    ];
  }
  if (subject.kind === "edits") return editNeeds(subject.paths, place);
  const [cwd] = place.folders;
  return subject.paths
    .flatMap((path) => filesMeantBy(path, cwd))
    .map((file) => ({
      offer: { kind: "secrets", path: storedPath(file, cwd) },
      isMetBy: (grant) => grant.kind === "secrets" && file === resolve(cwd, grant.path),
    }));
}
