// Runs one command inside the sandbox, for the `enter` program at the other end of a connection.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { constants } from "node:os";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import type { RunInput, RunOutput, RunRequest } from "./messages.ts";

/** How long to wait for more output after a command's exit. A process that it started may keep the pipes open for ever. */
const DRAIN_MS = 100;
const NOT_STARTED = 126;
const NOT_FOUND = 127;

function signalGroup({ pid }: ChildProcessWithoutNullStreams, signal: NodeJS.Signals): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch {
    // It has ended already.
  }
}

/** `spawn` throws for a command that the system cannot take, such as one that is too long. */
function refuse(connection: Duplex, error: unknown): void {
  const data = Buffer.from(`The command could not be started: ${String(error)}\n`).toString("base64");
  const messages: RunOutput[] = [{ stream: "stderr", data }, { exit: NOT_STARTED }];
  connection.end(messages.map((message) => `${JSON.stringify(message)}\n`).join(""));
}

function start(connection: Duplex, { argv, cwd, env }: RunRequest): ChildProcessWithoutNullStreams {
  const [program = "", ...args] = argv;
  const child = spawn(program, args, { cwd, env, detached: true });
  const outputs = [child.stdout, child.stderr];
  let hasEnded = false;
  const send = (message: RunOutput): boolean => hasEnded || connection.write(`${JSON.stringify(message)}\n`);
  const end = (exit: number): void => {
    send({ exit });
    hasEnded = true;
    connection.end();
  };
  const endWith = (code: number | null, signal: NodeJS.Signals | null): void =>
    end(code ?? 128 + (signal ? constants.signals[signal] : 0));

  for (const stream of ["stdout", "stderr"] as const)
    child[stream].on(
      "data",
      (bytes: Buffer) => send({ stream, data: bytes.toString("base64") }) || child[stream].pause(),
    );
  const resume = (): void => outputs.forEach((output) => output.resume());
  connection.on("drain", resume).on("close", () => {
    if (child.exitCode === null) signalGroup(child, "SIGKILL");
    hasEnded = true;
    resume();
  });
  // A command need not read its input.
  child.stdin.on("error", () => child.stdin.destroy());
  child.on("error", ({ message }) => {
    send({ stream: "stderr", data: Buffer.from(`${message} (in ${cwd})\n`).toString("base64") });
    end(NOT_FOUND);
  });
  child.on("close", endWith).on("exit", (code, signal) => {
    const timer = setTimeout(
      () => (connection.writableNeedDrain && !hasEnded ? timer.refresh() : endWith(code, signal)),
      DRAIN_MS,
    );
  });
  return child;
}

/** `variables` replace those of the request. The command is killed if the connection closes first. */
export function runCommand(connection: Duplex, variables: NodeJS.ProcessEnv): void {
  let child: ChildProcessWithoutNullStreams | undefined;
  const handle = (message: RunRequest | RunInput): unknown => {
    if ("argv" in message) {
      try {
        return (child ??= start(connection, { ...message, env: { ...message.env, ...variables } }));
      } catch (error) {
        return refuse(connection, error);
      }
    }
    if ("signal" in message) return child && signalGroup(child, message.signal);
    return message.stdin === null ? child?.stdin.end() : child?.stdin.write(message.stdin, "base64");
  };
  const abort = (): unknown => connection.destroy();
  createInterface({ input: connection })
    // A line is cut short when its sender is killed.
    .on("line", (line) => void Promise.try(() => handle(JSON.parse(line) as RunRequest | RunInput)).catch(abort))
    .on("error", abort)
    .on("close", abort);
}
