// Finding and starting other programs, alike on every system.
import type { ChildProcess, SpawnOptions } from "node:child_process";
import { Socket } from "node:net";
import { delimiter, isAbsolute, join } from "node:path";
import type { Readable } from "node:stream";
import { spawn } from "cross-spawn";
import which from "which";
import { onChildEnd } from "./child-end.ts";
import { killTree, ON_WINDOWS, OWN_GROUP } from "./process-trees.ts";

const MAX_OUTPUT_LENGTH = 64_000_000;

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
  return spawn(file, args, { windowsHide: true, ...options });
}) as typeof spawn;

export interface RunOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
  readonly deadlineMs: number;
  readonly signal?: AbortSignal;
}

export interface ProgramResult {
  readonly stdout: string;
  readonly stderr: string;
  /** Absent if it succeeded. */
  readonly failure?: "missing" | "deadline" | "failed";
  /** The failure in words, to follow the program's name. */
  readonly how: string;
}

const close = (pipe: Readable): void => void pipe.destroy();

/** Closing the pipe would kill a background process at its next write, so its output is read and dropped. */
function drain(pipe: Readable): void {
  pipe.removeAllListeners("data").resume();
  if (pipe instanceof Socket) pipe.unref();
}

/**
 * Runs a program to its end. It has no terminal, so a question gets no answer rather than a wait.
 * What it leaves running in the background is neither waited for nor ended.
 */
export function runProgram([name = "", ...args]: readonly string[], options: RunOptions): Promise<ProgramResult> {
  const { cwd, env, input, deadlineMs, signal } = options;
  const { promise, resolve } = Promise.withResolvers<ProgramResult>();
  const output = { stdout: "", stderr: "" };
  const child = spawnProgram(name, args, { cwd, env, ...OWN_GROUP });
  const end = (failure: ProgramResult["failure"], how: string, release = close): void => {
    resolve({ ...output, failure, how });
    if (child.pid && child.exitCode === null && child.signalCode === null) killTree(child.pid);
    for (const stream of [child.stdout, child.stderr]) release(stream);
  };
  const cancel = (): void => end("failed", "was cancelled");
  const timer = setTimeout(end, deadlineMs, "deadline", `did not finish within ${deadlineMs / 1000} s`);
  signal?.addEventListener("abort", cancel);
  for (const stream of ["stdout", "stderr"] as const)
    child[stream]
      .setEncoding("utf8")
      .on(
        "data",
        (text: string) => (output[stream] += text).length > MAX_OUTPUT_LENGTH && end("failed", "printed too much"),
      );
  child.on("error", ({ code }: NodeJS.ErrnoException) =>
    end(code === "ENOENT" ? "missing" : "failed", `could not be run (${code})`),
  );
  child.on("exit", () => clearTimeout(timer));
  onChildEnd(child, (code, by) => end(code === 0 ? undefined : "failed", `ended with ${by ?? `code ${code}`}`, drain));
  child.stdin.on("error", () => {}).end(input);
  if (signal?.aborted) cancel();
  return promise.finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  });
}
