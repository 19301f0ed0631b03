import { homedir } from "node:os";
import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { runProgram } from "tau/kit/host";
import type { Command } from "./job.ts";

export interface Ran {
  readonly stdout: string;
  readonly stderr: string;
  /** The reason in words, unless the command succeeded. */
  readonly failure?: string;
}

const ASK_LIMIT_MS = 60_000;

/** Runs in the home folder, so that no project's `.npmrc` applies. */
export async function run({ argv, env }: Command, shell: NodeJS.ProcessEnv, deadlineMs = ASK_LIMIT_MS): Promise<Ran> {
  const options = { cwd: homedir(), env: { ...shell, ...env }, deadlineMs };
  const { stdout, stderr, failure, how } = await runProgram(argv, options);
  const words = failure === "deadline" ? `was stopped after ${deadlineMs / 60_000} min` : how;
  return {
    stdout: stripVTControlCharacters(stdout),
    stderr: stripVTControlCharacters(stderr),
    failure: failure && `${basename(argv[0] ?? "")} ${words}.`,
  };
}

/** Returns what a command prints. If it fails, the error has the start of its error output. */
export async function ask(command: Command, shell: NodeJS.ProcessEnv): Promise<string> {
  const { stdout, stderr, failure } = await run(command, shell);
  if (!failure) return stdout;
  const errorLine = stderr.split("\n").find((line) => line.trim() && !/^(npm warn|warning)/i.test(line));
  throw new Error(`${failure} ${errorLine?.slice(0, 200) ?? ""}`.trim());
}

export function versionIn(text: string): string | undefined {
  return /\d+(\.\d+)+(-[\da-z]+(\.[\da-z]+)*)?/i.exec(text.slice(0, 1000))?.[0];
}

/** `undefined` if it does not start. */
export function versionOf(executable: string, shell: NodeJS.ProcessEnv): Promise<string | undefined> {
  return ask({ argv: [executable, "--version"] }, shell).then(versionIn, () => undefined);
}
