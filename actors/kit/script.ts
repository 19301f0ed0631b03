import { spawn } from "node:child_process";
import { once } from "node:events";
import { scriptCommand } from "../../machines/system/shells.ts";
import { onChildEnd } from "../system/child-end.ts";
import { killTree, OWN_GROUP } from "../system/process-trees.ts";

export interface ScriptRun {
  /** How an error names it, such as "The check". */
  readonly name: string;
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
  readonly said: (text: string) => void;
}

/** With no terminal and no input, so that it cannot wait for an answer. It ends at its first command that fails. */
export async function runScript(script: string, { name, cwd, env, signal, said }: ScriptRun): Promise<void> {
  if (script.trim() === "") return;
  signal.throwIfAborted();
  const command = scriptCommand(process.platform, env, script);
  const child = spawn(command.argv[0], command.argv.slice(1), {
    cwd,
    env: command.env,
    ...OWN_GROUP,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const kill = (): void => {
    if (child.pid) killTree(child.pid);
  };
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", said);
  const ended = new Promise((resolve) => onChildEnd(child, resolve));
  signal.addEventListener("abort", kill);
  await once(child, "exit").finally(() => signal.removeEventListener("abort", kill));
  await ended;
  if (child.exitCode !== 0) throw new Error(`${name} ended with ${child.signalCode ?? `code ${child.exitCode}`}.`);
}
