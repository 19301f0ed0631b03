// Runs its arguments in a thread's sandbox, as `env` would run them outside: with its folder, input, output and exit code.
import { startCommand } from "./connection.ts";
import type { EnterOptions } from "./messages.ts";

const { TAU_SANDBOX: options = "", TAU_NODE_OPTIONS: nodeOptions, ...given } = process.env;
const { socket, send, exitCode } = startCommand(
  JSON.parse(options) as EnterOptions,
  { argv: process.argv.slice(2), cwd: process.cwd(), env: { ...given, NODE_OPTIONS: nodeOptions || undefined } },
  (stream, bytes) => {
    const output = stream === "stdout" ? process.stdout : process.stderr;
    if (output.write(bytes) || socket.isPaused()) return;
    socket.pause();
    output.once("drain", () => socket.resume());
  },
);
process.stdin.on("data", (bytes: Buffer) => send({ stdin: bytes.toString("base64") }) || process.stdin.pause());
process.stdin.on("end", () => send({ stdin: null }));
socket.on("drain", () => process.stdin.resume());
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => send({ signal }));
void exitCode.then((code) => {
  process.stdin.destroy();
  process.exitCode = code;
});
