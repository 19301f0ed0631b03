// Linux can hide only a path that exists, so the globs of the secret list are matched against the disk.
import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { runProgram } from "tau/kit/host";
import { fitsGlob, realPathOf } from "../access/api.ts";

const SCAN_DEADLINE_MS = 60_000;
const ESCAPED = /\[([*?[\]{}()])\]/g;

/** The folder in which all of a glob's matches lie. */
function baseOf(glob: string): string {
  const parts = glob.split("/");
  const wild = parts.findIndex((part) => /[*?[{(]/.test(part.replaceAll(ESCAPED, "")));
  return (wild < 0 ? dirname(glob) : parts.slice(0, wild).join("/") || "/").replaceAll(ESCAPED, "$1");
}

async function scan(base: string, globs: readonly string[], env: NodeJS.ProcessEnv): Promise<string[]> {
  // `find` knows no braces, so it only narrows the search.
  const names = globs.flatMap((glob) => ["-o", "-iname", basename(glob).replace(/[{(].*[})]/, "*")]).slice(1);
  const depth = globs.some((glob) => glob.includes("**"))
    ? []
    : ["-maxdepth", String(Math.max(...globs.map((glob) => glob.split("/").length)) - base.split("/").length + 1)];
  const skipped = [
    "(",
    "-name",
    "node_modules",
    "-o",
    "-name",
    ".git",
    "-o",
    "-type",
    "d",
    "!",
    "-readable",
    ")",
    "-prune",
  ];
  const argv = [
    "find",
    `${base}/`,
    ...depth,
    "-ignore_readdir_race",
    "(",
    ...names,
    ")",
    "-print0",
    "-false",
    "-o",
    ...skipped,
  ];
  const { stdout, failure } = await runProgram(argv, { env, deadlineMs: SCAN_DEADLINE_MS });
  if (failure) throw new Error(`The secret files in ${base} could not be listed. ${failure}`);
  return stdout.split("\0").filter((path) => globs.some((glob) => fitsGlob(path, glob)));
}

/** The real paths of the files and folders that match. */
export async function filesMatching(globs: readonly string[], env: NodeJS.ProcessEnv): Promise<string[]> {
  const byBase = Map.groupBy(
    globs.map((glob) => glob.replace(/(\/\*\*)+$/, "")),
    baseOf,
  );
  const scans = [...byBase].filter(([base]) => existsSync(base)).map(([base, some]) => scan(base, some, env));
  return [...new Set((await Promise.all(scans)).flat().map((path) => realPathOf(path)))]
    .filter((path) => existsSync(path))
    .toSorted();
}
