// Getting a package onto the disk without running anything of it.
import { existsSync } from "node:fs";
import { cp, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { basename, isAbsolute, join } from "node:path";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { isRecord } from "../../../machines/protocol/settings.ts";
import { expandHome, resolveFolder } from "../../system/folders.ts";
import { runProgram } from "../../system/run-process.ts";
import { readJson } from "../config/json-file.ts";
import { readPackage } from "./package.ts";

const DEADLINE_MS = 5 * 60_000;
const NPM_NAME = /^(?:npm:)?((?:@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*)(@[\w.^~<>=*+ -]+)?$/i;
const GIT_ADDRESS =
  /^(?:git\+|git:(?!\/\/))?((?:https?|ssh|git|file):\/\/[^#\s]+|\w[\w.-]*@\w[\w.-]*:[^#\s]+)(?:#(\w[\w./-]*))?$/;

export type Source =
  | { kind: "folder"; path: string }
  | { kind: "npm"; name: string; spec: string }
  | { kind: "git"; url: string; ref?: string };

export function parseSource(given: string): Source {
  const text = given.trim().replace(/^github:([\w.-]+\/[\w.-]+)/, "https://github.com/$1");
  if (isAbsolute(expandHome(text))) return { kind: "folder", path: text };
  const [, url, ref] = GIT_ADDRESS.exec(text) ?? [];
  if (url) return { kind: "git", url, ref };
  const [, name, range = ""] = NPM_NAME.exec(text) ?? [];
  // npm would take such a name for a file.
  if (name && !/\.(tgz|tar|tar\.gz)$/i.test(name + range) && !range.startsWith("@."))
    return { kind: "npm", name, spec: name + range };
  throw new Refusal("invalid", `${text} is not an npm package, a Git URL or the full path of a folder.`);
}

async function run(command: string, args: readonly string[], cwd: string, env: NodeJS.ProcessEnv): Promise<void> {
  const options = { cwd, env: { ...env, GIT_TERMINAL_PROMPT: "0" }, deadlineMs: DEADLINE_MS };
  const { failure, stderr } = await runProgram([command, ...args], options);
  if (!failure) return;
  const said = stderr
    .split("\n")
    .filter((line) => line.trim() && !/complete log|Cloning into/.test(line))
    .slice(0, 3)
    .join(" ");
  const why = {
    missing: "it is not on your login shell's PATH.",
    deadline: "it took over five minutes.",
    failed: said,
  };
  throw new Refusal("failed", `${command} failed: ${why[failure]}`);
}

// npm always runs a Git dependency's scripts, whatever its options say, so it is not given Git.
const NPM_INSTALL = [
  "install",
  "--ignore-scripts",
  "--git=tau-installs-no-git-dependency",
  "--omit=dev",
  "--legacy-peer-deps",
  "--no-bin-links",
  "--no-package-lock",
  "--no-audit",
  "--no-fund",
  "--loglevel=error",
  "--install-strategy=nested",
];

/** It runs in a folder that Tau made, so that npm reads neither the kit's .npmrc nor its scripts. */
async function npmInstall(staging: string, dependencies: object, env: NodeJS.ProcessEnv): Promise<string> {
  const folder = join(staging, "npm");
  await mkdir(folder);
  await writeFile(join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
  await run("npm", NPM_INSTALL, folder, env);
  return join(folder, "node_modules");
}

/** Returns the folder, inside `staging`, that holds the package with its dependencies. */
export async function fetchPackage(source: Source, staging: string, env: NodeJS.ProcessEnv): Promise<string> {
  if (source.kind === "npm")
    return join(
      await npmInstall(staging, { [source.name]: source.spec.slice(source.name.length + 1) || "latest" }, env),
      source.name,
    );

  const folder = join(staging, "kit");
  if (source.kind === "git") {
    await run(
      "git",
      ["clone", "--depth=1", ...(source.ref ? [`--branch=${source.ref}`] : []), "--", source.url, folder],
      staging,
      env,
    );
    await rm(join(folder, ".git"), { recursive: true });
  } else {
    const from = resolveFolder(source.path);
    // The manifest is read first, so that a wrong folder is refused before it is copied.
    await readPackage({ folder: from, origin: "linked" });
    await cp(from, folder, {
      recursive: true,
      verbatimSymlinks: true,
      filter: (path) => ![".git", "node_modules"].includes(basename(path)),
    });
  }
  const { dependencies } = readJson(join(folder, "package.json"), "json");
  const wanted = Object.entries(isRecord(dependencies) ? dependencies : {});
  const local = wanted.find(
    ([, range]) => typeof range !== "string" || /^(file:|link:|workspace:|[.~]?\/|\.)/.test(range),
  );
  if (local)
    throw new Refusal("invalid", `Its dependency ${local[0]} is a folder, which an installed kit cannot have.`);
  if (wanted.length > 0 && !existsSync(join(folder, "node_modules")))
    await rename(await npmInstall(staging, Object.fromEntries(wanted), env), join(folder, "node_modules"));
  return folder;
}
