// Runs its arguments in a thread's sandbox, as `env` would run them outside: with its folder, input, output and exit code.
import { connect } from "node:net";
import { createInterface } from "node:readline";
import type { EnterOptions, RunInput, RunOutput, RunRequest } from "./messages.ts";
import { withoutSecretVariables } from "./secret-variables.ts";

const { TAU_SANDBOX: options = "", TAU_NODE_OPTIONS: nodeOptions, ELECTRON_RUN_AS_NODE: _, ...given } = process.env;
const { key, kept, variables } = JSON.parse(options) as EnterOptions;
const entries = Object.entries({ ...given, NODE_OPTIONS: nodeOptions || null, ...variables });
const env = Object.fromEntries(entries.flatMap(([name, value]) => (typeof value === "string" ? [[name, value]] : [])));
const [port, token = ""] = key.split(":");
const socket = connect({ host: "127.0.0.1", port: Number(port), noDelay: true });
const send = (message: RunRequest | RunInput): boolean => socket.write(`${JSON.stringify(message)}\n`);

socket.write(token);
send({ argv: process.argv.slice(2), cwd: process.cwd(), env: withoutSecretVariables(env, kept) });
process.stdin.on("data", (bytes: Buffer) => send({ stdin: bytes.toString("base64") }) || process.stdin.pause());
process.stdin.on("end", () => send({ stdin: null }));
socket.on("drain", () => process.stdin.resume());
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => send({ signal }));

const lines = createInterface({ input: socket });
lines.on("line", (line) => {
  const message = JSON.parse(line) as RunOutput;
  if ("exit" in message) return void (process.exitCode = message.exit);
  const output = message.stream === "stdout" ? process.stdout : process.stderr;
  if (output.write(Buffer.from(message.data, "base64")) || socket.isPaused()) return;
  socket.pause();
  output.once("drain", () => socket.resume());
});
// Whatever broke the connection, its close is reported below.
lines.on("error", () => socket.destroy());
socket.on("close", () => {
  process.stdin.destroy();
  if (process.exitCode !== undefined) return;
  process.stderr.write("The thread's sandbox stopped before this command had finished.\n");
  process.exitCode = 125;
});
