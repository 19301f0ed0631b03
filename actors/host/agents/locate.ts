import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { AgentInstance } from "../../../machines/kit/agent-program.ts";
import { type FolderVariables, withVariables } from "../../../machines/protocol/tools.ts";
import { expandHome, isFolder } from "../../system/folders.ts";
import { findProgram } from "../../system/programs.ts";

export interface Located {
  /** Absent if it is not installed. */
  readonly executable?: string;
  readonly env: NodeJS.ProcessEnv;
}

/**
 * Finds an instance's program as the user's shell would. `folders` holds each runtime's own folder. A project's
 * `variables` reach the program, but do not choose it.
 */
export async function locate(
  instance: AgentInstance,
  shell: NodeJS.ProcessEnv,
  folders: string,
  variables?: FolderVariables,
): Promise<Located> {
  const { program, named } = instance;
  const own = Object.entries(instance.env).map(([name, value]) => [name, expandHome(value)] as const);
  const env = { ...shell, ...Object.fromEntries(own) };
  const command = program.managed && !named ? join(folders, program.id, program.managed) : expandHome(instance.command);
  return {
    env: { ...withVariables(shell, variables), ...Object.fromEntries(own) },
    executable: findProgram(command, env),
  };
}

export function homeOf({ home }: AgentInstance["program"], env: NodeJS.ProcessEnv): string {
  return env[home?.variable ?? ""] || expandHome(home?.path ?? "");
}

/** Changes when the program is replaced, or its set-up or sign-in has changed. No file is read. */
export function fingerprintOf(
  { program, command, args, env: own }: AgentInstance,
  { executable, env }: Located,
): string {
  const [home, files] = [homeOf(program, env), program.home?.files ?? []];
  const paths = executable ? [realpathSync(executable), ...files.map((name) => resolve(home, expandHome(name)))] : [];
  const stamps = paths.map((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    return `${file}@${stats?.size}@${stats?.mtimeMs}`;
  });
  const keys = Object.keys(env).filter((name) => /KEY|TOKEN|PROFILE|CREDENTIALS/.test(name));
  return JSON.stringify([command, args, own, stamps, keys.toSorted()]);
}

/** The sandbox puts an empty folder where an agent must not create its settings. */
const hasContent = (path: string): boolean => (isFolder(path) ? readdirSync(path).length > 0 : existsSync(path));

/** Whether a project, or a folder above it, has one of these. Those in the home folder are the user's own. */
export function projectHasAny(cwd: string, names: readonly string[]): boolean {
  for (let folder = cwd; ; folder = dirname(folder)) {
    if (folder !== homedir() && names.some((name) => hasContent(join(folder, name)))) return true;
    if (folder === dirname(folder)) return false;
  }
}
