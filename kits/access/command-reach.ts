// Where a command line runs, and whether it would read a secret.
import { statSync } from "node:fs";
import { basename } from "node:path";
import type { Git } from "tau/kit/host";
import { filesMeantBy } from "./paths.ts";
import { secretsReachedBy } from "./searches.ts";
import { isSecret, type Secrets } from "./secrets.ts";

const MAX_FOLDERS = 16;

/** The folders in which the commands may run, since any `cd` may fail. It is `undefined` if they cannot be told. */
export function foldersOf(commands: readonly string[][], start: string): string[] | undefined {
  let folders = [start];
  for (const words of commands) {
    const at = words.findIndex((word) => !/^(builtin$|command$|-)/.test(word));
    const [program = "", target = "-", ...others] = words.slice(Math.max(at, 0));
    if (!/^(cd|pushd|popd)$/.test(program)) continue;
    if (/^[-+]/.test(target) || others.length > 0) return undefined;
    folders = [...new Set([...folders, ...folders.flatMap((cwd) => filesMeantBy(target, cwd))])];
    if (folders.length > MAX_FOLDERS) return undefined;
  }
  return folders;
}

/** A path may also follow options or a revision, as in `--file=x`, `-nfx` or `HEAD:x`. */
function pathsIn(word: string): string[] {
  const letters = /^-(\w{0,20})/.exec(word)?.[1] ?? "";
  return [word, ...word.split(/[=:]/).slice(1), ...Array.from(letters, (_, at) => word.slice(at + 2))].filter(Boolean);
}

function isFolder(path: string, cwd: string): boolean {
  try {
    return filesMeantBy(path, cwd).some((file) => statSync(file, { throwIfNoEntry: false })?.isDirectory());
  } catch {
    // The word is no path: it is too long, or leads through a file.
    return false;
  }
}

/** The options that may take the next word as their value. */
const TAKES_VALUE = { grep: /^--[^=]+$|^-\w*[ABCDdefm]$/, rg: /^--[^=]+$|^-\w*[ABCEMTdefgjmrt]$/ };

interface Searched {
  readonly roots: readonly string[];
  readonly ignoredToo: boolean;
  readonly followsLinks: boolean;
}

/** The folders whose files a command reads. */
function searchOf([path = "", ...args]: readonly string[], cwd: string): Searched | undefined {
  const program = basename(path);
  const has = (option: RegExp): boolean => args.some((arg) => option.test(arg));
  const named = (): string[] => args.flatMap(pathsIn).filter((one) => isFolder(one, cwd));
  if (program === "diff") return { roots: named(), ignoredToo: true, followsLinks: true };
  // Given two folders, Git may compare them as `diff` does.
  if (program === "git" && args.includes("diff"))
    return { roots: named().length > 1 ? named() : [], ignoredToo: true, followsLinks: false };
  if (program !== "grep" && program !== "rg") return undefined;
  const operands = args.filter((arg, at) => !arg.startsWith("-") && !TAKES_VALUE[program].test(args[at - 1] ?? ""));
  const descends = program === "rg" || has(/^-\w*[rRd]|^--(rec|der|di)/);
  return {
    // The first operand is the pattern. Without a second, the search starts in the working folder.
    roots: descends && operands.length < 2 ? [...named(), "."] : named(),
    ignoredToo: program === "grep" || has(/^-[\w.]*[ug]|^--(no-ignore|no-require|unrestricted|i?glob)/),
    followsLinks: has(program === "rg" ? /^-[\w.]*L|^--follow/ : /^-\w*[RS]|^--der/),
  };
}

export async function readsSecret(words: readonly string[], cwd: string, secrets: Secrets, git: Git): Promise<boolean> {
  const named = words.slice(1).flatMap(pathsIn);
  if (named.some((path) => isSecret(secrets, path, cwd))) return true;
  const search = searchOf(words, cwd);
  if (!search) return false;
  const { roots, ignoredToo, followsLinks } = search;
  // A link anywhere under the folder could lead to a secret.
  if (followsLinks && roots.length > 0) return true;
  for (const path of roots)
    if ((await secretsReachedBy({ path, ignoredToo }, secrets, cwd, git)).length > 0) return true;
  return false;
}
