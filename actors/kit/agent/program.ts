import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { Launch } from "../../../machines/protocol/agent.ts";
import { spawnProgram } from "../../system/programs.ts";
import { runProgram } from "../../system/run-process.ts";

const STDERR_TAIL_LENGTH = 600;
const VERSION_DEADLINE_MS = 15_000;
/** How long to wait for a program's last output. A process that it started may keep its pipes open for ever. */
const DRAIN_MS = 100;

/** An agent's process. */
export class Program {
  readonly #launch: Launch;
  readonly #exit = Promise.withResolvers<string>();
  #child: ChildProcessWithoutNullStreams | undefined;

  constructor(launch: Launch) {
    this.#launch = launch;
  }

  /** Resolves with the reason. */
  get exited(): Promise<string> {
    return this.#exit.promise;
  }

  spawn(args: readonly string[], env?: NodeJS.ProcessEnv): ChildProcessWithoutNullStreams {
    const { label, executable, cwd, thread } = this.#launch;
    const sandbox = thread?.sandbox?.program;
    const allArgs = [...(sandbox ? [executable] : []), ...this.#launch.args, ...args];
    const child = spawnProgram(sandbox?.command ?? executable, allArgs, { cwd, env: { ...process.env, ...env } });
    let stderr = "";
    child.stderr
      .setEncoding("utf8")
      .on("data", (text: string) => (stderr = (stderr + text).slice(-STDERR_TAIL_LENGTH)));
    child.stdin.on("error", () => {});
    child.stdout.on("error", (error) => this.#exit.resolve(`${label}'s output cannot be read: ${error.message}.`));
    child.on("error", (error) => this.#exit.resolve(`${label} did not start: ${error.message}`));
    child.on("exit", (code, signal) =>
      setTimeout(() => {
        const said = signal ? "" : stripVTControlCharacters(stderr).trim().toWellFormed();
        this.#exit.resolve(`${label}'s process ended with ${signal ?? `code ${code}`}${said ? `: ${said}` : "."}`);
      }, DRAIN_MS),
    );
    return (this.#child = child);
  }

  /** Fails with the way that the process ended, which says more than its broken pipe. */
  async during<Result>(work: Promise<Result>): Promise<Result> {
    const died = this.exited.then((reason) => Promise.reject(new Error(reason)));
    return Promise.race([died, work.catch((error: unknown) => sleep(2 * DRAIN_MS).then(() => Promise.reject(error)))]);
  }

  /** Closing its input asks it to exit. */
  async close(): Promise<void> {
    if (!this.#child || this.#child.exitCode !== null || this.#child.signalCode !== null) return;
    this.#child.stdin.end();
    await new Promise((resolve) => this.#child?.once("exit", resolve));
  }

  /** What `--version` says. */
  async version(): Promise<string | undefined> {
    const { executable, cwd } = this.#launch;
    const { stdout, failure } = await runProgram([executable, "--version"], { cwd, deadlineMs: VERSION_DEADLINE_MS });
    return failure ? undefined : /\d+\.\d+\.\d+/.exec(stdout)?.[0];
  }
}
