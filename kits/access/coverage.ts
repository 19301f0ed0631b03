// Which rules an approval needs, and whether the remembered ones cover it.
import { homedir } from "node:os";
import { dirname, relative, resolve, sep } from "node:path";
import type { Approval } from "tau/kit";
import { type Git, Folder } from "tau/kit/host";
import { foldersOf, readsSecret } from "./command-reach.ts";
import { simpleCommandsOf } from "./commands.ts";
import { filesMeantBy, realPathOf } from "./paths.ts";
import { matches, patternFor } from "./patterns.ts";
import type { Grant } from "./protocol.ts";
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

async function commandNeeds(
  { kind, command, cwd: given = "." }: Extract<Approval.Subject, { command: string }>,
  place: Place,
): Promise<Need[] | undefined> {
  const [own] = place.folders;
  const cwd = realPathOf(resolve(own, given));
  const commands = simpleCommandsOf(command);
  const visited = commands && foldersOf(commands, cwd);
  if (!commands || !visited?.every((one) => place.folders.some((folder) => Folder.isWithin(one, folder))))
    return undefined;
  for (const folder of visited)
    for (const words of commands) if (await readsSecret(words, folder, place.secrets, place.git)) return undefined;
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
