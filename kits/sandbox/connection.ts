// Starts one command in a sandbox from outside it.
import { connect, type Socket } from "node:net";
import { createInterface } from "node:readline";
import type { EnterOptions, RunInput, RunOutput, RunRequest } from "./messages.ts";
import { withoutSecretVariables } from "./secret-variables.ts";

const SANDBOX_STOPPED = 125;

export interface Command {
  readonly socket: Socket;
  /** Returns false if the socket is full. */
  readonly send: (input: RunInput) => boolean;
  readonly exitCode: Promise<number>;
}

export function startCommand(
  { key, kept, variables }: EnterOptions,
  { env: given, ...request }: RunRequest,
  write: (stream: "stdout" | "stderr", bytes: Buffer) => void,
): Command {
  const entries = Object.entries({ ...given, ELECTRON_RUN_AS_NODE: null, ...variables });
  const env = Object.fromEntries(
    entries.flatMap(([name, value]) => (typeof value === "string" ? [[name, value]] : [])),
  );
  const [port, token = ""] = key.split(":");
  const socket = connect({ host: "127.0.0.1", port: Number(port), noDelay: true });
  const send = (message: RunRequest | RunInput): boolean => socket.write(`${JSON.stringify(message)}\n`);
  socket.write(token);
  send({ ...request, env: withoutSecretVariables(env, kept) });

  let exit: number | undefined;
  createInterface({ input: socket })
    .on("line", (line) => {
      try {
        const message = JSON.parse(line) as RunOutput;
        if ("exit" in message) exit = Number(message.exit);
        else write(message.stream, Buffer.from(message.data, "base64"));
      } catch {
        // The line was cut short, because the sandbox was killed.
        socket.destroy();
      }
    })
    // Whatever broke the connection, its close is reported below.
    .on("error", () => socket.destroy());
  const exitCode = new Promise<number>((resolve) =>
    socket.on("close", () => {
      if (exit === undefined)
        write("stderr", Buffer.from("The thread's sandbox stopped before this command had finished.\n"));
      resolve(exit ?? SANDBOX_STOPPED);
    }),
  );
  return { socket, send, exitCode };
}
