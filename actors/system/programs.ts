import type { ChildProcess, SpawnOptions } from "node:child_process";
import { delimiter, isAbsolute, join } from "node:path";
import { spawn } from "cross-spawn";
import which from "which";
import { recordGroup } from "./process-groups.ts";
import { TAG_VARIABLE } from "./process-table.ts";
import { ON_WINDOWS } from "./process-trees.ts";

/** A program's full path. Never one relative to the current folder, where a clone could have put it and Windows looks first. */
export function findProgram(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, "$1"));
  const places = isAbsolute(name) ? [name] : /[/\\]/.test(name) ? [] : folders.map((folder) => join(folder, name));
  for (const place of places.filter((path) => isAbsolute(path))) {
    const found = which.sync(place, { nothrow: true });
    if (found) return found;
  }
  return undefined;
}

/** Node's `spawn`, which on Windows also starts `.cmd` shims and scripts, and opens no console. */
export const spawnProgram = ((name: string, args: readonly string[], options: SpawnOptions = {}): ChildProcess => {
  // A name that is not on the PATH becomes a path that is not there, and fails as on any system.
  const file =
    !ON_WINDOWS || isAbsolute(name)
      ? name
      : (findProgram(name, options.env ?? process.env) ?? join(import.meta.dirname, name));
  const child = spawn(file, args, { windowsHide: true, ...options });
  if (options.detached) child.once("exit", recordGroup(child.pid, (options.env ?? process.env)[TAG_VARIABLE]));
  return child;
}) as typeof spawn;
