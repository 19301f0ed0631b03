// What a sandbox may write in one of its thread's folders, and what it must not, because that would later run outside.
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { Folder, type Git } from "tau/kit/host";
import { PROTECTED_NAMES, realPathOf } from "../access/api.ts";
import { commitPaths } from "./commit-paths.ts";
import type { Placeholder } from "./placeholders.ts";

/** Agents and editors act on these without asking, so they cannot be created either. */
const RESERVED = [
  ".git",
  ".tau",
  ".pi",
  ".claude",
  ".mcp.json",
  ".codex",
  ".gemini",
  ".cursor",
  ".grok",
  ".opencode",
  "opencode.json",
  "opencode.jsonc",
  ".vscode",
];
/** The settings of tools that run a command when a folder is entered or a commit is made. */
const TOOL_SETTINGS = [
  "mise.toml",
  ".mise.toml",
  "mise.local.toml",
  "lefthook.yml",
  ".lefthook.yml",
  ".pre-commit-config.yaml",
];

export interface ProjectPaths {
  readonly writable: string[];
  /** These are protected whether or not they exist. */
  readonly reserved: Placeholder[];
  /** These are protected if they exist. */
  readonly guarded: string[];
  /** The root of the checkout, if commits can be made in it. */
  readonly worktree?: string;
  /** The Git folder that this worktree shares with the other checkouts. */
  readonly common?: string;
}

/** The path itself, or the highest of its ancestors that does not exist either. */
const firstMissing = (path: string): string => (existsSync(dirname(path)) ? path : firstMissing(dirname(path)));

export async function projectPathsOf(git: Git, folder: string): Promise<ProjectPaths> {
  const query = [
    "rev-parse",
    "--path-format=absolute",
    "--show-toplevel",
    "--git-dir",
    "--git-common-dir",
    "--git-path",
    "hooks",
  ];
  const { code, text } = await git.run(folder, query, { also: [128] });
  const [root, own, common, hooks] = code === 0 ? text.trimEnd().split("\n") : [];
  const isLinked = root !== undefined && own !== undefined && common !== undefined && own !== common;
  const paths: Omit<ProjectPaths, "reserved" | "guarded"> & { reserved: string[] } =
    isLinked && Folder.isWithin(folder, root)
      ? await commitPaths(git, root, own, common)
      : { writable: [folder], reserved: [] };
  const places = [...new Set([folder, paths.worktree ?? folder])];
  const inPlaces = (names: readonly string[]): string[] =>
    places.flatMap((place) => names.map((name) => join(place, name)));
  // Git takes any folder that has a file named HEAD for a repository, and would then obey a config beside it.
  // It refuses one whose `commondir` it cannot read. A placeholder for HEAD itself would make `git diff HEAD` ambiguous.
  const marker = folder === root ? [] : [join(folder, "commondir")];
  const inside = (path: string | undefined): string[] =>
    path && places.some((place) => Folder.isWithin(path, place)) ? [path] : [];
  // A protected name may be a link to a file with an ordinary one.
  const withTargets = (all: string[]): string[] => [
    ...new Set(all.flatMap((path) => [path, ...inside(firstMissing(realPathOf(path)))])),
  ];
  const hooksFolder = inside(hooks && firstMissing(resolve(hooks))).filter(
    (path) => !common || !Folder.isWithin(path, common),
  );
  const placeholderAt = (path: string): Placeholder => {
    // OpenCode does not start if it finds a folder of this name.
    if (!/^opencode\.jsonc?$/.test(basename(path))) return { path };
    const pattern =
      root && `/${relative(root, path).replaceAll(/[^\w/.-]/gu, (sign) => (sign === "\n" ? "?" : `\\${sign}`))}`;
    return {
      path,
      isFile: true,
      exclude: pattern && common ? { file: join(common, "info", "exclude"), pattern } : undefined,
    };
  };
  return {
    ...paths,
    reserved: withTargets([
      ...paths.reserved,
      ...inPlaces(RESERVED),
      ...marker,
      ...hooksFolder,
      ...(isLinked ? [] : inside(common)),
    ]).map(placeholderAt),
    guarded: withTargets(inPlaces([...PROTECTED_NAMES, ...TOOL_SETTINGS])),
  };
}
