import { scriptCommand } from "../../machines/system/shells.ts";
import { runProcess } from "../system/run-process.ts";

export interface ScriptRun {
  /** How an error names it, such as "The check". */
  readonly name: string;
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  /** What `services` answers to `sandbox`. */
  readonly sandbox?: string;
  readonly signal: AbortSignal;
  readonly said: (text: string) => void;
}

/** Runs a shell script with no terminal and no input. It stops at the first command that fails, and then throws. */
export async function runScript(script: string, { name, cwd, env, sandbox, signal, said }: ScriptRun): Promise<void> {
  if (script.trim() === "") return;
  signal.throwIfAborted();
  const command = scriptCommand(process.platform, env, script);
  const options = { cwd, env: command.env, signal, onStdout: said, onStderr: said };
  const { code, exit, startError } = await runProcess(sandbox ? [sandbox, ...command.argv] : command.argv, options);
  if (startError) throw new Error(`${name} could not be started in ${cwd} (${startError}).`);
  if (code !== 0) throw new Error(`${name} ended with ${exit}.`);
}
