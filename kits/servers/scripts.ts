import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "tau/kit";
import * as z from "zod/mini";
import { looksLikeServer, type Script, scriptSetting } from "./protocol.ts";
import { type FoundScript, SCRIPT_FILES } from "./script-files.ts";

export type RunnableScript = Script & Pick<FoundScript, "portArguments" | "needsPort">;

export interface FolderScripts {
  readonly scripts: RunnableScript[];
  readonly problems: string[];
}

const normalized = (command: string): string => command.trim().replace(/^(npm|pnpm|yarn|bun) run /, "$1 ");
export const isSameCommand = (one: string, other: string): boolean => normalized(one) === normalized(other);

/** The scripts of the settings, and then those of the folder's files. One that cannot be read hides no other. */
export async function scriptsIn(cwd: string, setting: unknown): Promise<FolderScripts> {
  const problems: string[] = [];
  const found: RunnableScript[] = [];
  for (const [names, read] of SCRIPT_FILES) {
    const file = names.find((name) => existsSync(join(cwd, name)));
    try {
      for (const script of file === undefined ? [] : await read(join(cwd, file)))
        found.push({ ...script, file, isServer: script.isServer ?? looksLikeServer(script.name) });
    } catch (error) {
      problems.push(`${file} could not be read: ${messageOf(error).split("\n")[0]}`);
    }
  }

  const configured = z.optional(z.record(z.string(), scriptSetting)).safeParse(setting);
  if (!configured.success)
    problems.push('"tau.workspace/scripts" in kitSettings must be commands by name, like { "Test": "npm test" }.');
  const scripts = Object.entries(configured.data ?? {}).map(([name, given]): RunnableScript => {
    const { command, server } = typeof given === "string" ? { command: given, server: undefined } : given;
    const same = found.find((script) => isSameCommand(script.command, command));
    return { ...same, name, command, file: undefined, isServer: server ?? looksLikeServer(name) };
  });

  const own = [...scripts];
  const taken = new Set(scripts.map(({ name }) => name));
  for (const script of found) {
    if (own.some(({ command }) => isSameCommand(command, script.command))) continue;
    const name = taken.has(script.name) ? `${script.name} (${script.file})` : script.name;
    taken.add(name);
    scripts.push({ ...script, name });
  }
  return { scripts, problems };
}
