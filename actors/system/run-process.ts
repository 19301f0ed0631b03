// The one place where Tau runs a program to its end. `runProgram`, `runScript` and `Git` describe its result.
import { Socket } from "node:net";
import { onChildEnd } from "./child-end.ts";
import { killTree, OWN_GROUP } from "./process-trees.ts";
import { spawnProgram } from "./programs.ts";

export const MAX_OUTPUT_MB = 64;
/** How long to wait for a program that has been told to stop. */
const STOP_PATIENCE_MS = 2000;

export interface ProcessOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string | Uint8Array;
  readonly deadlineMs?: number;
  readonly signal?: AbortSignal;
  /** What ends it early. SIGKILL unless given. */
  readonly killSignal?: NodeJS.Signals;
  /** Each is called with its stream's output as it arrives. A stream that has a listener is not collected. */
  readonly onStdout?: (text: string) => void;
  readonly onStderr?: (text: string) => void;
}

export interface ProcessResult {
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  readonly code: number | null;
  /** "code 1" or "SIGKILL". */
  readonly exit: string;
  /** Why Tau ended it early. */
  readonly stopped?: "deadline" | "cancelled" | "too-much-output";
  /** The system's error code, if it never started. */
  readonly startError?: string;
}

/**
 * The program has no terminal, so a question gets no answer rather than a wait. What it leaves running in the
 * background is neither waited for nor ended. The promise never rejects.
 */
export function runProcess([name = "", ...args]: readonly string[], options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, env, input, deadlineMs, signal, killSignal, onStdout, onStderr } = options;
  const { promise, resolve } = Promise.withResolvers<ProcessResult>();
  const child = spawnProgram(name, args, { cwd, env, ...OWN_GROUP });
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  let size = 0;
  let stopped: ProcessResult["stopped"];
  let timer: NodeJS.Timeout | undefined;

  const finish = (startError?: string): void => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
    // Closing a pipe would kill a background process at its next write, so its output is read and dropped.
    for (const pipe of [child.stdout, child.stderr]) {
      pipe.removeAllListeners("data").resume();
      if (pipe instanceof Socket) pipe.unref();
    }
    const { exitCode: code, signalCode } = child;
    const exit = signalCode ?? `code ${code}`;
    resolve({ stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr), code, exit, stopped, startError });
  };
  const stop = (why: ProcessResult["stopped"]): void => {
    if (stopped) return;
    stopped = why;
    clearTimeout(timer);
    timer = setTimeout(finish, STOP_PATIENCE_MS);
    if (child.pid && child.exitCode === null && child.signalCode === null) killTree(child.pid, killSignal);
  };
  const cancel = (): void => stop("cancelled");

  for (const [pipe, chunks, listener] of [
    [child.stdout, stdout, onStdout],
    [child.stderr, stderr, onStderr],
  ] as const) {
    if (listener) pipe.setEncoding("utf8").on("data", listener);
    else
      pipe.on("data", (chunk: Buffer) =>
        (size += chunk.length) > MAX_OUTPUT_MB * 1024 ** 2 ? stop("too-much-output") : chunks.push(chunk),
      );
  }
  if (deadlineMs !== undefined) timer = setTimeout(stop, deadlineMs, "deadline");
  child.on("error", ({ code = "unknown" }: NodeJS.ErrnoException) => finish(code));
  child.on("exit", () => clearTimeout(timer));
  onChildEnd(child, () => finish());
  // A program may end before it has read its input, and its exit then says why.
  child.stdin.on("error", () => {}).end(input);
  signal?.addEventListener("abort", cancel);
  if (signal?.aborted) cancel();
  return promise;
}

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

/** Runs a program to its end, and returns what it printed. It has no terminal. */
export async function runProgram(argv: readonly string[], options: RunOptions): Promise<ProgramResult> {
  const { stdout, stderr, code, exit, stopped, startError } = await runProcess(argv, options);
  const output = { stdout: stdout.toString(), stderr: stderr.toString() };
  if (startError)
    return {
      ...output,
      failure: startError === "ENOENT" ? "missing" : "failed",
      how: `could not be run (${startError})`,
    };
  if (stopped === "deadline")
    return { ...output, failure: "deadline", how: `did not finish within ${options.deadlineMs / 1000} s` };
  if (stopped)
    return { ...output, failure: "failed", how: stopped === "cancelled" ? "was cancelled" : "printed too much" };
  return { ...output, failure: code === 0 ? undefined : "failed", how: `ended with ${exit}` };
}
