// What a runtime written for Node loads in place of starting `enter`, which saves it a start of Node for each command.
import { readFileSync } from "node:fs";
import { startCommand } from "./connection.ts";
import type { EnterOptions } from "./messages.ts";

interface Options {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
  readonly onData: (bytes: Buffer) => void;
}

export function runScript(file: string, script: string, { cwd, env, signal, onData }: Options): Promise<number> {
  const { bash, ...options } = JSON.parse(readFileSync(file, "utf8")) as EnterOptions & { bash: string };
  const { socket, send, exitCode } = startCommand(options, { argv: [bash, "-c", script], cwd, env }, (_, bytes) => {
    if (!signal.aborted) onData(bytes);
  });
  send({ stdin: null });
  // The sandbox kills a command whose connection has closed.
  const abort = (): unknown => socket.destroy();
  signal.addEventListener("abort", abort);
  return exitCode.finally(() => signal.removeEventListener("abort", abort));
}
