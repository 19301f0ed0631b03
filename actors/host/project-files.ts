import { readdir, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { runProgram } from "../system/run-process.ts";

const FRESH_MS = 5000;
const MAX_MATCHES = 30;
/** Without Git to say what is ignored, the walk stops here. */
const MAX_WALKED = 20_000;

async function walk(root: string): Promise<string[]> {
  const files: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      (entry.isDirectory() ? folders : files).push(join(folder, entry.name));
    }
    if (files.length + folders.length > MAX_WALKED) break;
  }
  return files;
}

/** Finds a project's files by their name, or by a few letters of their path. */
export class ProjectFiles {
  readonly #environment: () => Promise<NodeJS.ProcessEnv>;
  #listed: { cwd: string; at: number; paths: Promise<string[]> } | undefined;

  constructor(environment: () => Promise<NodeJS.ProcessEnv>) {
    this.#environment = environment;
  }

  async matching(cwd: string, query: string): Promise<string[]> {
    const paths = await this.#paths(cwd);
    if (query === "") return paths.slice(0, MAX_MATCHES);
    const { default: fuzzysort } = await import("fuzzysort");
    return fuzzysort.go(query, paths, { limit: MAX_MATCHES, threshold: 0 }).map(({ target }) => target);
  }

  /** For each name, the file at the root, or else the only one so named. */
  async named(cwd: string, names: readonly string[], since: number): Promise<(string | null)[]> {
    const isFile = async (path: string): Promise<boolean> =>
      (await stat(join(cwd, path)).catch(() => undefined))?.isFile() === true;
    let byName: Promise<Map<string, string[]>> | undefined;
    const find = async (name: string): Promise<string | null> => {
      if (name !== basename(name)) return null;
      if (await isFile(name)) return name;
      byName ??= this.#paths(cwd, since).then((paths) => Map.groupBy(paths, (path) => basename(path)));
      const [only, another] = (await byName).get(name) ?? [];
      // Git also lists a file that was deleted and not yet committed.
      return only !== undefined && another === undefined && (await isFile(only)) ? only : null;
    };
    return Promise.all(names.map(find));
  }

  #paths(cwd: string, since = 0): Promise<string[]> {
    if (this.#listed?.cwd !== cwd || this.#listed.at < Math.max(since, Date.now() - FRESH_MS))
      this.#listed = { cwd, at: Date.now(), paths: this.#list(cwd) };
    return this.#listed.paths;
  }

  async #list(cwd: string): Promise<string[]> {
    // A repository's own config could name a program to run as its file monitor.
    const args = [
      "-c",
      "core.fsmonitor=false",
      "ls-files",
      "-z",
      "--cached",
      "--others",
      "--exclude-standard",
      "--deduplicate",
    ];
    const env = await this.#environment();
    const { stdout, failure } = await runProgram(["git", ...args], { cwd, env, deadlineMs: 10_000 });
    return failure ? walk(cwd) : stdout.split("\0").filter(Boolean);
  }
}
