import { runProgram } from "tau/kit/host";
import * as z from "zod/mini";

/** A variable that is `null` is removed. */
export type Variables = Record<string, string | null>;

/** An environment may have to be built first, as with Nix. */
const DEADLINE_MS = 600_000;
const variables = z.record(z.string(), z.nullable(z.string()));

/** direnv or mise, with the environment that it starts from. */
export class Tool {
  /** The program, after the one that runs it in a sandbox, if there is one. */
  readonly #command: readonly string[];
  readonly #env: NodeJS.ProcessEnv;
  readonly #signal: AbortSignal;

  constructor(command: readonly string[], env: NodeJS.ProcessEnv, signal: AbortSignal) {
    this.#command = command;
    this.#env = env;
    this.#signal = signal;
  }

  variable(name: string): string | undefined {
    return this.#env[name];
  }

  /** Returns what it printed. */
  async run(cwd: string, args: readonly string[], changes: Variables = {}): Promise<string> {
    // direnv notes what is allowed in a folder that a sandbox cannot write, and runs nothing for that.
    const command = args[0] === "allow" ? this.#command.slice(-1) : this.#command;
    const entries = Object.entries({ ...this.#env, ...changes, PWD: cwd });
    const env = Object.fromEntries(entries.flatMap(([name, value]) => (value === null ? [] : [[name, value]])));
    const options = { cwd, env, signal: this.#signal, deadlineMs: DEADLINE_MS };
    const { stdout, stderr, failure, how } = await runProgram([...command, ...args], options);
    if (failure) throw new Error(`${command.at(-1)} ${args[0]} ${how} in ${cwd}. ${stderr.slice(-1000)}`);
    return stdout;
  }

  /** For a command that prints variables as JSON, or nothing. */
  async read(cwd: string, args: readonly string[], changes?: Variables): Promise<Variables> {
    return variables.parse(JSON.parse((await this.run(cwd, args, changes)).trim() || "{}"));
  }
}
