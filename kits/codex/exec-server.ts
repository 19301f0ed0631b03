// In the sandbox, Codex runs every command and file operation through its own exec server, which is started in there.
// Codex dials an exec server by WebSocket, so this relays that to the server's standard input and output.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { WebSocketServer } from "ws";
import type { AgentHost } from "../acp/host-api.ts";

/** The user's own Codex home is closed to the sandbox. */
const START =
  'export CODEX_HOME="$XDG_CACHE_HOME/codex" && mkdir -p "$CODEX_HOME" && exec "$0" exec-server --listen stdio';

/** Returns the variables that make Codex use it. With them, Codex has no way to run a command on this computer itself. */
export async function relayToExecServer(
  { executable, cwd }: AgentHost["launch"],
  shell: string,
): Promise<NodeJS.ProcessEnv> {
  const path = `/${randomBytes(16).toString("hex")}`;
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, path });
  server.on("connection", (socket) => {
    const child = spawn(shell, ["-c", START, executable], { cwd, stdio: ["pipe", "pipe", "inherit"] });
    const close = (): void => {
      socket.close();
      child.kill("SIGKILL");
    };
    for (const end of [socket, child]) end.on("error", close).on("close", close);
    child.stdin.on("error", close);
    socket.on("message", (message: Buffer) => child.stdin.write(`${message.toString()}\n`));
    createInterface({ input: child.stdout }).on("line", (line) => socket.send(line));
  });
  await once(server, "listening");
  return { CODEX_EXEC_SERVER_URL: `ws://127.0.0.1:${(server.address() as AddressInfo).port}${path}` };
}
