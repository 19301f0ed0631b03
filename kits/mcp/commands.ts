// Running an agent's own commands.
import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { runProgram, spawnProgram } from "tau/kit/host";
import type { Place } from "./setup.ts";

const COMMAND_DEADLINE_MS = 75_000;
const END_PATIENCE_MS = 5000;

/**
 * Returns what a command prints. `place.args` are left out, since they start an ACP agent's server. So is the output of
 * a command that fails, since it may quote a file.
 */
export async function outputOf(
  { label, executable, env, cwd, signal }: Place,
  command: string[],
  only?: "stdout",
): Promise<string> {
  const { stdout, stderr, failure, how } = await runProgram([executable, ...command], {
    env,
    cwd,
    signal,
    deadlineMs: COMMAND_DEADLINE_MS,
  });
  if (failure) throw new Error(`${label}'s command \`${command.join(" ")}\` ${how}. Run it in a terminal to see why.`);
  return stripVTControlCharacters(only ? stdout : `${stdout}\n${stderr}`).replaceAll("\r\n", "\n");
}

/** Runs a command that prints the address of a sign-in page and then waits. Resolves with all that it printed. */
export function signInByCommand(
  { executable, env, cwd, signal }: Place,
  command: string[],
  show: (address: string) => void,
): Promise<string> {
  const child = spawnProgram(executable, command, { env, cwd, signal });
  let [stdout, stderr] = ["", ""];
  child.stderr.setEncoding("utf8").on("data", (text: string) => (stderr += text));
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    const address = /(https?:\S+redirect_uri=\S+)\s/.exec(stripVTControlCharacters((stdout += text)))?.[1];
    if (address) show(address);
  });
  return new Promise((resolve, reject) => {
    child
      .on("error", reject)
      .on("close", (code) =>
        code === 0 ? resolve(stripVTControlCharacters(stdout + stderr)) : reject(new Error(stderr)),
      );
  });
}

/** Closes a program's input and gives it time to end, since it may still be writing its files. */
export async function letEnd(child: ChildProcess | undefined): Promise<void> {
  if (!child?.pid || child.exitCode !== null || child.signalCode !== null) return;
  child.stdin?.end();
  await Promise.race([new Promise((resolve) => child.once("exit", resolve)), sleep(END_PATIENCE_MS)]);
}
